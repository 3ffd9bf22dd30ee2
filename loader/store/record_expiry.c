/*
 * A move stays in the log while its ref is where it put it, and for the retention after that.
 * JVMs that started on a pin still run when it moves, so what a pin has or lately had also keeps
 * its place in the history. An attachment stays as long as its snapshot, unless it is replaced.
 */
#include "loader/store/record.h"

#include "loader/base/memory.h"

#define NEVER INT64_MAX

enum {
    SECONDS_PER_DAY = 86400
};

/* The JSON objects here are tables. */

static const char *ref_of(const cld_log_entry *move)
{
    return move->pin ? move->pin : "";
}

static json_t *pinned_since(const cld_record *record, time_t deadline)
{
    json_t *pinned = json_object();
    for (size_t i = 0; i < record->pin_count; i++)
        json_object_set_new(pinned, record->pins[i].snapshot.hex, json_true());
    cld_log_cursor cursor = cld_log_walk(&record->log);
    for (const cld_log_entry *entry; (entry = cld_log_next(&cursor));)
        if (entry->pin && entry->time > deadline)
            json_object_set_new(pinned, entry->from.hex, json_true());
    return pinned;
}

/* `next_move` is when the same ref moved again: NEVER if it has not, and 0 if that has expired. */
static time_t end_of(const cld_log_entry *move, time_t next_move)
{
    if (!*move->snapshot.hex)
        return move->time;
    return move->until && next_move != NEVER ? move->until : next_move;
}

/* Returns the snapshots that stay. */
static json_t *judge_moves(bool *stays, const cld_record *record, time_t deadline)
{
    json_t *pinned = pinned_since(record, deadline), *next_moves = json_object();
    if (*record->current.hex)
        json_object_set_new(next_moves, "", json_integer(NEVER));
    for (size_t i = 0; i < record->pin_count; i++)
        json_object_set_new(next_moves, record->pins[i].name, json_integer(NEVER));

    json_t *snapshots = json_object();
    cld_log_cursor cursor = cld_log_walk(&record->log);
    for (size_t i = record->log.count; i-- > 0;) {
        const cld_log_entry *move = cld_log_next(&cursor);
        if (move->attachment)
            continue;
        time_t next_move = json_integer_value(json_object_get(next_moves, ref_of(move)));
        json_object_set_new(next_moves, ref_of(move), json_integer(move->time));
        stays[i] = end_of(move, next_move) > deadline ||
                   (cld_is_history(move) && json_object_get(pinned, move->snapshot.hex));
        if (stays[i])
            json_object_set_new(snapshots, move->snapshot.hex, json_true());
    }
    json_decref(next_moves);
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
