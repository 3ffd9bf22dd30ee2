/* A thread that does one chore again and again, with a pause before each round. */
#ifndef SERVER_RUNTIME_TICKER_H
#define SERVER_RUNTIME_TICKER_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

struct ticker {
    void (*tick)(void *context);
    void *context;
    unsigned milliseconds;
    pthread_t thread;
    atomic_bool stopping; /* For a long chore to look at. */

    pthread_mutex_t lock; /* Guards is_woken. */
    pthread_cond_t changed;
    bool is_woken;
};

void ticker_start(struct ticker *ticker, const char *name, unsigned milliseconds,
                  void (*tick)(void *context), void *context);

/* Ends the present pause; or, during a round, the next one. */
void ticker_wake(struct ticker *ticker);

/* Waits for the round that is under way. */
void ticker_stop(struct ticker *ticker);

/* Its deadlines are on the clock of cld_nanoseconds. */
void condition_init_monotonic(pthread_cond_t *condition);

#endif
