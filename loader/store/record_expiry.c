/*
 * A move stays in the log while its ref is where it put it, and for the retention after that.
 * JVMs that started on a pin still run when it moves, so what a pin has or lately had also keeps
 * its place in the history. An attachment stays as long as its snapshot, unless it is replaced.
 */
#include "loader/store/record.h"

#include <stdio.h>

#include "loader/base/memory.h"

#define NEVER INT64_MAX

enum {
    SECONDS_PER_DAY = 86400
};

/* The JSON objects here are tables. */

/* Each snapshot that a pin has is true here, and each that one has left since then is false. */
static json_t *pinned_since(const cld_record *record, time_t deadline)
{
    json_t *pinned = json_object();
    cld_log_cursor cursor = cld_log_walk(&record->log);
    for (const cld_log_entry *entry; (entry = cld_log_next(&cursor));)
        if (entry->pin && entry->time > deadline)
            json_object_set_new(pinned, entry->from.hex, json_false());
    for (size_t i = 0; i < record->pin_count; i++)
        json_object_set_new(pinned, record->pins[i].snapshot.hex, json_true());
    return pinned;
}

/* A pin that has left a snapshot keeps only its latest place, which is the first to be asked for.
 */
static bool is_held_by_a_pin(json_t *pinned, const cld_log_entry *move)
{
    const json_t *is_pinned =
        cld_is_history(move) ? json_object_get(pinned, move->snapshot.hex) : NULL;
    if (json_is_false(is_pinned))
        json_object_del(pinned, move->snapshot.hex);
    return is_pinned != NULL;
}

typedef struct {
    char text[CLD_DIGEST_LENGTH + CLD_MAX_LABEL_LENGTH + 1];
} stay_key;

static stay_key key_of(const char *pin, const cld_digest *snapshot)
{
    stay_key key;
    snprintf(key.text, sizeof key.text, "%s%s", snapshot->hex, pin ? pin : "");
    return key;
}

static void note_departure(json_t *departures, const char *pin, const cld_digest *from, time_t time)
{
    if (*from->hex)
        json_object_set_new(departures, key_of(pin, from).text, json_integer(time));
}

/* When the ref left again: NEVER if it has not, and 0 if the entry that says so has expired. */
static time_t take_departure(json_t *departures, const cld_log_entry *move)
{
    if (!*move->snapshot.hex)
        return move->time;
    stay_key key = key_of(move->pin, &move->snapshot);
    time_t departure = json_integer_value(json_object_get(departures, key.text));
    json_object_del(departures, key.text);
    return move->until && departure != NEVER ? move->until : departure;
}

/* Returns the snapshots that stay. */
static json_t *judge_moves(bool *stays, const cld_record *record, time_t deadline)
{
    json_t *pinned = pinned_since(record, deadline), *departures = json_object();
    note_departure(departures, NULL, &record->current, NEVER);
    for (size_t i = 0; i < record->pin_count; i++)
        note_departure(departures, record->pins[i].name, &record->pins[i].snapshot, NEVER);

    json_t *snapshots = json_object();
    cld_log_cursor cursor = cld_log_walk(&record->log);
    for (size_t i = record->log.count; i-- > 0;) {
        const cld_log_entry *move = cld_log_next(&cursor);
        if (move->attachment)
            continue;
        bool is_recent = take_departure(departures, move) > deadline;
        /* Even if a record that was mended by hand has no entry for the pin itself. */
        bool is_needed = json_is_true(json_object_get(pinned, move->snapshot.hex)) &&
                         !json_object_get(snapshots, move->snapshot.hex);
        stays[i] = is_held_by_a_pin(pinned, move) || is_recent || is_needed;
        note_departure(departures, move->pin, &move->from, move->time);
        if (stays[i])
            json_object_set_new(snapshots, move->snapshot.hex, json_true());
    }
    json_decref(departures);
    json_decref(pinned);
    return snapshots;
}

static void judge_attachments(bool *stays, const cld_log *log, const json_t *snapshots)
{
    json_t *seen = json_object();
    cld_log_cursor cursor = cld_log_walk(log);
    for (size_t i = log->count; i-- > 0;) {
        const cld_log_entry *entry = cld_log_next(&cursor);
        if (!entry->attachment || !json_object_get(snapshots, entry->snapshot.hex))
            continue;
        char *key = cld_format("%s/%s/%s", entry->snapshot.hex, entry->attachment->kind,
                               entry->attachment->name);
        stays[i] = !json_object_get(seen, key);
        json_object_set_new(seen, key, json_true());
        free(key);
    }
    json_decref(seen);
}

void cld_record_expire(cld_record *record, time_t now, uint64_t default_days)
{
    uint64_t days = record->has_retention ? record->retention_days : default_days;
    bool *stays = cld_alloc_zeroed(record->log.count, sizeof *stays);
    json_t *snapshots = judge_moves(stays, record, now - (time_t)days * SECONDS_PER_DAY);
    judge_attachments(stays, &record->log, snapshots);
    cld_log_keep(&record->log, stays);
    json_decref(snapshots);
    free(stays);
}
