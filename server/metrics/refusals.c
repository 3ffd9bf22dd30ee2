#include "server/metrics/refusals.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "loader/base/json.h"
#include "loader/base/memory.h"
#include "loader/format/names.h"
#include "server/runtime/log.h"

enum {
    TALLIES = 32,
    CAUSE_BYTES = 288,
};

struct tally {
    uint64_t count; /* 0 in a free place. */
    /*
     * The count, plus the weight of the tally that it displaced. By counts alone, two new causes
     * would displace each other for ever in a table full of old ones.
     */
    uint64_t weight;
    time_t last;
    unsigned status;
    char token_name[CLD_MAX_LABEL_LENGTH + 1];
    char cause[CAUSE_BYTES];
};

static int by_count_and_time(const void *left, const void *right)
{
    const struct tally *a = left, *b = right;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return (a->last < b->last) - (a->last > b->last);
}

static void add(struct tally tallies[TALLIES], const struct tally *news)
{
    struct tally *lightest = tallies;
    for (struct tally *tally = tallies; tally < tallies + TALLIES; tally++) {
        if (tally->status == news->status && strcmp(tally->cause, news->cause) == 0 &&
            strcmp(tally->token_name, news->token_name) == 0) {
            tally->count++;
            tally->weight++;
            tally->last = news->last;
            return;
        }
        lightest = tally->weight < lightest->weight ? tally : lightest;
    }
    uint64_t weight = lightest->weight + 1;
    *lightest = *news;
    lightest->weight = weight;
}

void refusals_note(struct refusals *refusals, unsigned status, const char *cause,
                   const char *token_name)
{
    struct tally news = {.count = 1, .last = time(NULL), .status = status};
    snprintf(news.cause, sizeof news.cause, "%s", cause);
    snprintf(news.token_name, sizeof news.token_name, "%s", token_name);
    pthread_mutex_lock(&refusals->lock);
    if (!refusals->tallies)
        refusals->tallies = cld_alloc_zeroed(TALLIES, sizeof *refusals->tallies);
    add(refusals->tallies, &news);
    pthread_mutex_unlock(&refusals->lock);
}

json_t *refusals_to_json(struct refusals *refusals, bool with_token_names)
{
    struct tally tallies[TALLIES] = {0};
    pthread_mutex_lock(&refusals->lock);
    if (refusals->tallies)
        memcpy(tallies, refusals->tallies, sizeof tallies);
    pthread_mutex_unlock(&refusals->lock);

    qsort(tallies, TALLIES, sizeof *tallies, by_count_and_time);
    json_t *list = json_array();
    for (const struct tally *tally = tallies; tally < tallies + TALLIES && tally->count; tally++)
        json_array_append_new(
            list,
            json_pack("{s:i, s:o, s:o*, s:I, s:s}", "status", (int)tally->status, "cause",
                      cld_json_from_text(tally->cause), "token",
                      with_token_names && *tally->token_name ? cld_json_from_text(tally->token_name)
                                                             : NULL,
                      "count", (json_int_t)tally->count, "last", timestamp_of(tally->last).text));
    return list;
}

void refusals_clear(struct refusals *refusals)
{
    free(refusals->tallies);
}
