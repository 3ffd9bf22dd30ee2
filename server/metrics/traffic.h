/*
 * What JVMs ask of one namespace. Counting never waits, and memory is bounded: under 200 KiB, and
 * none of that until there is traffic. Thread-safe.
 */
#ifndef SERVER_METRICS_TRAFFIC_H
#define SERVER_METRICS_TRAFFIC_H

#include <jansson.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "server/metrics/counter.h"
#include "server/metrics/refusals.h"

enum traffic_counter {
    TRAFFIC_REQUESTS,
    TRAFFIC_MISSES,
    TRAFFIC_ERRORS,
    TRAFFIC_REFUSED,
    TRAFFIC_BYTES,
    TRAFFIC_CACHE_HITS,
    TRAFFIC_CACHE_MISSES,
    TRAFFIC_COUNTERS,
};

#define TRAFFIC_SAMPLE_SECONDS 2

struct traffic {
    /* Each copy is padded to two cache lines. */
    _Atomic uint64_t copies[COUNTER_COPIES][16];

    bool is_of_replica;
    struct refusals refusals;

    pthread_mutex_t lock; /* Guards the rest. Requests only try it. */
    struct frequent_miss *misses;
    struct traffic_sample *samples;
    size_t sample_count; /* Ever taken; the ring holds the latest. */
};

/* For one that is zeroed. */
void traffic_init(struct traffic *traffic, bool is_of_replica);

void traffic_count(struct traffic *traffic, enum traffic_counter counter, uint64_t amount);
uint64_t traffic_total(struct traffic *traffic, enum traffic_counter counter);

/* Keeps the names that are missed most often. The counts are lower bounds. */
void traffic_note_miss(struct traffic *traffic, const char *loader, const char *name);

/* To be called every TRAFFIC_SAMPLE_SECONDS. */
void traffic_take_sample(struct traffic *traffic);

/* "now", "samples", "refusals" and "replica"; and one loader's list of misses. */
json_t *traffic_to_json(struct traffic *traffic, bool with_token_names);
json_t *traffic_misses_to_json(struct traffic *traffic, const char *loader);

void traffic_clear(struct traffic *traffic);

#endif
