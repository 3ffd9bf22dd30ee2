#include "server/namespace/refs.h"

static cld_author author_of(const struct change *change)
{
    return (cld_author){.actor = change->actor, .time = change->now};
}

/* The blobs of the current snapshot, unless that is one which the record no longer has. Sorted. */
static void list_blobs_in_use(cld_list *out, struct namespace *ns)
{
    cld_snapshot *current = namespace_current(ns);
    if (current && cld_record_retains(namespace_record(ns), &current->id))
        cld_description_blobs(out, &current->description);
    cld_snapshot_release(&current);
    cld_list_sort_unique(out);
}

/*
 * What the record retains is safe from collection, and is looked for only so that publishing the
 * same again mends a loss. Any other blob counts only in the record's own generation: a collection
 * may be deleting it from an earlier one.
 */
static cld_status put_snapshot(struct namespace *ns, const cld_snapshot *snapshot, cld_error *err)
{
    cld_blob description;
    CLD_TRY(cld_store_add_bytes(&description, ns->store, snapshot->text, err));
    const cld_record *record = namespace_record(ns);
    bool is_retained = cld_record_retains(record, &snapshot->id);
    cld_list all = {0}, safe = {0}, wanted = {0};
    cld_description_blobs(&all, &snapshot->description);
    cld_list_add(&all, snapshot->id.hex);
    cld_list_sort_unique(&all);
    if (!is_retained)
        list_blobs_in_use(&safe, ns);
    cld_list_add_all_but(&wanted, &all, &safe);
    cld_status status = ns->origin->kind->put(ns->origin, &wanted, record->generation,
                                              is_retained ? 0 : record->generation, err);
    cld_list_clear(&wanted);
    cld_list_clear(&safe);
    cld_list_clear(&all);
    return status;
}

static cld_status make_current(struct change *change, cld_snapshot *snapshot, enum event event,
                               const cld_log_entry *restored, cld_error *err)
{
    static const char *const actions[EVENT_COUNT] = {
        [EVENT_PUBLISH] = "publish", [EVENT_ROLLBACK] = "rollback", [EVENT_RELOAD] = "reload"};
    struct namespace *ns = change->ns;
    CLD_TRY(put_snapshot(ns, snapshot, err));
    if (cld_digest_equal(&snapshot->id, &change->previous) &&
        change->next.configured == namespace_record(ns)->configured) {
        cld_store_confirm_added(ns->store); /* It may have brought back a blob that was lost. */
        if (!namespace_serves_current(ns))
            namespace_set_current(ns, cld_snapshot_acquire(snapshot));
        return CLD_OK;
    }
    cld_author author = author_of(change);
    CLD_TRY(
        cld_record_advance(&change->next, &snapshot->id, actions[event], restored, &author, err));
    CLD_TRY(change_commit(change, snapshot, err));
    ns->events[event]++;
    change_audit(change, actions[event], "snapshot=%s previous=%s", snapshot->id.hex,
                 change_previous(change));
    return CLD_OK;
}

cld_status change_advance(struct change *change, cld_snapshot *snapshot, enum event event,
                          cld_error *err)
{
    return make_current(change, snapshot, event, NULL, err);
}

static cld_status require_undeleted(const struct change *change, cld_error *err)
{
    CLD_TRY(change_check_history(change, err));
    if (change->next.is_deleted)
        return cld_fail(err, CLD_NOT_FOUND,
                        "%s is deleted; a rollback brings it back, and delete --purge destroys it",
                        change->ns->name);
    return CLD_OK;
}

cld_status change_roll_back(cld_digest *id, struct change *change, const char *selector,
                            cld_error *err)
{
    const cld_record *record = namespace_record(change->ns);
    const cld_log_entry *target;
    CLD_TRY(change_check_history(change, err));
    CLD_TRY(change_check_publishable(change, err));
    if (selector) {
        CLD_TRY(cld_record_select(id, record, selector, err));
        target = cld_record_last_current(record, id);
    } else {
        CLD_TRY(cld_record_previous(&target, record, err));
        *id = target->snapshot;
    }

    cld_snapshot *snapshot = NULL;
    CLD_TRY(namespace_open(&snapshot, change->ns, id, err));
    cld_status status = make_current(change, snapshot, EVENT_ROLLBACK, target, err);
    cld_snapshot_release(&snapshot);
    if (status == CLD_OK)
        namespace_note_import(change->ns, &(cld_list){0}, NULL);
    return status;
}

static cld_digest pinned(const struct change *change, const char *pin)
{
    const cld_digest *id = cld_record_pinned(&change->next, pin);
    return id ? *id : (cld_digest){0};
}

cld_status change_pin(cld_digest *id, cld_digest *previous, struct change *change, const char *pin,
                      const char *selector, cld_error *err)
{
    CLD_TRY(require_undeleted(change, err));
    CLD_TRY(change_check_conditions(change, err));
    if (!selector && !*change->previous.hex)
        return cld_fail(err, CLD_CONFLICT, "%s has no current snapshot; name one",
                        change->ns->name);
    CLD_TRY(cld_record_select(id, &change->next, selector ? selector : change->previous.hex, err));
    *previous = pinned(change, pin);
    cld_author author = author_of(change);
    CLD_TRY(cld_record_pin(&change->next, pin, id, &author, err));
    CLD_TRY(change_commit_in_place(change, err));
    change_audit(change, "pin", "pin=%s snapshot=%s previous=%s", pin, id->hex,
                 *previous->hex ? previous->hex : "-");
    return CLD_OK;
}

cld_status change_unpin(cld_digest *previous, struct change *change, const char *pin,
                        cld_error *err)
{
    CLD_TRY(require_undeleted(change, err));
    CLD_TRY(change_check_conditions(change, err));
    *previous = pinned(change, pin);
    cld_author author = author_of(change);
    CLD_TRY(cld_record_unpin(&change->next, pin, &author, err));
    CLD_TRY(change_commit_in_place(change, err));
    change_audit(change, "unpin", "pin=%s previous=%s", pin, previous->hex);
    return CLD_OK;
}

static cld_status commit_retirement(struct change *change, const char *action, cld_error *err)
{
    CLD_TRY(change_commit(change, NULL, err));
    namespace_note_import(change->ns, &(cld_list){0}, NULL);
    change_audit(change, action, "previous=%s", change_previous(change));
    return CLD_OK;
}

cld_status change_delete(struct change *change, cld_error *err)
{
    CLD_TRY(require_undeleted(change, err));
    CLD_TRY(change_check_deletable(change, err));
    cld_author author = author_of(change);
    CLD_TRY(cld_record_delete(&change->next, &author, err));
    return commit_retirement(change, "delete", err);
}

cld_status change_retire(struct change *change, cld_error *err)
{
    if (!change->next.configured)
        return CLD_OK;
    change->next.configured = false;
    cld_author author = author_of(change);
    CLD_TRY(cld_record_retire(&change->next, &author, err));
    return commit_retirement(change, "retire", err);
}
