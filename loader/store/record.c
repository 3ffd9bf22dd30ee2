#include "loader/store/record.h"

#include <string.h>
#include <strings.h>

#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/format/names.h"

cld_record cld_record_successor(const cld_record *record)
{
    cld_record next = {.revision = record->revision + 1,
                       .generation = record->generation,
                       .configured = record->configured};
    for (size_t i = 0; i < record->change_count; i++) {
        cld_change *change = CLD_PUSH(next.history, next.change_count);
        *change = record->history[i];
        change->action = cld_copy_text(change->action);
        change->actor = cld_copy_text(change->actor);
    }
    for (size_t i = 0; i < record->pin_count; i++)
        *CLD_PUSH(next.pins, next.pin_count) =
            (cld_pin){cld_copy_text(record->pins[i].name), record->pins[i].snapshot};
    return next;
}

static void clear_change(cld_change *change)
{
    free(change->action);
    free(change->actor);
}

void cld_record_clear(cld_record *record)
{
    for (size_t i = 0; i < record->change_count; i++)
        clear_change(&record->history[i]);
    for (size_t i = 0; i < record->pin_count; i++)
        free(record->pins[i].name);
    free(record->history);
    free(record->pins);
    *record = (cld_record){0};
}

static cld_change *last_change(const cld_record *record)
{
    return record->change_count ? &record->history[record->change_count - 1] : NULL;
}

uint64_t cld_record_last_number(const cld_record *record)
{
    return record->change_count ? last_change(record)->number : 0;
}

bool cld_record_extends(const cld_record *record, const cld_record *earlier)
{
    for (size_t i = 0; i < earlier->change_count; i++)
        if (i == record->change_count || record->history[i].number != earlier->history[i].number ||
            !cld_digest_equal(&record->history[i].snapshot, &earlier->history[i].snapshot))
            return false;
    return true;
}

bool cld_record_retains(const cld_record *record, const cld_digest *snapshot)
{
    for (size_t i = record->change_count; i-- > 0;)
        if (cld_digest_equal(&record->history[i].snapshot, snapshot))
            return true;
    return false;
}

const cld_change *cld_record_current(const cld_record *record)
{
    const cld_change *last = last_change(record);
    return last && !last->until ? last : NULL;
}

static cld_pin *find_pin(const cld_record *record, const char *name)
{
    for (size_t i = 0; i < record->pin_count; i++)
        if (strcmp(record->pins[i].name, name) == 0)
            return &record->pins[i];
    return NULL;
}

cld_status cld_record_select(const cld_change **out, const cld_record *record, const char *selector,
                             cld_error *err)
{
    const char *prefix = selector;
    if (!cld_is_id_prefix(selector)) {
        const cld_pin *pin = find_pin(record, selector);
        if (!pin)
            return cld_fail(err, CLD_NOT_FOUND, "no pin named \"%.80s\"%s", selector,
                            selector[strspn(selector, "0123456789abcdef")]
                                ? ""
                                : "; a snapshot id needs 12 digits or more");
        prefix = pin->snapshot.hex;
    }
    size_t length = strlen(prefix);
    const cld_change *found = NULL;
    for (size_t i = record->change_count; i-- > 0 && !(found && length == CLD_DIGEST_LENGTH);) {
        const cld_change *change = &record->history[i];
        if (strncasecmp(change->snapshot.hex, prefix, length) != 0)
            continue;
        if (found && !cld_digest_equal(&found->snapshot, &change->snapshot))
            return cld_fail(err, CLD_NOT_FOUND, "several snapshots begin with %s; give more digits",
                            prefix);
        found = found ? found : change;
    }
    if (!found)
        return cld_fail(err, CLD_NOT_FOUND, "no snapshot %.80s; it may have been collected",
                        selector);
    *out = found;
    return CLD_OK;
}

/* A rollback stands where the change that it restored stood. */
static uint64_t place_of(const cld_change *change)
{
    return change->restores ? change->restores : change->number;
}

cld_status cld_record_previous(const cld_change **out, const cld_record *record, cld_error *err)
{
    const cld_change *current = cld_record_current(record);
    uint64_t before = current ? place_of(current) : UINT64_MAX;
    for (size_t i = record->change_count; i-- > 0;) {
        const cld_change *change = &record->history[i];
        if (change->number < before &&
            !(current && cld_digest_equal(&change->snapshot, &current->snapshot))) {
            *out = change;
            return CLD_OK;
        }
    }
    return cld_fail(err, CLD_CONFLICT,
                    "there is no earlier snapshot to roll back to; name one from the history");
}

void cld_record_retire(cld_record *record, time_t now)
{
    if (cld_record_current(record))
        last_change(record)->until = now;
}

cld_status cld_record_advance(cld_record *record, const cld_digest *snapshot, const char *action,
                              const char *actor, const cld_change *restored, time_t now,
                              cld_error *err)
{
    if (record->change_count >= CLD_MAX_HISTORY)
        return cld_fail(err, CLD_TOO_LARGE,
                        "the history has reached the limit of %d changes; lower retention_days "
                        "and run gc",
                        CLD_MAX_HISTORY);
    cld_record_retire(record, now);
    *CLD_PUSH(record->history, record->change_count) = (cld_change){
        .number = record->revision,
        .snapshot = *snapshot,
        .time = now,
        .restores = restored ? place_of(restored) : 0,
        .action = cld_copy_text(action),
        .actor = cld_copy_text(actor),
    };
    return CLD_OK;
}

/* JVMs that started on a pin are still running when it moves, so retention starts over. */
static void note_unpinned(cld_record *record, const cld_digest *snapshot, time_t now)
{
    for (size_t i = record->change_count; i-- > 0;) {
        cld_change *change = &record->history[i];
        if (cld_digest_equal(&change->snapshot, snapshot)) {
            change->until = change->until ? now : 0;
            return;
        }
    }
}

cld_status cld_record_pin(cld_record *record, const char *name, const cld_digest *snapshot,
                          time_t now, cld_error *err)
{
    CLD_TRY(cld_check_pin_name(name, err));
    cld_pin *pin = find_pin(record, name);
    if (pin) {
        note_unpinned(record, &pin->snapshot, now);
        pin->snapshot = *snapshot;
    } else if (record->pin_count < CLD_MAX_PINS) {
        *CLD_PUSH(record->pins, record->pin_count) = (cld_pin){cld_copy_text(name), *snapshot};
    } else {
        return cld_fail(err, CLD_TOO_LARGE, "more pins than the limit of %d; unpin some",
                        CLD_MAX_PINS);
    }
    return CLD_OK;
}

cld_status cld_record_unpin(cld_record *record, const char *name, time_t now, cld_error *err)
{
    cld_pin *pin = find_pin(record, name);
    if (!pin)
        return cld_fail(err, CLD_NOT_FOUND, "no pin named \"%.80s\"", name);
    note_unpinned(record, &pin->snapshot, now);
    free(pin->name);
    *pin = record->pins[--record->pin_count];
    return CLD_OK;
}

void cld_record_expire(cld_record *record, time_t deadline)
{
    cld_list pinned = {0};
    for (size_t i = 0; i < record->pin_count; i++)
        cld_list_add(&pinned, record->pins[i].snapshot.hex);
    cld_list_sort_unique(&pinned);

    size_t kept = 0;
    for (size_t i = 0; i < record->change_count; i++) {
        cld_change change = record->history[i];
        if (!change.until || change.until > deadline ||
            cld_sorted_list_contains(&pinned, change.snapshot.hex))
            record->history[kept++] = change;
        else
            clear_change(&change);
    }
    record->change_count = kept;
    cld_list_clear(&pinned);
}

void cld_record_snapshots(cld_list *out, const cld_record *record)
{
    for (size_t i = 0; i < record->change_count; i++)
        cld_list_add(out, record->history[i].snapshot.hex);
    cld_list_sort_unique(out);
}
