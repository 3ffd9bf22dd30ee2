/*
 * Why the requests to one namespace were refused. Strangers cause these too, so there is room for a
 * fixed number of causes: 12 KiB, and none of that until the first. Thread-safe.
 */
#ifndef SERVER_METRICS_REFUSALS_H
#define SERVER_METRICS_REFUSALS_H

#include <jansson.h>
#include <pthread.h>
#include <stdbool.h>

/* Zeroed, it is ready once its lock is initialized. */
struct refusals {
    pthread_mutex_t lock; /* Guards the tallies. Held only to change one, or to copy them. */
    struct tally *tallies;
};

/*
 * `token_name` may be empty. A new cause takes the place of the rarest, so the counts are lower
 * bounds. One that makes up more than a 32nd of all is always there.
 */
void refusals_note(struct refusals *refusals, unsigned status, const char *cause,
                   const char *token_name);

/* The most frequent first. */
json_t *refusals_to_json(struct refusals *refusals, bool with_token_names);

void refusals_clear(struct refusals *refusals);

#endif
