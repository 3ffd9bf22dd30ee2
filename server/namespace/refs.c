#include "server/namespace/refs.h"

#include "server/namespace/signatures.h"

static const char *const actions[EVENT_COUNT] = {[EVENT_PUBLISH] = "publish",
                                                 [EVENT_PROMOTE] = "promote",
                                                 [EVENT_ROLLBACK] = "rollback",
                                                 [EVENT_RELOAD] = "reload"};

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

/* A promotion that moves nothing is none, unless all have the canary's snapshot already. */
static bool is_verdict_on_canary(const struct change *change, const cld_digest *id,
                                 enum event event)
{
    const cld_record *record = &change->next;
    if (change->pin && strcmp(change->pin, record->canary.pin) != 0)
        return false;
    cld_digest on_trial = cld_record_ref(record, record->canary.pin);
    bool is_idle = cld_digest_equal(id, &change->previous) &&
                   (change->pin || !cld_digest_equal(id, &on_trial));
    return event == EVENT_ROLLBACK || (event == EVENT_PROMOTE && !is_idle);
}

static cld_status begin_move(struct change *change, const cld_snapshot *snapshot,
                             const cld_place *place, enum event event, cld_error *err)
{
    CLD_TRY(put_snapshot(change->ns, snapshot, err));
    cld_author author = change_author(change);
    if (is_verdict_on_canary(change, &snapshot->id, event))
        CLD_TRY(cld_record_end_canary(&change->next, &author, err));
    return cld_record_move(&change->next, change->pin, place, actions[event], &author, err);
}

cld_status change_begin_move(struct change *change, const cld_snapshot *snapshot, enum event event,
                             cld_error *err)
{
    return begin_move(change, snapshot, &(cld_place){.snapshot = snapshot->id}, event, err);
}

static void audit_move(const struct change *change, const cld_digest *id, enum event event)
{
    change->ns->events[event]++;
    change_audit(change, actions[event], "%s%s%ssnapshot=%s previous=%s", change->pin ? "pin=" : "",
                 change->pin ? change->pin : "", change->pin ? " " : "", id->hex,
                 change_previous(change));
}

cld_status change_commit_move(struct change *change, cld_snapshot *snapshot, enum event event,
                              cld_error *err)
{
    struct namespace *ns = change->ns;
    if (!change_has_logged(change) && change->next.configured == namespace_record(ns)->configured) {
        cld_store_confirm_added(ns->store); /* It may have brought back a blob that was lost. */
        if (!change->pin && !namespace_serves_current(ns))
            namespace_set_current(ns, cld_snapshot_acquire(snapshot));
        return CLD_OK;
    }
    /* Whoever writes the configuration rules the server, and has no way to sign beforehand. */
    if (event != EVENT_RELOAD && !cld_digest_equal(&snapshot->id, &change->previous))
        CLD_TRY(change_check_signed(change, &snapshot->id, NULL, err));
    CLD_TRY(change->pin ? change_commit_in_place(change, err)
                        : change_commit(change, snapshot, err));
    audit_move(change, &snapshot->id, event);
    return CLD_OK;
}

/* What the canary gives in place of the current snapshot; empty if it makes no difference. */
static cld_digest snapshot_on_trial(const cld_record *record)
{
    cld_digest id = cld_record_ref(record, record->canary.pin);
    return cld_digest_equal(&id, &record->current) ? (cld_digest){0} : id;
}

static cld_status find_way_back(cld_place *out, const struct change *change, const char *selector,
                                cld_error *err)
{
    const cld_record *record = &change->next;
    cld_digest id = record->current;
    if (!selector && (change->pin || !*snapshot_on_trial(record).hex))
        return cld_record_previous(out, record, change->pin, err);
    if (change->pin && !*change->previous.hex && !cld_record_last_move(record, change->pin))
        return cld_fail(err, CLD_NOT_FOUND, "no pin named \"%.80s\"", change->pin);
    if (selector)
        CLD_TRY(cld_record_select(&id, record, selector, err));
    *out = cld_record_place(record, change->pin, &id);
    return CLD_OK;
}

/*
 * An id as the condition names what the rollback leaves. Were it the current snapshot's, a second
 * rollback with the same condition would pass too, and take the whole fleet back.
 */
static cld_status check_ending_canary(const struct change *change, const cld_digest *on_trial,
                                      cld_error *err)
{
    struct change of_pin = *change;
    of_pin.pin = change->next.canary.pin;
    of_pin.previous = *on_trial;
    if (change_check_conditions(&of_pin, err) == CLD_OK)
        return CLD_OK;
    return cld_fail_in(err, "this rollback would end the canary");
}

static cld_status check_rollback(const struct change *change, const char *selector,
                                 const cld_digest *on_trial, cld_error *err)
{
    CLD_TRY(change->pin ? change_check_undeleted(change, err) : change_check_history(change, err));
    /* The configuration owns the current ref, but neither the pins nor the canary. */
    if (change->pin)
        return change_check_conditions(change, err);
    return !selector && *on_trial->hex ? check_ending_canary(change, on_trial, err)
                                       : change_check_publishable(change, err);
}

cld_status change_roll_back(cld_digest *id, cld_digest *left, struct change *change,
                            const char *selector, cld_error *err)
{
    cld_digest on_trial = change->pin ? (cld_digest){0} : snapshot_on_trial(&change->next);
    CLD_TRY(check_rollback(change, selector, &on_trial, err));
    cld_place place;
    CLD_TRY(find_way_back(&place, change, selector, err));
    *id = place.snapshot;
    *left = cld_digest_equal(id, &change->previous) ? on_trial : change->previous;

    cld_snapshot *snapshot = NULL;
    CLD_TRY(namespace_open(&snapshot, change->ns, id, err));
    cld_status status = begin_move(change, snapshot, &place, EVENT_ROLLBACK, err);
    if (status == CLD_OK)
        status = change_commit_move(change, snapshot, EVENT_ROLLBACK, err);
    cld_snapshot_release(&snapshot);
    if (status == CLD_OK && !change->pin && !change->next.configured)
        namespace_note_import(change->ns, &(cld_list){0}, NULL);
    return status;
}

cld_status change_pin(cld_digest *id, cld_digest *previous, struct change *change, const char *pin,
                      const char *selector, cld_error *err)
{
    CLD_TRY(change_check_undeleted(change, err));
    CLD_TRY(change_check_conditions(change, err));
    if (!selector && !*change->previous.hex)
        return cld_fail(err, CLD_CONFLICT, "%s has no current snapshot; name one",
                        change->ns->name);
    CLD_TRY(cld_record_select(id, &change->next, selector ? selector : change->previous.hex, err));
    *previous = cld_record_ref(&change->next, pin);
    cld_author author = change_author(change);
    CLD_TRY(
        cld_record_move(&change->next, pin, &(cld_place){.snapshot = *id}, "pin", &author, err));
    if (!change_has_logged(change))
        return CLD_OK;
    CLD_TRY(change_check_signed(change, id, NULL, err));
    CLD_TRY(change_commit_in_place(change, err));
    change_audit(change, "pin", "pin=%s snapshot=%s previous=%s", pin, id->hex,
                 *previous->hex ? previous->hex : "-");
    return CLD_OK;
}

cld_status change_unpin(cld_digest *previous, struct change *change, const char *pin,
                        cld_error *err)
{
    CLD_TRY(change_check_undeleted(change, err));
    CLD_TRY(change_check_conditions(change, err));
    *previous = cld_record_ref(&change->next, pin);
    cld_author author = change_author(change);
    CLD_TRY(cld_record_unpin(&change->next, pin, &author, err));
    CLD_TRY(change_commit_in_place(change, err));
    change_audit(change, "unpin", "pin=%s previous=%s", pin, previous->hex);
    return CLD_OK;
}

static cld_status check_fit_for_trial(struct change *change, const cld_digest *id, cld_error *err)
{
    cld_snapshot *snapshot = NULL;
    CLD_TRY(change_check_signed(change, id, NULL, err));
    CLD_TRY(namespace_open(&snapshot, change->ns, id, err));
    cld_snapshot_release(&snapshot);
    return CLD_OK;
}

cld_status change_canary(struct change *change, const char *pin, unsigned percent, cld_error *err)
{
    CLD_TRY(change_check_undeleted(change, err));
    CLD_TRY(change_check_conditions(change, err));
    cld_author author = change_author(change);
    CLD_TRY(cld_record_set_canary(&change->next, pin, percent, &author, err));
    if (!change_has_logged(change))
        return CLD_OK;
    cld_digest id = cld_record_ref(&change->next, pin);
    if (percent > change->previous_canary.percent)
        CLD_TRY(check_fit_for_trial(change, &id, err));
    CLD_TRY(change_commit_in_place(change, err));
    change_audit(change, "canary", "pin=%s snapshot=%s percent=%u", pin, id.hex, percent);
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
    CLD_TRY(change_check_undeleted(change, err));
    CLD_TRY(change_check_deletable(change, err));
    cld_author author = change_author(change);
    CLD_TRY(cld_record_delete(&change->next, &author, err));
    return commit_retirement(change, "delete", err);
}

cld_status change_retire(struct change *change, cld_error *err)
{
    if (!change->next.configured)
        return CLD_OK;
    change->next.configured = false;
    cld_author author = change_author(change);
    CLD_TRY(cld_record_retire(&change->next, &author, err));
    return commit_retirement(change, "retire", err);
}
