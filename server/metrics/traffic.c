#include "server/metrics/traffic.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#include "loader/base/clock.h"
#include "loader/base/digest.h"
#include "loader/base/json.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/names.h"

enum {
    SAMPLES_KEPT = 150,
    MISS_BUCKETS = 128,
    MISS_WAYS = 4,
    MISS_NAME_BYTES = 240,
    MISSES_SHOWN = 20,
};

struct traffic_sample {
    double time;
    uint64_t totals[TRAFFIC_COUNTERS];
};

/* The hashes and counts are together, so that a miss which is not kept touches one cache line. */
struct frequent_miss {
    uint32_t hashes[MISS_WAYS];
    uint32_t counts[MISS_WAYS];
    struct {
        char loader[CLD_MAX_LABEL_LENGTH + 1];
        char name[MISS_NAME_BYTES];
    } texts[MISS_WAYS];
};

/* It tells this process's figures from another replica's, and says nothing of the host. */
static char replica_name[9];

static void name_replica(void)
{
    uint64_t now = cld_nanoseconds();
    snprintf(replica_name, sizeof replica_name, "%.8s", cld_digest_of(&now, sizeof now).hex);
}

void traffic_init(struct traffic *traffic, bool is_of_replica)
{
    static pthread_once_t named = PTHREAD_ONCE_INIT;
    pthread_once(&named, name_replica);
    pthread_mutex_init(&traffic->lock, NULL);
    pthread_mutex_init(&traffic->refusals.lock, NULL);
    traffic->is_of_replica = is_of_replica;
}

void traffic_count(struct traffic *traffic, enum traffic_counter counter, uint64_t amount)
{
    counter_add(&traffic->copies[counter_copy_of_this_thread()][counter], amount);
}

uint64_t traffic_total(struct traffic *traffic, enum traffic_counter counter)
{
    uint64_t total = 0;
    for (size_t i = 0; i < COUNTER_COPIES; i++)
        total += atomic_load_explicit(&traffic->copies[i][counter], memory_order_relaxed);
    return total;
}

static void copy_cut(char *out, size_t size, const char *text)
{
    *(char *)mempcpy(out, text, strnlen(text, size - 1)) = '\0';
}

/* A newcomer wears down the rarest name of its bucket, and takes the place once that is at zero. */
static void vote(struct frequent_miss *bucket, uint32_t hash, const char *loader, const char *name)
{
    size_t rarest = 0;
    for (size_t way = 0; way < MISS_WAYS; way++) {
        if (bucket->hashes[way] == hash && bucket->counts[way] > 0) {
            bucket->counts[way] += bucket->counts[way] < UINT32_MAX;
            return;
        }
        rarest = bucket->counts[way] < bucket->counts[rarest] ? way : rarest;
    }
    if (bucket->counts[rarest] > 0) {
        bucket->counts[rarest]--;
        return;
    }
    bucket->hashes[rarest] = hash;
    bucket->counts[rarest] = 1;
    copy_cut(bucket->texts[rarest].loader, sizeof bucket->texts[rarest].loader, loader);
    copy_cut(bucket->texts[rarest].name, sizeof bucket->texts[rarest].name, name);
}

void traffic_note_miss(struct traffic *traffic, const char *loader, const char *name)
{
    uint32_t hash = 31 * cld_hash(loader, strlen(loader)) + cld_hash(name, strlen(name));
    if (pthread_mutex_trylock(&traffic->lock) != 0)
        return;
    if (!traffic->misses)
        traffic->misses = cld_alloc_zeroed(MISS_BUCKETS, sizeof *traffic->misses);
    vote(&traffic->misses[hash % MISS_BUCKETS], hash, loader, name);
    pthread_mutex_unlock(&traffic->lock);
}

static struct traffic_sample sample_now(struct traffic *traffic)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    struct traffic_sample sample = {.time = (double)now.tv_sec + (double)now.tv_nsec / 1e9};
    for (enum traffic_counter counter = 0; counter < TRAFFIC_COUNTERS; counter++)
        sample.totals[counter] = traffic_total(traffic, counter);
    return sample;
}

void traffic_take_sample(struct traffic *traffic)
{
    struct traffic_sample sample = sample_now(traffic);
    if (sample.totals[TRAFFIC_REQUESTS] == 0)
        return;
    pthread_mutex_lock(&traffic->lock);
    if (!traffic->samples) {
        /* The first burst needs something to be measured from. */
        traffic->samples = cld_alloc_zeroed(SAMPLES_KEPT, sizeof *traffic->samples);
        traffic->samples[traffic->sample_count++].time = sample.time - TRAFFIC_SAMPLE_SECONDS;
    }
    traffic->samples[traffic->sample_count++ % SAMPLES_KEPT] = sample;
    pthread_mutex_unlock(&traffic->lock);
}

static json_t *sample_to_json(const struct traffic_sample *sample)
{
    static const char *const keys[TRAFFIC_COUNTERS] = {
        "requests", "misses", "errors", "refused", "bytes", "cache_hits", "cache_misses"};
    json_t *json = json_pack("{s:f}", "time", sample->time);
    for (size_t i = 0; i < TRAFFIC_COUNTERS; i++)
        json_object_set_new(json, keys[i], json_integer((json_int_t)sample->totals[i]));
    return json;
}

json_t *traffic_to_json(struct traffic *traffic, bool with_token_names)
{
    json_t *samples = json_array();
    pthread_mutex_lock(&traffic->lock);
    size_t count = traffic->sample_count;
    for (size_t i = count - CLD_MIN(count, (size_t)SAMPLES_KEPT); i < count; i++)
        json_array_append_new(samples, sample_to_json(&traffic->samples[i % SAMPLES_KEPT]));
    pthread_mutex_unlock(&traffic->lock);
    struct traffic_sample now = sample_now(traffic);
    return json_pack("{s:o, s:o, s:o, s:s?}", "now", sample_to_json(&now), "samples", samples,
                     "refusals", refusals_to_json(&traffic->refusals, with_token_names), "replica",
                     traffic->is_of_replica ? replica_name : NULL);
}

static void insert_by_count(json_t *misses, const char *name, json_int_t count)
{
    size_t place = json_array_size(misses);
    while (place > 0 &&
           json_integer_value(json_object_get(json_array_get(misses, place - 1), "count")) < count)
        place--;
    if (place < MISSES_SHOWN)
        json_array_insert_new(
            misses, place,
            json_pack("{s:o, s:I}", "name", cld_json_from_text(name), "count", count));
    json_array_remove(misses, MISSES_SHOWN);
}

json_t *traffic_misses_to_json(struct traffic *traffic, const char *loader)
{
    json_t *misses = json_array();
    pthread_mutex_lock(&traffic->lock);
    for (size_t i = 0; traffic->misses && i < MISS_BUCKETS; i++) {
        const struct frequent_miss *bucket = &traffic->misses[i];
        for (size_t way = 0; way < MISS_WAYS; way++)
            if (bucket->counts[way] > 0 && strcmp(bucket->texts[way].loader, loader) == 0)
                insert_by_count(misses, bucket->texts[way].name, bucket->counts[way]);
    }
    pthread_mutex_unlock(&traffic->lock);
    return misses;
}

void traffic_clear(struct traffic *traffic)
{
    refusals_clear(&traffic->refusals);
    free(traffic->misses);
    free(traffic->samples);
}
