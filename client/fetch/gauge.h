/*
 * Tells from the downloads of a start whether the link is fast enough for an archive to pay. It
 * goes by the best stretch, which neither a busy server nor a busy client makes worse. Thread-safe.
 */
#ifndef CLIENT_FETCH_GAUGE_H
#define CLIENT_FETCH_GAUGE_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* An archive saves 35 ms or more for each of its megabytes, which take 40 ms at this rate. */
#define GAUGE_FAST_MBIT 200

struct gauge {
    pthread_mutex_t lock; /* Guards the rest. */
    pthread_cond_t decided;
    uint64_t stretch_began; /* In nanoseconds; 0 until a byte has come. */
    uint64_t stretch_bytes;
    unsigned slow_stretches;
    bool is_fast;
    bool has_ended;
};

#define GAUGE_INITIALIZER                                                                          \
    {                                                                                              \
        .lock = PTHREAD_MUTEX_INITIALIZER, .decided = PTHREAD_COND_INITIALIZER                     \
    }

void gauge_note(struct gauge *gauge, uint64_t bytes, uint64_t nanoseconds);

/* No more downloads will come to judge by. */
void gauge_end(struct gauge *gauge);

/* Waits for a fast stretch, or else for the end. Too few bytes do not make a link slow. */
bool gauge_shows_slow_link(struct gauge *gauge);

#endif
