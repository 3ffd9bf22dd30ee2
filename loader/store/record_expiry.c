/*
 * A move stays in the log while its ref is where it put it, and for the retention after that. A
 * snapshot that has been in use within the retention, in whatever way, also keeps its latest move
 * and its latest place in the history. An attachment stays as long as its snapshot, unless it is
 * replaced. A setting of the canary stays no longer than that, nor than the retention after it.
 */
#include "loader/store/record.h"

#include <stdio.h>

#include "loader/base/memory.h"

#define NEVER INT64_MAX

enum {
    SECONDS_PER_DAY = 86400,
    UNNOTED_SECONDS = 3600, /* So that JVMs which start across a publish cost no write. */
};

/* The JSON objects here are tables. */

static time_t time_at(const json_t *table, const char *key)
{
    return json_integer_value(json_object_get(table, key));
}

static void note_use(json_t *uses, const cld_digest *snapshot, time_t time)
{
    if (*snapshot->hex && time > time_at(uses, snapshot->hex))
        json_object_set_new(uses, snapshot->hex, json_integer(time));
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

/* What a walk back through the log has found so far. */
struct timeline {
    json_t *departures; /* By stay_key: those whose arrivals are still to come. */
    json_t *uses;       /* By id: when the snapshot was last current, pinned or asked for. */
};

static void note_departure(struct timeline *timeline, const char *pin, const cld_digest *from,
                           time_t time)
{
    if (*from->hex)
        json_object_set_new(timeline->departures, key_of(pin, from).text, json_integer(time));
    note_use(timeline->uses, from, time);
}

/* Without a retention a retirement counts a day late, so that no publish cuts that day short. */
static time_t time_of(const cld_log_entry *move, const cld_record *record)
{
    bool is_retirement = !move->pin && !*move->snapshot.hex;
    bool has_grace = is_retirement && cld_record_retention(record, 0) == 0;
    return has_grace && move->time < NEVER - SECONDS_PER_DAY ? move->time + SECONDS_PER_DAY
                                                             : move->time;
}

/* When the ref left again: NEVER if it has not, and 0 if the entry that says so has expired. */
static time_t take_departure(struct timeline *timeline, const cld_log_entry *move)
{
    stay_key key = key_of(move->pin, &move->snapshot);
    time_t departure = time_at(timeline->departures, key.text);
    json_object_del(timeline->departures, key.text);
    note_use(timeline->uses, &move->snapshot, move->until);
    return move->until && departure != NEVER ? move->until : departure;
}

/*
 * Returns the uses. `ends`, if given, has a place for each entry, and gets each move's departure.
 */
static json_t *find_last_uses(time_t *ends, const cld_record *record)
{
    struct timeline timeline = {json_object(), json_object()};
    note_departure(&timeline, NULL, &record->current, NEVER);
    for (size_t i = 0; i < record->pin_count; i++)
        note_departure(&timeline, record->pins[i].name, &record->pins[i].snapshot, NEVER);
    /* A renewal stands for the requests of the day after it too, which are not written down. */
    for (size_t i = 0; i < record->renewal_count; i++)
        note_use(timeline.uses, &record->renewals[i].snapshot,
                 record->renewals[i].time + SECONDS_PER_DAY);

    cld_log_cursor cursor = cld_log_walk(&record->log);
    for (size_t i = record->log.count; i-- > 0;) {
        const cld_log_entry *move = cld_log_next(&cursor);
        if (!cld_is_move(move))
            continue;
        time_t time = time_of(move, record);
        time_t end = *move->snapshot.hex ? take_departure(&timeline, move) : time;
        if (ends)
            ends[i] = end;
        note_departure(&timeline, move->pin, &move->from, time);
    }
    json_decref(timeline.departures);
    return timeline.uses;
}

/* Returns the snapshots that stay. A move that is flagged already keeps its flag. */
static json_t *judge_moves(bool *stays, const cld_record *record, time_t deadline)
{
    time_t *ends = cld_alloc_zeroed(record->log.count, sizeof *ends);
    json_t *uses = find_last_uses(ends, record), *snapshots = json_object();
    cld_log_cursor cursor = cld_log_walk(&record->log);
    for (size_t i = record->log.count; i-- > 0;) {
        const cld_log_entry *move = cld_log_next(&cursor);
        const char *id = move->snapshot.hex;
        if (!cld_is_move(move))
            continue;
        bool is_latest = cld_is_history(move) || !json_object_get(snapshots, id);
        stays[i] = stays[i] || ends[i] > deadline || (is_latest && time_at(uses, id) > deadline);
        if (cld_is_history(move))
            json_object_del(uses, id);
        if (stays[i])
            json_object_set_new(snapshots, id, json_true());
    }
    json_decref(uses);
    free(ends);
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

static void judge_canaries(bool *stays, const cld_record *record, time_t deadline,
                           const json_t *snapshots)
{
    bool is_in_force = record->canary.percent > 0;
    cld_log_cursor cursor = cld_log_walk(&record->log);
    for (size_t i = record->log.count; i-- > 0;) {
        const cld_log_entry *entry = cld_log_next(&cursor);
        if (!entry->is_canary)
            continue;
        stays[i] = (is_in_force || entry->time > deadline) &&
                   json_object_get(snapshots, entry->snapshot.hex);
        is_in_force = false;
    }
}

uint64_t cld_record_retention(const cld_record *record, uint64_t setting)
{
    if (record->has_retention)
        return record->retention_days;
    return setting > CLD_DEFAULT_RETENTION_DAYS ? setting : CLD_DEFAULT_RETENTION_DAYS;
}

time_t cld_record_whole_until(const cld_record *record, uint64_t days)
{
    const cld_log_entry *retirement = cld_record_retirement(record);
    if (!retirement)
        return 0;
    time_t span = (time_t)(days ? days : 1) * SECONDS_PER_DAY;
    return retirement->time > NEVER - span ? NEVER : retirement->time + span;
}

static void drop_renewals_until(cld_record *record, time_t time)
{
    size_t kept = 0;
    for (size_t i = 0; i < record->renewal_count; i++)
        if (record->renewals[i].time > time)
            record->renewals[kept++] = record->renewals[i];
    record->renewal_count = kept;
}

void cld_record_expire(cld_record *record, time_t now, uint64_t least_days)
{
    uint64_t days = cld_record_retention(record, 0);
    if (days < least_days)
        days = least_days;
    if (now < cld_record_whole_until(record, days))
        return;
    time_t deadline = now - (time_t)days * SECONDS_PER_DAY;
    drop_renewals_until(record,
                        days == 0 || record->is_deleted ? NEVER : deadline - SECONDS_PER_DAY);

    bool *stays = cld_alloc_zeroed(record->log.count, sizeof *stays);
    /* Neither a quiet month nor a clock that jumps ahead takes what a rollback would go to. */
    if (days > 0)
        cld_record_mark_ways_back(stays, record);
    json_t *snapshots = judge_moves(stays, record, deadline);
    judge_attachments(stays, &record->log, snapshots);
    judge_canaries(stays, record, deadline, snapshots);
    cld_log_keep(&record->log, stays);
    record->is_deleted &= record->log.count > 0;
    json_decref(snapshots);
    free(stays);
}

void cld_record_list_lost(cld_list *out, const cld_record *before, const cld_record *after)
{
    cld_list were = {0}, are = {0};
    cld_record_snapshots(&were, before);
    cld_record_snapshots(&are, after);
    cld_list_add_all_but(out, &were, &are);
    cld_list_clear(&are);
    cld_list_clear(&were);
}

void cld_record_list_renewable(cld_list *out, const cld_record *record, time_t now)
{
    if (record->is_deleted || cld_record_retention(record, 0) == 0)
        return;
    cld_list ids = {0};
    cld_record_snapshots(&ids, record);
    json_t *uses = find_last_uses(NULL, record);
    for (size_t i = 0; i < ids.count; i++) {
        cld_digest id;
        cld_digest_parse(&id, ids.items[i]);
        if (time_at(uses, id.hex) < now - UNNOTED_SECONDS && !cld_record_withholds(record, &id))
            cld_list_add(out, id.hex);
    }
    json_decref(uses);
    cld_list_clear(&ids);
}

bool cld_record_renew(cld_record *record, const cld_list *ids, time_t now)
{
    cld_list renewable = {0}, due = {0};
    if (ids->count > 0)
        cld_record_list_renewable(&renewable, record, now);
    for (size_t i = 0; i < ids->count; i++)
        if (cld_sorted_list_contains(&renewable, ids->items[i]))
            cld_list_add(&due, ids->items[i]);
    cld_list_sort_unique(&due);

    size_t kept = 0;
    for (size_t i = 0; i < record->renewal_count; i++)
        if (!cld_sorted_list_contains(&due, record->renewals[i].snapshot.hex))
            record->renewals[kept++] = record->renewals[i];
    record->renewal_count = kept;
    for (size_t i = 0; i < due.count; i++) {
        cld_renewal renewal = {.time = now};
        cld_digest_parse(&renewal.snapshot, due.items[i]);
        *CLD_PUSH(record->renewals, record->renewal_count) = renewal;
    }
    bool has_renewed = due.count > 0;
    cld_list_clear(&due);
    cld_list_clear(&renewable);
    return has_renewed;
}
