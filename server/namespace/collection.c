/*
 * The record drops a snapshot before its blobs go, so a crash in between leaves only garbage.
 * No publish can commit meanwhile, since it needs the same lock; one that is still uploading
 * holds a lease.
 */
#include "server/namespace/collection.h"

#include <inttypes.h>

#include "loader/base/memory.h"
#include "loader/store/collect.h"
#include "loader/store/verify.h"
#include "server/namespace/leases.h"
#include "server/replica/sweep.h"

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

/* Frees what `change->next` no longer needs, and commits it if it has fewer snapshots. */
static cld_status shrink_folder(cld_tally *freed, struct change *change, bool dry_run,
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

/* A replica reports on its bucket, and then brings its copy into line. */
static cld_status shrink(cld_tally *freed, struct change *change, bool dry_run, cld_error *err)
{
    if (!change->ns->shelf.s3)
        return shrink_folder(freed, change, dry_run, err);
    CLD_TRY(shrink_bucket(freed, change, dry_run, err));
    cld_record_clear(&change->next);
    change->next = cld_record_successor(&change->ns->record);
    return dry_run ? CLD_OK : shrink_folder(&(cld_tally){0}, change, false, err);
}

static cld_status collect_once(json_t **report, struct change *change, uint64_t retention_days,
                               bool dry_run, cld_error *err)
{
    CLD_TRY(change_refresh(change, err));
    cld_record_expire(&change->next, change->now - (time_t)retention_days * SECONDS_PER_DAY);
    json_t *expired = expired_ids(&change->ns->record, &change->next);
    cld_tally freed = {0};
    size_t changes = change->ns->record.change_count;
    cld_status status = shrink(&freed, change, dry_run, err);
    /* A failure may come after the commit. */
    if (!dry_run &&
        (freed.blobs || (json_array_size(expired) && change->ns->record.change_count < changes)))
        change_audit(change, "gc", "snapshots=%zu blobs=%zu bytes=%" PRIu64,
                     json_array_size(expired), freed.blobs, freed.bytes);
    if (status == CLD_OK)
        *report = json_pack("{s:s, s:b, s:O, s:I, s:I}", "name", change->ns->name, "dry_run",
                            dry_run, "expired", expired, "blobs", (json_int_t)freed.blobs, "bytes",
                            (json_int_t)freed.bytes);
    json_decref(expired);
    change->ns->events[EVENT_COLLECTED_BYTE] += dry_run ? 0 : freed.bytes;
    return status;
}

cld_status collect_garbage(json_t **report, struct change *change, uint64_t retention_days,
                           bool dry_run, cld_error *err)
{
    cld_status status;
    change_begin(change);
    while (change_attempt(change, &status, err))
        status = collect_once(report, change, retention_days, dry_run, err);
    change_end(change);
    return status;
}

static cld_status delete_once(struct change *change, cld_error *err)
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
    leases_clear(&ns->leases);
    cld_status status = shrink(&(cld_tally){0}, change, false, err);
    if (ns->record.change_count == 0) {
        namespace_note_import(ns, &(cld_list){0}, NULL);
        change_audit(change, "delete", "previous=%s", change_previous(change));
    }
    return status;
}

cld_status delete_whole_namespace(struct change *change, cld_error *err)
{
    cld_status status;
    change_begin(change);
    while (change_attempt(change, &status, err))
        status = delete_once(change, err);
    change_end(change);
    return status;
}

/* It is slow, so it keeps changes waiting only to confirm a loss: a collection looks like one. */
static json_t *verify_folder(struct change *change)
{
    json_t *report = cld_verify(change->ns->store);
    if (!json_is_true(json_object_get(report, "ok"))) {
        json_decref(report);
        change_begin(change);
        report = cld_verify(change->ns->store);
        change_end(change);
    }
    return report;
}

cld_status verify_namespace(json_t **report, struct change *change, cld_error *err)
{
    cld_list problems = {0};
    cld_status status = CLD_OK;
    if (change->ns->shelf.s3) {
        change_begin(change);
        while (change_attempt(change, &status, err))
            status = verify_bucket(&problems, change->ns, err);
        change_end(change);
    }
    if (status == CLD_OK) {
        *report = verify_folder(change);
        for (size_t i = 0; i < problems.count; i++)
            json_array_append_new(json_object_get(*report, "problems"),
                                  cld_json_from_text(problems.items[i]));
        if (problems.count > 0)
            json_object_set_new(*report, "ok", json_false());
        json_object_set_new(*report, "name", json_string(change->ns->name));
    }
    cld_list_clear(&problems);
    return status;
}
