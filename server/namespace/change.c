#include "server/namespace/change.h"

#include <stdarg.h>
#include <string.h>
#include <strings.h>

#include "loader/base/clock.h"
#include "loader/base/memory.h"
#include "loader/format/names.h"
#include "server/replica/replica.h"
#include "server/runtime/log.h"

enum {
    MAX_ATTEMPTS = 30
};

static void start_from_record(struct change *change)
{
    cld_record_clear(&change->next);
    change->next = cld_record_successor(&change->ns->record);
    const cld_change *current = cld_record_current(&change->next);
    change->previous = current ? current->snapshot : (cld_digest){0};
    change->now = time(NULL);
}

void change_begin(struct change *change)
{
    pthread_mutex_lock(&change->ns->writing);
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
    *status = change->ns->shelf.s3 ? replica_follow(change->ns, err) : CLD_OK;
    if (*status != CLD_OK)
        cld_fail_in(err, "nothing is changed");
    start_from_record(change);
    return *status == CLD_OK;
}

cld_status change_refresh(struct change *change, cld_error *err)
{
    if (change->ns->shelf.s3)
        return CLD_OK; /* Each attempt does. */
    CLD_TRY(namespace_restore(change->ns, err));
    start_from_record(change);
    return CLD_OK;
}

void change_end(struct change *change)
{
    /* A replica may have fetched some for another snapshot, and leaves them to collection. */
    cld_store_settle(change->ns->store, !change->ns->shelf.s3);
    cld_record_clear(&change->next);
    pthread_mutex_unlock(&change->ns->writing);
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

/* If-Match and If-None-Match. */
static cld_status check_conditions(const struct change *change, cld_error *err)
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
    return check_conditions(change, err);
}

cld_status change_commit(struct change *change, cld_snapshot *current, cld_error *err)
{
    struct namespace *ns = change->ns;
    if (ns->shelf.s3) {
        cld_status status = replica_commit(ns, &change->next, current, err);
        change->lost_a_race = status == CLD_STALE;
        return status;
    }
    if (cld_store_swap_record(ns->store, &change->next, err) != CLD_OK) {
        /* A failed sync may come after the swap, so the store has the last word. */
        cld_error ignored;
        if (namespace_restore(ns, &ignored) != CLD_OK ||
            ns->record.revision == change->next.revision)
            cld_store_settle(ns->store, false);
        return cld_failed(err->status);
    }
    cld_store_settle(ns->store, false);
    if (change->next.change_count == 0)
        cld_record_clear(&change->next);
    namespace_install(ns, &change->next, current ? cld_snapshot_acquire(current) : NULL);
    return CLD_OK;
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

cld_status change_advance(struct change *change, cld_snapshot *snapshot, enum event event,
                          const cld_change *restored, cld_error *err)
{
    static const char *const actions[EVENT_COUNT] = {
        [EVENT_PUBLISH] = "publish", [EVENT_ROLLBACK] = "rollback", [EVENT_RELOAD] = "reload"};
    const char *action = actions[event];
    struct namespace *ns = change->ns;
    bool moves = !cld_digest_equal(&snapshot->id, &change->previous);
    cld_blob description;
    CLD_TRY(cld_store_add_bytes(&description, ns->store, snapshot->text, err));
    if (ns->shelf.s3)
        CLD_TRY(replica_upload_snapshot(ns, snapshot, err));
    if (!moves && change->next.configured == ns->record.configured) {
        cld_store_settle(ns->store, false); /* It may have brought back a blob that was lost. */
        cld_snapshot *served = namespace_current(ns);
        if (!served || !cld_digest_equal(&served->id, &snapshot->id))
            namespace_set_current(ns, cld_snapshot_acquire(snapshot));
        cld_snapshot_release(&served);
        return CLD_OK;
    }
    if (moves)
        CLD_TRY(cld_record_advance(&change->next, &snapshot->id, action, change->actor, restored,
                                   change->now, err));
    CLD_TRY(change_commit(change, snapshot, err));
    ns->events[event]++;
    change_audit(change, action, "snapshot=%s previous=%s", snapshot->id.hex,
                 change_previous(change));
    return CLD_OK;
}

static cld_status require_history(const struct change *change, cld_error *err)
{
    return change->next.change_count ? CLD_OK : fail_no_namespace(change->ns->name, err);
}

cld_status change_roll_back(cld_digest *id, struct change *change, const char *selector,
                            cld_error *err)
{
    const cld_record *record = &change->ns->record;
    const cld_change *target;
    CLD_TRY(require_history(change, err));
    CLD_TRY(change_check_publishable(change, err));
    CLD_TRY(selector ? cld_record_select(&target, record, selector, err)
                     : cld_record_previous(&target, record, err));
    *id = target->snapshot;

    cld_snapshot *snapshot = NULL;
    CLD_TRY(namespace_acquire(&snapshot, change->ns, id->hex, true, err));
    cld_status status = change_advance(change, snapshot, EVENT_ROLLBACK, target, err);
    cld_snapshot_release(&snapshot);
    if (status == CLD_OK)
        namespace_note_import(change->ns, &(cld_list){0}, NULL);
    return status;
}

cld_status change_commit_in_place(struct change *change, cld_error *err)
{
    cld_snapshot *current =
        cld_record_current(&change->next) ? namespace_current(change->ns) : NULL;
    cld_status status = change_commit(change, current, err);
    cld_snapshot_release(&current);
    return status;
}

cld_status change_pin(cld_digest *id, struct change *change, const char *pin, const char *selector,
                      cld_error *err)
{
    const cld_change *target;
    CLD_TRY(require_history(change, err));
    CLD_TRY(check_conditions(change, err));
    if (!selector && !*change->previous.hex)
        return cld_fail(err, CLD_CONFLICT, "%s has no current snapshot; name one",
                        change->ns->name);
    CLD_TRY(
        cld_record_select(&target, &change->next, selector ? selector : change->previous.hex, err));
    *id = target->snapshot;
    CLD_TRY(cld_record_pin(&change->next, pin, id, change->now, err));
    CLD_TRY(change_commit_in_place(change, err));
    change_audit(change, "pin", "pin=%s snapshot=%s", pin, id->hex);
    return CLD_OK;
}

cld_status change_unpin(struct change *change, const char *pin, cld_error *err)
{
    CLD_TRY(require_history(change, err));
    CLD_TRY(check_conditions(change, err));
    CLD_TRY(cld_record_unpin(&change->next, pin, change->now, err));
    CLD_TRY(change_commit_in_place(change, err));
    change_audit(change, "unpin", "pin=%s", pin);
    return CLD_OK;
}

cld_status change_retire(struct change *change, cld_error *err)
{
    if (!change->next.configured)
        return CLD_OK;
    change->next.configured = false;
    cld_record_retire(&change->next, change->now);
    CLD_TRY(change_commit(change, NULL, err));
    namespace_note_import(change->ns, &(cld_list){0}, NULL);
    change_audit(change, "retire", "previous=%s", change_previous(change));
    return CLD_OK;
}
