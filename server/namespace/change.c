#include "server/namespace/change.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>
#include <strings.h>

#include "loader/base/clock.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/names.h"
#include "server/namespace/sync.h"
#include "server/runtime/log.h"

enum {
    MAX_ATTEMPTS = 30
};

/* Whatever a server commits states its retention, so that no later setting has a say in it. */
static void state_retention(cld_record *next, uint64_t setting)
{
    next->retention_days = next->log.count == 0 ? setting : cld_record_retention(next, setting);
    next->has_retention = true;
}

static void start_from_record(struct change *change)
{
    cld_record_clear(&change->next);
    change->next = cld_record_successor(namespace_record(change->ns));
    if (change->ns->retention_setting)
        state_retention(&change->next, *change->ns->retention_setting);
    change->base = namespace_version(change->ns);
    change->previous = cld_record_ref(&change->next, change->pin);
    change->previous_canary = change->next.canary;
    change->is_first = change->next.log.count == 0;
    change->now = time(NULL);
}

void change_begin(struct change *change)
{
    lock_take(&change->ns->writing);
    start_from_record(change);
}

bool change_attempt(struct change *change, cld_status *status, cld_error *err)
{
    if (change->attempts > 0 && !change->lost_a_race)
        return false;
    if (change->attempts == MAX_ATTEMPTS) {
        *status = cld_fail(err, CLD_CONFLICT,
                           "other replicas changed %s first, %d times running; try again",
                           change->ns->name, MAX_ATTEMPTS);
        return false;
    }
    if (change->lost_a_race)
        cld_back_off(change->attempts);
    change->attempts++;
    change->lost_a_race = false;
    *status = sync_refresh(change->ns, err);
    if (*status != CLD_OK)
        cld_fail_in(err, "nothing is changed");
    start_from_record(change);
    return *status == CLD_OK;
}

void change_end(struct change *change)
{
    /* A replica may need one for another snapshot by now, and leaves them to collection. */
    if (change->ns->origin->kind->is_shared)
        cld_store_confirm_added(change->ns->store);
    else
        cld_store_remove_added(change->ns->store);
    cld_record_clear(&change->next);
    lock_release(&change->ns->writing);
}

/* A revision is shorter than any prefix of an id. */
static bool read_revision(uint64_t *out, const char *tag)
{
    return !cld_is_id_prefix(tag) && cld_parse_number(out, tag, UINT64_MAX);
}

/* Uploads may have given a record to a namespace that does not exist yet. */
static uint64_t revision_before(const struct change *change)
{
    return change->is_first ? 0 : change->next.revision - 1;
}

static bool is_meant(const char *tag, const struct change *change)
{
    const char *id = change->previous.hex;
    uint64_t revision;
    if (read_revision(&revision, tag))
        return revision == revision_before(change);
    return *id && (strcmp(tag, "*") == 0 ||
                   (cld_is_id_prefix(tag) && strncasecmp(id, tag, strlen(tag)) == 0));
}

/* Takes tags with or without their quotes, and the prefixes that a URL would take. */
static bool is_listed(const char *header, const struct change *change)
{
    cld_list tags = {0};
    cld_list_add_split(&tags, header, "\", \t");
    bool listed = false;
    for (size_t i = 0; i < tags.count; i++)
        listed |= is_meant(tags.items[i], change);
    cld_list_clear(&tags);
    return listed;
}

cld_status change_check_history(const struct change *change, cld_error *err)
{
    return change->next.log.count ? CLD_OK : fail_no_namespace(change->ns->name, err);
}

cld_status change_check_undeleted(const struct change *change, cld_error *err)
{
    CLD_TRY(change_check_history(change, err));
    if (change->next.is_deleted)
        return cld_fail(err, CLD_NOT_FOUND,
                        "%s is deleted; a rollback or a publish without a pin brings it back, and "
                        "delete --purge destroys it",
                        change->ns->name);
    return CLD_OK;
}

static cld_status fail_stale(const struct change *change, const char *ref, cld_error *err)
{
    const char *tag = change->if_match + strspn(change->if_match, "\" \t");
    size_t length = strcspn(tag, "\", \t");
    if (length < CLD_MIN_ID_PREFIX_LENGTH && strspn(tag, "0123456789*") < length)
        return cld_fail(err, CLD_STALE,
                        "If-Match takes a revision, or %d or more digits of an id; %s is at %s",
                        CLD_MIN_ID_PREFIX_LENGTH, ref,
                        *change->previous.hex ? change->previous.hex : "no snapshot");
    const cld_log_entry *last = cld_log_last(&change->next.log);
    if (!last)
        return cld_fail(err, CLD_STALE, "If-Match does not match: %s is at no snapshot", ref);
    return cld_fail(err, CLD_STALE,
                    "If-Match does not match: %s is at %s%s, in revision %" PRIu64
                    "; the last entry of the log is %s by %s at %s; see its history, and try again",
                    ref, *change->previous.hex ? "snapshot " : "no snapshot", change->previous.hex,
                    revision_before(change), last->action, last->actor,
                    timestamp_of(last->time).text);
}

cld_status change_check_conditions(const struct change *change, cld_error *err)
{
    char ref[2 * CLD_MAX_LABEL_LENGTH + 2];
    snprintf(ref, sizeof ref, "%s%s%s", change->ns->name, change->pin ? "@" : "",
             change->pin ? change->pin : "");
    if (change->if_none_match && is_listed(change->if_none_match, change))
        return cld_fail(err, CLD_STALE, "%s exists already, at snapshot %s", ref,
                        change->previous.hex);
    if (change->if_match && !is_listed(change->if_match, change))
        return fail_stale(change, ref, err);
    return CLD_OK;
}

cld_status change_check_publishable(const struct change *change, cld_error *err)
{
    if (change->next.configured)
        return cld_fail(err, CLD_CONFLICT,
                        "%s comes from the server's configuration, and the next reload would undo "
                        "this; change its files and reload, or use another namespace",
                        change->ns->name);
    if (change->pin && change->next.is_deleted)
        return change_check_undeleted(change, err);
    return change_check_conditions(change, err);
}

cld_status change_check_deletable(const struct change *change, cld_error *err)
{
    CLD_TRY(change_check_history(change, err));
    CLD_TRY(change_check_publishable(change, err));
    if (change->next.pin_count > 0)
        return cld_fail(err, CLD_CONFLICT, "%s has pins, such as %s; unpin them first",
                        change->ns->name, change->next.pins[0].name);
    return CLD_OK;
}

cld_status change_check_served(const struct change *change, const cld_digest *id, cld_error *err)
{
    CLD_TRY(change_check_history(change, err));
    CLD_TRY(change_check_conditions(change, err));
    const cld_record *record = &change->next;
    if (record->is_deleted || !cld_record_retains(record, id) || cld_record_withholds(record, id))
        return cld_fail(err, CLD_NOT_FOUND, "%s has no snapshot %s; see its history",
                        change->ns->name, id->hex);
    return CLD_OK;
}

cld_author change_author(const struct change *change)
{
    return (cld_author){change->actor, change->now, change->message};
}

cld_status change_attach(struct change *change, const cld_digest *id,
                         const cld_attachment *attachment, cld_error *err)
{
    /* The message is for the move that this may come with. */
    cld_author author = {.actor = change->actor, .time = change->now};
    CLD_TRY(cld_record_attach(&change->next, id, attachment, &author, err));
    uint64_t generation = namespace_record(change->ns)->generation;
    return origin_put_one(change->ns->origin, &attachment->blob.digest, generation, generation,
                          err);
}

bool change_has_logged(const struct change *change)
{
    return cld_log_last_number(&change->next.log) == change->next.revision;
}

/* The folder can fail after the swap, as it syncs, so what it holds has the last word. */
static bool may_have_committed(const struct change *change)
{
    cld_error ignored;
    return sync_refresh(change->ns, &ignored) != CLD_OK ||
           namespace_record(change->ns)->revision == change->next.revision;
}

cld_status change_commit(struct change *change, cld_snapshot *current, cld_error *err)
{
    if (change->confirm)
        CLD_TRY(change->confirm(change->confirm_context, err));
    cld_status status = sync_commit(change->ns, &change->base, &change->next, current, err);
    change->lost_a_race = status == CLD_STALE;
    if (status == CLD_OK || change->ns->origin->kind->is_shared || may_have_committed(change))
        cld_store_confirm_added(change->ns->store);
    return status;
}

cld_status change_commit_in_place(struct change *change, cld_error *err)
{
    cld_snapshot *current = *change->next.current.hex ? namespace_current(change->ns) : NULL;
    cld_status status = change_commit(change, current, err);
    cld_snapshot_release(&current);
    return status;
}

void change_audit(const struct change *change, const char *action, const char *format, ...)
{
    char details[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(details, sizeof details, format, arguments);
    va_end(arguments);
    log_line("audit", "action=%s namespace=%s actor=%s client=%s %s", action, change->ns->name,
             change->actor, change->client ? change->client : "-", details);
}

const char *change_previous(const struct change *change)
{
    return *change->previous.hex ? change->previous.hex : "-";
}
