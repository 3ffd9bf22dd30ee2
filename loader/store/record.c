#include "loader/store/record.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

cld_record cld_record_copy(const cld_record *record)
{
    cld_record copy = *record;
    copy.log = cld_log_copy(&record->log);
    copy.pins = NULL;
    copy.pin_count = 0;
    for (size_t i = 0; i < record->pin_count; i++)
        *CLD_PUSH(copy.pins, copy.pin_count) = record->pins[i];
    copy.renewals = NULL;
    copy.renewal_count = 0;
    for (size_t i = 0; i < record->renewal_count; i++)
        *CLD_PUSH(copy.renewals, copy.renewal_count) = record->renewals[i];
    return copy;
}

cld_record cld_record_successor(const cld_record *record)
{
    cld_record next = cld_record_copy(record);
    next.revision++;
    return next;
}

void cld_record_clear(cld_record *record)
{
    cld_log_clear(&record->log);
    free(record->pins);
    free(record->renewals);
    *record = (cld_record){0};
}

static const cld_log_entry *next_move(cld_log_cursor *cursor)
{
    const cld_log_entry *entry;
    while ((entry = cld_log_next(cursor)) && (entry->attachment || !*entry->snapshot.hex))
        continue;
    return entry;
}

bool cld_record_retains(const cld_record *record, const cld_digest *snapshot)
{
    cld_log_cursor cursor = cld_log_search(&record->log, snapshot->hex);
    return *snapshot->hex && next_move(&cursor);
}

bool cld_record_withholds(const cld_record *record, const cld_digest *snapshot)
{
    if (!record->withheld_before)
        return false;
    cld_log_cursor cursor = cld_log_search(&record->log, snapshot->hex);
    const cld_log_entry *latest = next_move(&cursor);
    return latest && latest->number < record->withheld_before;
}

void cld_record_snapshots(cld_list *out, const cld_record *record)
{
    cld_log_cursor cursor = cld_log_walk(&record->log);
    for (const cld_log_entry *move; (move = next_move(&cursor));)
        cld_list_add(out, move->snapshot.hex);
    cld_list_sort_unique(out);
}

static cld_pin *find_pin(const cld_record *record, const char *name)
{
    for (size_t i = 0; i < record->pin_count; i++)
        if (strcmp(record->pins[i].name, name) == 0)
            return &record->pins[i];
    return NULL;
}

const cld_digest *cld_record_pinned(const cld_record *record, const char *name)
{
    const cld_pin *pin = find_pin(record, name);
    return pin ? &pin->snapshot : NULL;
}

static cld_status select_by_id(cld_digest *out, const cld_record *record, const char *selector,
                               cld_error *err)
{
    cld_digest prefix = {0};
    size_t length = 0;
    for (; selector[length] && length < CLD_DIGEST_LENGTH; length++)
        prefix.hex[length] = (char)tolower((unsigned char)selector[length]);

    cld_log_cursor cursor = cld_log_search(&record->log, prefix.hex);
    const cld_log_entry *found = selector[length] ? NULL : next_move(&cursor);
    if (!found)
        return cld_fail(err, CLD_NOT_FOUND, "no snapshot %.80s; it may have been collected",
                        selector);
    for (const cld_log_entry *other; length < CLD_DIGEST_LENGTH && (other = next_move(&cursor));)
        if (!cld_digest_equal(&other->snapshot, &found->snapshot))
            return cld_fail(err, CLD_NOT_FOUND, "several snapshots begin with %s; give more digits",
                            selector);
    *out = found->snapshot;
    return CLD_OK;
}

cld_status cld_record_select(cld_digest *out, const cld_record *record, const char *selector,
                             cld_error *err)
{
    if (cld_is_id_prefix(selector))
        return select_by_id(out, record, selector, err);
    const cld_pin *pin = find_pin(record, selector);
    if (!pin)
        return cld_fail(err, CLD_NOT_FOUND, "no pin named \"%.80s\"%s", selector,
                        selector[strspn(selector, "0123456789abcdef")]
                            ? ""
                            : "; a snapshot id needs 12 digits or more");
    *out = pin->snapshot;
    return CLD_OK;
}

const cld_log_entry *cld_record_last_current(const cld_record *record, const cld_digest *snapshot)
{
    cld_log_cursor cursor = cld_log_search(&record->log, snapshot->hex);
    for (const cld_log_entry *entry; *snapshot->hex && (entry = cld_log_next(&cursor));)
        if (cld_is_history(entry))
            return entry;
    return NULL;
}

/* A rollback stands where the entry that it restored stood. */
static uint64_t place_of(const cld_log_entry *entry)
{
    return entry->restores ? entry->restores : entry->number;
}

cld_status cld_record_previous(const cld_log_entry **out, const cld_record *record, cld_error *err)
{
    const cld_log_entry *current = cld_record_last_current(record, &record->current);
    uint64_t before = current ? place_of(current) : UINT64_MAX;
    cld_log_cursor cursor = cld_log_walk(&record->log);
    for (const cld_log_entry *entry;
         (entry = cld_log_next(&cursor)) && entry->number >= record->withheld_before;) {
        if (cld_is_history(entry) && entry->number < before &&
            !cld_digest_equal(&entry->snapshot, &record->current)) {
            *out = entry;
            return CLD_OK;
        }
    }
    return cld_fail(err, CLD_CONFLICT,
                    "there is no earlier snapshot to roll back to; name one from the history");
}

/* `pin` is NULL for the current ref. */
static const cld_log_entry *last_move_of(const cld_record *record, const char *pin)
{
    cld_log_cursor cursor = cld_log_walk(&record->log);
    for (const cld_log_entry *entry; (entry = cld_log_next(&cursor));)
        if (!entry->attachment &&
            (pin && entry->pin ? !strcmp(entry->pin, pin) : pin == entry->pin))
            return entry;
    return NULL;
}

const cld_log_entry *cld_record_retirement(const cld_record *record)
{
    const cld_log_entry *move = *record->current.hex ? NULL : last_move_of(record, NULL);
    return move && !*move->snapshot.hex ? move : NULL;
}

static bool has_namesake(const cld_attachment **attachments, size_t count,
                         const cld_attachment *attachment)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(attachments[i]->kind, attachment->kind) == 0 &&
            strcmp(attachments[i]->name, attachment->name) == 0)
            return true;
    return false;
}

void cld_record_attachments(const cld_attachment ***attachments, size_t *count,
                            const cld_record *record, const cld_digest *snapshot)
{
    *attachments = NULL;
    *count = 0;
    cld_log_cursor cursor = cld_log_search(&record->log, snapshot->hex);
    for (const cld_log_entry *entry; (entry = cld_log_next(&cursor));)
        if (entry->attachment && !has_namesake(*attachments, *count, entry->attachment))
            *CLD_PUSH(*attachments, *count) = entry->attachment;
}

/* A publish is never one, or a job that alternates between two versions would have no limit. */
static bool is_way_back(const cld_record *record, const cld_log_entry *entry)
{
    if (entry->attachment)
        return false;
    if (!*entry->snapshot.hex)
        return true;
    if (!entry->pin)
        return strcmp(entry->action, "publish") != 0 &&
               cld_record_retains(record, &entry->snapshot);
    const cld_log_entry *last = last_move_of(record, entry->pin);
    return last && cld_digest_equal(&last->from, &entry->snapshot);
}

/* Pins and attachments have room of their own, so that they never keep a publish out. */
static cld_status check_room(const cld_record *record, const cld_log_entry *entry, cld_error *err)
{
    const cld_log *log = &record->log;
    if (cld_is_history(entry) && log->history_count >= CLD_MAX_HISTORY)
        return cld_fail(err, CLD_TOO_LARGE,
                        "the history has reached the limit of %d changes; shorten it with classd "
                        "retention, and run gc",
                        CLD_MAX_HISTORY);
    if (!cld_is_history(entry) && log->count - log->history_count >= CLD_MAX_OTHER_LOG_ENTRIES)
        return cld_fail(err, CLD_TOO_LARGE,
                        "the log has reached the limit of %d entries for pins and attachments; "
                        "shorten it with classd retention, and run gc",
                        CLD_MAX_OTHER_LOG_ENTRIES);
    if (entry->pin && !*entry->from.hex && record->pin_count >= CLD_MAX_PINS)
        return cld_fail(err, CLD_TOO_LARGE, "more pins than the limit of %d; unpin some",
                        CLD_MAX_PINS);
    return CLD_OK;
}

static cld_status add_entry(cld_record *record, cld_log_entry entry, const cld_author *author,
                            cld_error *err)
{
    size_t length = author->message ? strlen(author->message) : 0;
    if (length > CLD_MAX_MESSAGE_BYTES || (length && !cld_is_utf8(author->message, length)))
        return cld_fail(err, CLD_INVALID, "a message is UTF-8 text of up to %d bytes",
                        CLD_MAX_MESSAGE_BYTES);
    if (check_room(record, &entry, err) != CLD_OK && !is_way_back(record, &entry))
        return cld_failed(err->status);
    entry.number = record->revision;
    entry.time = author->time;
    entry.actor = author->actor;
    entry.message = author->message;
    cld_log_append(&record->log, &entry);
    return CLD_OK;
}

/* `ref` is where the ref that `move` is about stands now. */
static cld_status move_ref(cld_record *record, cld_digest *ref, cld_log_entry move,
                           const cld_author *author, cld_error *err)
{
    if (cld_digest_equal(ref, &move.snapshot))
        return CLD_OK;
    move.from = *ref;
    CLD_TRY(add_entry(record, move, author, err));
    *ref = move.snapshot;
    return CLD_OK;
}

cld_status cld_record_advance(cld_record *record, const cld_digest *snapshot, const char *action,
                              const cld_log_entry *restored, const cld_author *author,
                              cld_error *err)
{
    cld_log_entry move = {
        .action = action, .snapshot = *snapshot, .restores = restored ? place_of(restored) : 0};
    CLD_TRY(move_ref(record, &record->current, move, author, err));
    if (record->is_deleted && strcmp(action, "rollback") != 0)
        record->withheld_before = record->revision;
    record->is_deleted = false;
    return CLD_OK;
}

cld_status cld_record_retire(cld_record *record, const cld_author *author, cld_error *err)
{
    return move_ref(record, &record->current, (cld_log_entry){.action = "retire"}, author, err);
}

cld_status cld_record_delete(cld_record *record, const cld_author *author, cld_error *err)
{
    /* One that is retired already has no ref to remove, so the entry repeats where that was. */
    const cld_log_entry *last = last_move_of(record, NULL);
    if (!last) {
        cld_log_cursor cursor = cld_log_walk(&record->log);
        last = cld_log_next(&cursor);
    }
    cld_log_entry move = {.action = "delete",
                          .from = *last->snapshot.hex ? last->snapshot : last->from};
    CLD_TRY(add_entry(record, move, author, err));
    record->current = (cld_digest){0};
    record->is_deleted = true;
    return CLD_OK;
}

cld_status cld_record_pin(cld_record *record, const char *name, const cld_digest *snapshot,
                          const cld_author *author, cld_error *err)
{
    CLD_TRY(cld_check_pin_name(name, err));
    cld_log_entry move = {.action = "pin", .pin = name, .snapshot = *snapshot};
    cld_pin *pin = find_pin(record, name), added = {0};
    if (pin)
        return move_ref(record, &pin->snapshot, move, author, err);
    CLD_TRY(move_ref(record, &added.snapshot, move, author, err));
    snprintf(added.name, sizeof added.name, "%s", name);
    *CLD_PUSH(record->pins, record->pin_count) = added;
    return CLD_OK;
}

cld_status cld_record_unpin(cld_record *record, const char *name, const cld_author *author,
                            cld_error *err)
{
    cld_pin *pin = find_pin(record, name);
    if (!pin)
        return cld_fail(err, CLD_NOT_FOUND, "no pin named \"%.80s\"", name);
    CLD_TRY(move_ref(record, &pin->snapshot, (cld_log_entry){.action = "unpin", .pin = name},
                     author, err));
    *pin = record->pins[--record->pin_count];
    return CLD_OK;
}

cld_status cld_record_attach(cld_record *record, const cld_digest *snapshot,
                             const cld_attachment *attachment, const cld_author *author,
                             cld_error *err)
{
    CLD_TRY(cld_check_label(attachment->kind, "kind", err));
    CLD_TRY(cld_check_source_name(attachment->name, err));
    if (!cld_record_retains(record, snapshot))
        return cld_fail(err, CLD_NOT_FOUND, "no snapshot %s; it may have been collected",
                        snapshot->hex);
    cld_log_entry entry = {.action = "attach", .snapshot = *snapshot, .attachment = attachment};
    return add_entry(record, entry, author, err);
}
