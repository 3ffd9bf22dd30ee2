/*
 * The record drops a snapshot before its blobs go, so a crash in between leaves only garbage.
 * No publish can commit meanwhile, since it needs the same lock; one that is still uploading
 * holds a lease.
 */
#include "server/core/collection.h"

#include <inttypes.h>

#include "loader/base/memory.h"
#include "loader/model/collect.h"
#include "server/core/leases.h"

enum {
    SECONDS_PER_DAY = 86400
};

static json_t *expired_ids(const cld_record *before, const cld_record *after)
{
    cld_list were = {0}, are = {0};
    cld_record_snapshots(&were, before);
    cld_record_snapshots(&are, after);
    json_t *expired = json_array();
    for (size_t i = 0; i < were.count; i++)
        if (!cld_sorted_list_contains(&are, were.items[i]))
            json_array_append_new(expired, json_string(were.items[i]));
    cld_list_clear(&were);
    cld_list_clear(&are);
    return expired;
}

static cld_status commit_and_sweep(cld_tally *freed, struct change *change, const cld_list *live,
                                   cld_error *err)
{
    struct namespace *ns = change->ns;
    cld_status status = CLD_OK;
    if (change->next.change_count < ns->record.change_count)
        status = change_commit_in_place(change, err);
    if (status == CLD_NO_SPACE) {
        /* On a full disk the order must be the other one. What goes first has expired anyway. */
        CLD_TRY(cld_collect_sweep(freed, ns->store, live, false, err));
        status = change_commit_in_place(change, err);
    }
    if (status == CLD_OK)
        status = cld_collect_sweep(freed, ns->store, live, false, err);
    cld_store_tidy(ns->store);
    return status;
}

/* Frees what `change->next` no longer needs. */
static cld_status shrink_to_next(cld_tally *freed, struct change *change, bool dry_run,
                                 cld_error *err)
{
    struct namespace *ns = change->ns;
    cld_list live = {0};
    leases_blobs(&live, &ns->leases, change->now);
    cld_status status = cld_collect_live(&live, ns->store, &change->next, err);
    if (status == CLD_OK)
        status = dry_run ? cld_collect_sweep(freed, ns->store, &live, true, err)
                         : commit_and_sweep(freed, change, &live, err);
    cld_list_clear(&live);
    return status;
}

cld_status collect_garbage(json_t **report, struct change *change, uint64_t retention_days,
                           bool dry_run, cld_error *err)
{
    CLD_TRY(change_refresh(change, err));
    cld_record_expire(&change->next, change->now - (time_t)retention_days * SECONDS_PER_DAY);
    json_t *expired = expired_ids(&change->ns->record, &change->next);
    cld_tally freed = {0};
    cld_status status = shrink_to_next(&freed, change, dry_run, err);
    if (status == CLD_OK && !dry_run && (freed.blobs || json_array_size(expired)))
        change_audit(change, "gc", "snapshots=%zu blobs=%zu bytes=%" PRIu64,
                     json_array_size(expired), freed.blobs, freed.bytes);
    if (status == CLD_OK)
        *report = json_pack("{s:s, s:b, s:O, s:I, s:I}", "name", change->ns->name, "dry_run",
                            dry_run, "expired", expired, "blobs", (json_int_t)freed.blobs, "bytes",
                            (json_int_t)freed.bytes);
    json_decref(expired);
    return status;
}

cld_status delete_whole_namespace(struct change *change, cld_error *err)
{
    struct namespace *ns = change->ns;
    if (change->next.change_count == 0)
        return fail_no_namespace(ns->name, err);
    CLD_TRY(change_check_publishable(change, err));
    if (change->next.pin_count > 0)
        return cld_fail(err, CLD_CONFLICT, "%s has pins, such as %s; unpin them first", ns->name,
                        change->next.pins[0].name);

    cld_record_retire(&change->next, change->now);
    cld_record_expire(&change->next, (time_t)INT64_MAX);
    CLD_TRY(change_commit(change, NULL, err));
    namespace_note_import(ns, &(cld_list){0}, NULL);
    change_audit(change, "delete", "previous=%s",
                 *change->previous.hex ? change->previous.hex : "-");
    leases_clear(&ns->leases);
    cld_tally freed = {0};
    return shrink_to_next(&freed, change, false, err);
}
