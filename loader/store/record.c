#include "loader/store/record.h"

#include <ctype.h>
#include <string.h>

#include "loader/base/memory.h"

cld_record cld_record_copy(const cld_record *record)
{
    cld_record copy = *record;
    copy.log = cld_log_copy(&record->log);
    copy.pins = NULL;
    copy.pin_count = 0;
    for (size_t i = 0; i < record->pin_count; i++)
        *CLD_PUSH(copy.pins, copy.pin_count) = record->pins[i];
    copy.trusted_keys = (cld_list){0};
    cld_list_add_all(&copy.trusted_keys, &record->trusted_keys);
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
    cld_list_clear(&record->trusted_keys);
    free(record->renewals);
    *record = (cld_record){0};
}

static const cld_log_entry *next_move(cld_log_cursor *cursor)
{
    const cld_log_entry *entry;
    while ((entry = cld_log_next(cursor)) && (!cld_is_move(entry) || !*entry->snapshot.hex))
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

/* docs/releasing.md states this rule, and replicas of different versions must agree on it. */
bool cld_canary_takes(const cld_canary *canary, const char *ns, const char *instance)
{
    if (canary->percent == 0)
        return false;
    char *text = cld_format("%s\n%s", ns, instance);
    cld_digest hash = cld_digest_of(text, strlen(text));
    free(text);
    hash.hex[8] = '\0';
    return strtoul(hash.hex, NULL, 16) % 100 < canary->percent;
}

cld_digest cld_record_ref(const cld_record *record, const char *pin)
{
    if (!pin)
        return record->current;
    for (size_t i = 0; i < record->pin_count; i++)
        if (strcmp(record->pins[i].name, pin) == 0)
            return record->pins[i].snapshot;
    return (cld_digest){0};
}

void cld_record_pins_at(cld_list *out, const cld_record *record, const cld_digest *snapshot)
{
    for (size_t i = 0; i < record->pin_count; i++)
        if (cld_digest_equal(&record->pins[i].snapshot, snapshot))
            cld_list_add(out, record->pins[i].name);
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
    cld_digest pinned = cld_record_ref(record, selector);
    if (!*pinned.hex)
        return cld_fail(err, CLD_NOT_FOUND, "no pin named \"%.80s\"%s", selector,
                        selector[strspn(selector, "0123456789abcdef")]
                            ? ""
                            : "; a snapshot id needs 12 digits or more");
    *out = pinned;
    return CLD_OK;
}

static const cld_log_entry *next_move_of(cld_log_cursor *cursor, const char *pin)
{
    const cld_log_entry *entry;
    while ((entry = cld_log_next(cursor)) && !cld_is_move_of(entry, pin))
        continue;
    return entry;
}

const cld_log_entry *cld_record_last_move(const cld_record *record, const char *pin)
{
    cld_log_cursor cursor = cld_log_walk(&record->log);
    return next_move_of(&cursor, pin);
}

const cld_log_entry *cld_record_last_arrival(const cld_record *record, const char *pin,
                                             const cld_digest *snapshot)
{
    cld_log_cursor cursor = cld_log_search(&record->log, snapshot->hex);
    return *snapshot->hex ? next_move_of(&cursor, pin) : NULL;
}

const cld_log_entry *cld_record_retirement(const cld_record *record)
{
    const cld_log_entry *move = *record->current.hex ? NULL : cld_record_last_move(record, NULL);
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
