#include "loader/store/record.h"

#include <stdio.h>

#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

static bool is_action(const cld_log_entry *entry, const char *action)
{
    return strcmp(entry->action, action) == 0;
}

static bool is_way_back(const cld_record *record, const cld_log_entry *entry)
{
    if (!cld_is_move(entry))
        return entry->is_canary && entry->percent == 0;
    if (!*entry->snapshot.hex)
        return true;
    /* Or a job that alternates between two versions would have no limit. */
    if (is_action(entry, "publish") || is_action(entry, "promote"))
        return false;
    if (!entry->pin || is_action(entry, "rollback"))
        return cld_record_retains(record, &entry->snapshot);
    const cld_log_entry *last = cld_record_last_move(record, entry->pin);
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
    if (entry->pin && cld_is_move(entry) && !*entry->from.hex && record->pin_count >= CLD_MAX_PINS)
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

cld_status cld_record_set_canary(cld_record *record, const char *pin, unsigned percent,
                                 const cld_author *author, cld_error *err)
{
    assert(percent <= 100);
    cld_log_entry entry = {.action = "canary",
                           .pin = pin,
                           .snapshot = cld_record_ref(record, pin),
                           .is_canary = true,
                           .percent = percent};
    const cld_canary *running = &record->canary;
    if (!*entry.snapshot.hex)
        return cld_fail(err, CLD_NOT_FOUND, "no pin named \"%.80s\"", pin);
    if (!*record->current.hex)
        return cld_fail(err, CLD_CONFLICT,
                        "there is no current snapshot for the other instances; promote one first");
    if (running->percent > 0 && strcmp(running->pin, pin) != 0)
        return cld_fail(err, CLD_CONFLICT,
                        "the canary is of @%s, at %u%%; there is one at a time, and a share of 0 "
                        "for that pin ends it",
                        running->pin, running->percent);
    if (percent == running->percent)
        return CLD_OK;
    CLD_TRY(add_entry(record, entry, author, err));
    cld_canary canary = {.percent = percent};
    snprintf(canary.pin, sizeof canary.pin, "%s", percent > 0 ? pin : "");
    record->canary = canary;
    return CLD_OK;
}

cld_status cld_record_end_canary(cld_record *record, const cld_author *author, cld_error *err)
{
    if (record->canary.percent == 0)
        return CLD_OK;
    return cld_record_set_canary(record, record->canary.pin, 0, author, err);
}

static void set_pin(cld_record *record, const char *name, const cld_digest *snapshot)
{
    size_t i = 0;
    while (i < record->pin_count && strcmp(record->pins[i].name, name) != 0)
        i++;
    cld_pin *pin =
        i < record->pin_count ? &record->pins[i] : CLD_PUSH(record->pins, record->pin_count);
    snprintf(pin->name, sizeof pin->name, "%s", name);
    pin->snapshot = *snapshot;
    if (!*snapshot->hex)
        *pin = record->pins[--record->pin_count];
}

static cld_status move_ref(cld_record *record, cld_log_entry move, const cld_author *author,
                           cld_error *err)
{
    move.from = cld_record_ref(record, move.pin);
    if (cld_digest_equal(&move.from, &move.snapshot))
        return CLD_OK;
    if (!move.pin || (!*move.snapshot.hex && strcmp(move.pin, record->canary.pin) == 0))
        CLD_TRY(cld_record_end_canary(record, author, err));
    CLD_TRY(add_entry(record, move, author, err));
    if (move.pin)
        set_pin(record, move.pin, &move.snapshot);
    else
        record->current = move.snapshot;
    return CLD_OK;
}

cld_status cld_record_move(cld_record *record, const char *pin, const cld_place *place,
                           const char *action, const cld_author *author, cld_error *err)
{
    if (pin)
        CLD_TRY(cld_check_pin_name(pin, err));
    cld_log_entry move = {
        .action = action, .pin = pin, .snapshot = place->snapshot, .restores = place->number};
    CLD_TRY(move_ref(record, move, author, err));
    if (pin)
        return CLD_OK;
    if (record->is_deleted && !is_action(&move, "rollback"))
        record->withheld_before = record->revision;
    record->is_deleted = false;
    return CLD_OK;
}

cld_status cld_record_retire(cld_record *record, const cld_author *author, cld_error *err)
{
    return move_ref(record, (cld_log_entry){.action = "retire"}, author, err);
}

cld_status cld_record_delete(cld_record *record, const cld_author *author, cld_error *err)
{
    /* One that is retired already has no ref to remove, so the entry repeats where that was. */
    const cld_log_entry *last = cld_record_last_move(record, NULL);
    if (!last)
        last = cld_log_last(&record->log);
    cld_log_entry move = {.action = "delete",
                          .from = *last->snapshot.hex ? last->snapshot : last->from};
    CLD_TRY(cld_record_end_canary(record, author, err));
    CLD_TRY(add_entry(record, move, author, err));
    record->current = (cld_digest){0};
    record->is_deleted = true;
    return CLD_OK;
}

cld_status cld_record_unpin(cld_record *record, const char *name, const cld_author *author,
                            cld_error *err)
{
    if (!*cld_record_ref(record, name).hex)
        return cld_fail(err, CLD_NOT_FOUND, "no pin named \"%.80s\"", name);
    return move_ref(record, (cld_log_entry){.action = "unpin", .pin = name}, author, err);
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
