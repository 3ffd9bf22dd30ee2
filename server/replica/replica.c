#include "server/replica/replica.h"

#include <string.h>

#include "loader/base/clock.h"
#include "loader/base/memory.h"
#include "loader/base/parallel.h"
#include "server/replica/records.h"
#include "server/runtime/log.h"

/* While the record in the bucket is unreadable or lost. It matches none that may come back. */
static const s3_etag no_version = {"none"};

static s3_etag etag_of(struct namespace *ns)
{
    pthread_mutex_lock(&ns->lock);
    s3_etag etag = ns->etag;
    pthread_mutex_unlock(&ns->lock);
    return etag;
}

bool replica_is_at(struct namespace *ns, const s3_etag *etag)
{
    return strcmp(etag_of(ns).text, etag->text) == 0;
}

static void report(struct namespace *ns, const cld_error *err)
{
    if (namespace_note_import(ns, NULL, err->message))
        log_line("error", "%s: %s", ns->name, err->message);
}

/* The bucket has the record already, so a full disk costs only a start during an outage. */
static void keep_copy(struct namespace *ns, const cld_record *record)
{
    cld_error err;
    if (cld_store_copy_record(ns->store, record, &err) != CLD_OK)
        log_line("error", "%s: the data folder's copy is behind: %s", ns->name, err.message);
}

/* After the record is installed: whoever sees the version counts on finding what it holds. */
static void set_version(struct namespace *ns, const s3_etag *etag, bool must_fetch_anew)
{
    pthread_mutex_lock(&ns->lock);
    ns->etag = *etag;
    ns->held_until = must_fetch_anew ? 0 : ns->held_until;
    pthread_mutex_unlock(&ns->lock);
}

/* Replaces `*current` with the snapshot that the record makes current, or with NULL. */
static cld_status open_current(cld_snapshot **current, struct namespace *ns,
                               const cld_record *record, cld_error *err)
{
    const cld_change *change = cld_record_current(record);
    if (change && *current && cld_digest_equal(&(*current)->id, &change->snapshot))
        return CLD_OK;
    cld_snapshot *opened = NULL;
    if (change) {
        CLD_TRY(fetch_snapshot(&ns->shelf, &change->snapshot, err));
        CLD_TRY(cld_snapshot_load(&opened, ns->store, &change->snapshot, err));
    }
    if (change && *current)
        log_line("info", "%s follows the bucket to snapshot %.12s", ns->name, opened->id.hex);
    namespace_note_import(ns, &(cld_list){0}, NULL);
    cld_snapshot_release(current);
    *current = opened;
    return CLD_OK;
}

/*
 * A snapshot that is damaged, or has no room here, does not hold the record back, or nobody could
 * roll it back. The previous one is served until replica_complete succeeds.
 */
static cld_status take_up(struct namespace *ns, cld_record *record, const s3_etag *etag,
                          cld_error *err)
{
    cld_snapshot *current = namespace_current(ns);
    cld_status status = open_current(&current, ns, record, err);
    if (status == CLD_UNAVAILABLE) {
        cld_snapshot_release(&current);
        return status;
    }
    if (status != CLD_OK)
        report(ns, err);
    else
        namespace_note_import(ns, NULL, NULL);
    bool was_restored = record->revision <= ns->record.revision;
    cld_store_settle(ns->store, false);
    keep_copy(ns, record);
    namespace_install(ns, record, current);
    set_version(ns, etag, was_restored || status != CLD_OK);
    return CLD_OK;
}

cld_status replica_follow(struct namespace *ns, cld_error *err)
{
    cld_record record;
    s3_etag etag = etag_of(ns);
    cld_status status = bucket_load_record(&record, &etag, ns->shelf.s3, ns->name, err);
    /* No replica ever removes a record, not even that of a deleted namespace. */
    if (status == CLD_OK && !*etag.text && ns->record.change_count > 0)
        status = cld_fail(err, CLD_CORRUPT,
                          "the bucket has lost this namespace's record; restore it, or restart "
                          "each replica on an empty data folder");
    if (status == CLD_CORRUPT) {
        report(ns, err);
        set_version(ns, &no_version, true);
    }
    if (status == CLD_OK && !replica_is_at(ns, &etag))
        status = take_up(ns, &record, &etag, err);
    cld_record_clear(&record);
    return status;
}

/* Most looks find no news, and so need not wait for a publish that is under way here. */
static cld_status look_now(struct namespace *ns, cld_error *err)
{
    cld_record record;
    s3_etag etag = etag_of(ns);
    CLD_TRY(s3_require_up(ns->shelf.s3, err));
    cld_status status = bucket_load_record(&record, &etag, ns->shelf.s3, ns->name, err);
    cld_record_clear(&record);
    if (status == CLD_UNAVAILABLE || (status == CLD_OK && *etag.text && replica_is_at(ns, &etag)))
        return status;
    pthread_mutex_lock(&ns->writing);
    status = replica_follow(ns, err);
    pthread_mutex_unlock(&ns->writing);
    return status;
}

cld_status replica_look(struct namespace *ns, uint64_t since, cld_error *err)
{
    pthread_mutex_lock(&ns->looking);
    uint64_t now = cld_nanoseconds();
    cld_status status = CLD_OK;
    if (ns->looked_at <= since && (status = look_now(ns, err)) == CLD_OK)
        ns->looked_at = now;
    pthread_mutex_unlock(&ns->looking);
    return status;
}

struct shipment {
    struct namespace *ns;
    cld_list digests;
    uint64_t oldest_usable;
};

static cld_status upload_one_of(void *context, size_t index, cld_error *err)
{
    const struct shipment *shipment = context;
    cld_digest digest;
    cld_digest_parse(&digest, shipment->digests.items[index]);
    return shelf_upload(&shipment->ns->shelf, &digest, shipment->ns->record.generation,
                        shipment->oldest_usable, err);
}

/*
 * What the record retains is safe from collection, and is looked for only so that publishing the
 * same again mends a loss. Any other blob counts only in the record's own generation: a collection
 * may be deleting it from an earlier one.
 */
cld_status replica_upload_snapshot(struct namespace *ns, const cld_snapshot *snapshot,
                                   cld_error *err)
{
    bool is_retained = cld_record_retains(&ns->record, &snapshot->id);
    cld_list all = {0}, safe = {0};
    cld_description_blobs(&all, &snapshot->description);
    cld_list_add(&all, snapshot->id.hex);
    cld_list_sort_unique(&all);
    cld_snapshot *current = namespace_current(ns);
    if (!is_retained && current && cld_record_retains(&ns->record, &current->id))
        cld_description_blobs(&safe, &current->description);
    cld_snapshot_release(&current);
    cld_list_sort_unique(&safe);

    struct shipment shipment = {ns, {0}, is_retained ? 0 : ns->record.generation};
    for (size_t i = 0; i < all.count; i++)
        if (!cld_sorted_list_contains(&safe, all.items[i]))
            cld_list_add(&shipment.digests, all.items[i]);
    cld_status status =
        cld_parallel(shipment.digests.count, SHELF_TRANSFERS, upload_one_of, &shipment, err);
    cld_list_clear(&shipment.digests);
    cld_list_clear(&safe);
    cld_list_clear(&all);
    return status;
}

cld_status replica_commit(struct namespace *ns, cld_record *next, cld_snapshot *current,
                          cld_error *err)
{
    s3_etag etag = etag_of(ns);
    CLD_TRY(bucket_swap_record(&etag, ns->shelf.s3, ns->name, next, err));
    keep_copy(ns, next);
    namespace_install(ns, next, current ? cld_snapshot_acquire(current) : NULL);
    set_version(ns, &etag, false);
    return CLD_OK;
}

bool replica_is_whole(struct namespace *ns)
{
    if (!ns->shelf.s3)
        return true;
    pthread_mutex_lock(&ns->lock);
    bool is_whole = ns->held_until >= cld_record_last_number(&ns->record);
    pthread_mutex_unlock(&ns->lock);
    return is_whole;
}

/* With the lock held. */
static void list_wanted(cld_list *out, const struct namespace *ns)
{
    const cld_record *record = &ns->record;
    for (size_t i = 0; ns->held_until == 0 && i < record->pin_count; i++)
        cld_list_add(out, record->pins[i].snapshot.hex);
    for (size_t i = record->change_count; i-- > 0 && record->history[i].number > ns->held_until;)
        cld_list_add(out, record->history[i].snapshot.hex);
}

static bool still_retains(struct namespace *ns, const cld_digest *id)
{
    pthread_mutex_lock(&ns->lock);
    bool retains = cld_record_retains(&ns->record, id);
    pthread_mutex_unlock(&ns->lock);
    return retains;
}

/* One that is damaged does not keep the others away. */
static cld_status fetch_each(struct namespace *ns, const cld_list *ids, cld_error *err)
{
    cld_status status = CLD_OK;
    for (size_t i = 0; i < ids->count && status != CLD_UNAVAILABLE; i++) {
        cld_digest id;
        cld_error failure;
        cld_digest_parse(&id, ids->items[i]);
        if (fetch_snapshot(&ns->shelf, &id, &failure) == CLD_OK)
            continue;
        /* Another replica may just have collected it. */
        cld_error ignored;
        replica_look(ns, cld_nanoseconds(), &ignored);
        if (still_retains(ns, &id)) {
            *err = failure;
            status = failure.status;
        }
    }
    return status;
}

static cld_status reopen_current(struct namespace *ns, cld_error *err)
{
    pthread_mutex_lock(&ns->writing);
    cld_snapshot *current = namespace_current(ns);
    cld_status status = open_current(&current, ns, &ns->record, err);
    namespace_set_current(ns, current);
    pthread_mutex_unlock(&ns->writing);
    return status;
}

cld_status replica_complete(struct namespace *ns, cld_error *err)
{
    cld_list ids = {0};
    pthread_mutex_lock(&ns->lock);
    uint64_t from = ns->held_until, until = cld_record_last_number(&ns->record);
    list_wanted(&ids, ns);
    pthread_mutex_unlock(&ns->lock);

    cld_status fetched = fetch_each(ns, &ids, err);
    cld_list_clear(&ids);
    CLD_TRY(reopen_current(ns, err));
    CLD_TRY(fetched);
    pthread_mutex_lock(&ns->lock);
    if (ns->held_until == from && until <= cld_record_last_number(&ns->record))
        ns->held_until = until;
    pthread_mutex_unlock(&ns->lock);
    return CLD_OK;
}
