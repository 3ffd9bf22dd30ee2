/* Where a rollback takes a ref. */
#include "loader/store/record.h"

#include "loader/base/memory.h"
#include "loader/base/table.h"

/* A rollback stands where the entry that it restored stood. */
static uint64_t place_of(const cld_log_entry *move)
{
    return move->restores ? move->restores : move->number;
}

cld_place cld_record_place(const cld_record *record, const char *pin, const cld_digest *snapshot)
{
    const cld_log_entry *arrival = cld_record_last_arrival(record, pin, snapshot);
    return (cld_place){*snapshot, arrival ? place_of(arrival) : 0};
}

/* One ref's walk back through its own moves. */
struct retreat {
    cld_digest start;
    uint64_t before; /* It looks only at earlier entries. 0 once it has found the one. */
    UT_hash_handle hh;
};

static struct retreat begin_retreat(const cld_record *record, const char *pin,
                                    const cld_digest *start)
{
    uint64_t place = cld_record_place(record, pin, start).number;
    return (struct retreat){.start = *start, .before = place ? place : UINT64_MAX};
}

static bool ends_at(const struct retreat *retreat, const cld_log_entry *move)
{
    return move->number < retreat->before && *move->snapshot.hex &&
           !cld_digest_equal(&move->snapshot, &retreat->start);
}

static const cld_log_entry *next_since_delete(cld_log_cursor *cursor, const cld_record *record)
{
    const cld_log_entry *entry = cld_log_next(cursor);
    return entry && entry->number >= record->withheld_before ? entry : NULL;
}

cld_status cld_record_previous(cld_place *out, const cld_record *record, const char *pin,
                               cld_error *err)
{
    cld_digest start = cld_record_ref(record, pin);
    struct retreat retreat = begin_retreat(record, pin, &start);
    const cld_log_entry *oldest = NULL;
    cld_log_cursor cursor = cld_log_walk(&record->log);
    for (const cld_log_entry *entry; (entry = next_since_delete(&cursor, record));) {
        if (!cld_is_move_of(entry, pin))
            continue;
        if (ends_at(&retreat, entry)) {
            *out = (cld_place){entry->snapshot, place_of(entry)};
            return CLD_OK;
        }
        oldest = entry;
    }
    /* Format 1 logged no pins, so only a pin's first move may tell where it was until then. */
    if (pin && oldest && oldest->number <= retreat.before &&
        !cld_digest_equal(&oldest->from, &start) && cld_record_retains(record, &oldest->from)) {
        *out = (cld_place){oldest->from, oldest->number};
        return CLD_OK;
    }
    if (pin && !oldest && !*start.hex)
        return cld_fail(err, CLD_NOT_FOUND, "no pin named \"%.80s\"", pin);
    return cld_fail(
        err, CLD_CONFLICT,
        "there is no earlier snapshot to roll%s%s back to; name one from the history%s",
        pin ? " @" : "", pin ? pin : "",
        pin && strcmp(pin, record->canary.pin) == 0 ? ", or end its canary with a share of 0" : "");
}

/* All the refs share one walk, since there may be thousands. */
void cld_record_mark_ways_back(bool *flags, const cld_record *record)
{
    struct retreat *pins = cld_alloc_zeroed(record->pin_count, sizeof *pins), *by_name = NULL;
    for (size_t i = 0; i < record->pin_count; i++) {
        const cld_pin *pin = &record->pins[i];
        pins[i] = begin_retreat(record, pin->name, &pin->snapshot);
        HASH_ADD_KEYPTR(hh, by_name, pin->name, strlen(pin->name), &pins[i]);
    }
    struct retreat current = begin_retreat(record, NULL, &record->current);

    cld_log_cursor cursor = cld_log_walk(&record->log);
    size_t place = record->log.count;
    for (const cld_log_entry *entry; (entry = next_since_delete(&cursor, record));) {
        struct retreat *retreat = *record->current.hex ? &current : NULL;
        place--;
        if (entry->pin)
            HASH_FIND_STR(by_name, entry->pin, retreat);
        if (retreat && cld_is_move(entry) && ends_at(retreat, entry)) {
            flags[place] = true;
            retreat->before = 0;
        }
    }
    HASH_CLEAR(hh, by_name);
    free(pins);
}
