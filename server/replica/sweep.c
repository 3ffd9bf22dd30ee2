#include "server/replica/sweep.h"

#include "loader/base/memory.h"
#include "loader/base/parallel.h"
#include "server/namespace/leases.h"

struct inventory {
    const struct shelf *shelf;
    struct shelved *items;
    size_t count;
};

static cld_status find_live(cld_list *out, struct namespace *ns, const cld_record *record,
                            cld_error *err)
{
    cld_list ids = {0};
    cld_record_snapshots(&ids, record);
    cld_status status = fetch_blobs(&ns->shelf, &ids, err);
    cld_list_clear(&ids);
    return status == CLD_OK ? cld_collect_live(out, ns->store, record, err) : status;
}

/*
 * A young blob that no snapshot has had may be one that a publish through any replica is about to
 * name. Sparing it only saves that publish an upload: the generations are what keeps it whole.
 */
static void keep_only_garbage(struct inventory *inventory, const struct change *change,
                              const cld_list *live, const cld_list *was_live)
{
    size_t kept = 0;
    for (size_t i = 0; i < inventory->count; i++) {
        const struct shelved *item = &inventory->items[i];
        const cld_digest *digest = &item->blob.digest;
        bool has_successor =
            i + 1 < inventory->count && cld_digest_equal(digest, &item[1].blob.digest);
        bool is_awaited = change->now - item->modified < LEASE_SECONDS &&
                          !cld_sorted_list_contains(was_live, digest->hex);
        if (item->generation < change->next.revision &&
            (has_successor || !(is_awaited || cld_sorted_list_contains(live, digest->hex))))
            inventory->items[kept++] = *item;
    }
    inventory->count = kept;
}

static cld_status find_garbage(struct inventory *out, struct change *change, cld_error *err)
{
    struct namespace *ns = change->ns;
    cld_list live = {0}, was_live = {0};
    cld_error ignored; /* What has expired, and cannot be read, goes when it is old. */
    if (change->next.change_count < ns->record.change_count)
        find_live(&was_live, ns, &ns->record, &ignored);
    cld_list_sort_unique(&was_live);
    cld_status status = find_live(&live, ns, &change->next, err);
    if (status == CLD_OK)
        status = shelf_list(&out->items, &out->count, &ns->shelf, err);
    if (status == CLD_OK)
        keep_only_garbage(out, change, &live, &was_live);
    cld_list_clear(&was_live);
    cld_list_clear(&live);
    return status;
}

static cld_status remove_one_of(void *context, size_t index, cld_error *err)
{
    const struct inventory *garbage = context;
    return shelf_remove(garbage->shelf, &garbage->items[index], err);
}

static cld_status commit_and_remove(struct inventory *garbage, struct change *change,
                                    cld_error *err)
{
    if (garbage->count > 0)
        change->next.generation = change->next.revision;
    if (garbage->count > 0 || change->next.change_count < change->ns->record.change_count)
        CLD_TRY(change_commit_in_place(change, err));
    if (cld_parallel(garbage->count, SHELF_TRANSFERS, remove_one_of, garbage, err) != CLD_OK)
        return cld_fail_in(err, "the record is changed, but blobs are left for a later collection");
    return CLD_OK;
}

cld_status shrink_bucket(cld_tally *freed, struct change *change, bool dry_run, cld_error *err)
{
    struct inventory garbage = {.shelf = &change->ns->shelf};
    cld_status status = find_garbage(&garbage, change, err);
    if (status == CLD_OK && !dry_run)
        status = commit_and_remove(&garbage, change, err);
    for (size_t i = 0; status == CLD_OK && i < garbage.count; i++) {
        freed->blobs++;
        freed->bytes += garbage.items[i].blob.size;
    }
    free(garbage.items);
    return status;
}

static cld_status verify_blobs(cld_list *problems, struct namespace *ns, const cld_list *digests,
                               const cld_list *shelved, cld_error *err)
{
    for (size_t i = 0; i < digests->count; i++) {
        cld_digest digest;
        cld_digest_parse(&digest, digests->items[i]);
        if (!cld_sorted_list_contains(shelved, digest.hex))
            cld_list_adopt(problems, cld_format("blob %s: missing from the bucket", digest.hex));
        else if (cld_store_check(ns->store, &digest, err) == CLD_OK)
            continue;
        else if (shelf_download(&ns->shelf, &digest, err) == CLD_UNAVAILABLE)
            return CLD_UNAVAILABLE;
        else if (!cld_store_is_known_sound(ns->store, &digest))
            cld_list_add(problems, err->message);
    }
    return CLD_OK;
}

cld_status verify_bucket(cld_list *problems, struct namespace *ns, cld_error *err)
{
    struct inventory all = {0};
    cld_list shelved = {0}, ids = {0}, live = {0};
    cld_status status = shelf_list(&all.items, &all.count, &ns->shelf, err);
    for (size_t i = 0; i < all.count; i++)
        cld_list_add(&shelved, all.items[i].blob.digest.hex);
    cld_record_snapshots(&ids, &ns->record);
    if (status == CLD_OK)
        status = verify_blobs(problems, ns, &ids, &shelved, err);
    /* A description that stays unreadable is a problem for the copy's own verification. */
    cld_collect_live(&live, ns->store, &ns->record, &(cld_error){0});
    if (status == CLD_OK)
        status = verify_blobs(problems, ns, &live, &shelved, err);
    cld_list_sort_unique(problems);
    cld_list_clear(&live);
    cld_list_clear(&ids);
    cld_list_clear(&shelved);
    free(all.items);
    return status;
}
