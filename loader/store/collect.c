#include "loader/store/collect.h"

#include "loader/base/memory.h"

cld_status cld_collect_live(cld_list *live, cld_store *store, const cld_record *record,
                            cld_error *err)
{
    cld_list ids = {0};
    cld_record_snapshots(&ids, record);
    cld_status status = CLD_OK;
    for (size_t i = 0, distinct = 0; status == CLD_OK && i < ids.count; i++) {
        cld_digest id;
        cld_digest_parse(&id, ids.items[i]);
        cld_description description = {0};
        status = cld_description_load(&description, store, &id, err);
        cld_list_add(live, id.hex);
        cld_description_blobs(live, &description);
        cld_description_clear(&description);

        /* Successive snapshots share nearly all their jars. */
        if (live->count > 2 * distinct) {
            cld_list_sort_unique(live);
            distinct = live->count;
        }
    }
    cld_list_sort_unique(live);
    cld_list_clear(&ids);
    return status;
}

cld_status cld_collect_sweep(cld_tally *out, cld_store *store, const cld_list *live, bool dry_run,
                             cld_error *err)
{
    cld_blob *blobs = NULL;
    size_t count = 0;
    cld_status status = cld_store_list(&blobs, &count, store, err);
    for (size_t i = 0; status == CLD_OK && i < count; i++) {
        const cld_digest *digest = &blobs[i].digest;
        /* A request may still be reading from a snapshot that has just expired. */
        if (cld_sorted_list_contains(live, digest->hex) ||
            (!dry_run && cld_store_has_jar_open(store, digest)))
            continue;
        if (!dry_run)
            status = cld_store_remove(store, digest, err);
        out->blobs++;
        out->bytes += blobs[i].size;
    }
    free(blobs);
    return status;
}
