#include "server/namespace/change.h"

#include <stdarg.h>
#include <string.h>
#include <strings.h>

#include "loader/base/clock.h"
#include "loader/base/memory.h"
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
    change->previous = change->next.current;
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

/* Takes ids with or without their quotes, and the prefixes that a URL would take. */
static bool is_listed(const char *header, const cld_digest *id)
{
    char *copy = cld_copy_text(header), *rest = copy;
    bool listed = false;
    for (const char *tag; !listed && (tag = strsep(&rest, "\", \t"));)
        listed = *id->hex && (strcmp(tag, "*") == 0 ||
                              (cld_is_id_prefix(tag) && !strncasecmp(id->hex, tag, strlen(tag))));
    free(copy);
    return listed;
}

cld_status change_check_history(const struct change *change, cld_error *err)
{
    return change->next.log.count ? CLD_OK : fail_no_namespace(change->ns->name, err);
}

cld_status change_check_conditions(const struct change *change, cld_error *err)
{
    const char *name = change->ns->name, *current = change->previous.hex;
    if (change->if_none_match && is_listed(change->if_none_match, &change->previous))
        return cld_fail(err, CLD_STALE, "%s exists already, at snapshot %s", name, current);
    if (change->if_match && !is_listed(change->if_match, &change->previous))
        return cld_fail(
            err, CLD_STALE,
            "If-Match does not match: %s is at %s%s; see its history, and try again with an id",
            name, *current ? "snapshot " : "no snapshot", current);
    return CLD_OK;
}

cld_status change_check_publishable(const struct change *change, cld_error *err)
{
    if (change->next.configured)
        return cld_fail(err, CLD_CONFLICT,
                        "%s comes from the server's configuration, and the next reload would undo "
                        "this; change its files and reload, or use another namespace",
                        change->ns->name);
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
