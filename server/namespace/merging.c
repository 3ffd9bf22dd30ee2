#include "server/namespace/merging.h"

#include "loader/base/memory.h"
#include "loader/store/links.h"

static void merge_blobs_of(struct namespace *ns, const atomic_bool *stopping)
{
    cld_blob *blobs = NULL;
    size_t count = 0;
    cld_error collection_reports_it;
    cld_store_list(&blobs, &count, ns->store, &collection_reports_it);
    for (size_t i = 0; i < count && !*stopping; i++) {
        /* Or a blob that a purge has just removed could come back. */
        lock_take(&ns->writing);
        cld_store_merge(ns->store, &blobs[i].digest);
        lock_release(&ns->writing);
    }
    free(blobs);
}

void merge_copies(struct catalog *catalog, const cld_folder *folder, const atomic_bool *stopping)
{
    cld_list names = {0};
    catalog_names(&names, catalog);
    for (size_t i = 0; i < names.count && !*stopping; i++)
        merge_blobs_of(catalog_find(catalog, names.items[i]), stopping);
    cld_list_clear(&names);
    cld_links_sweep(folder->links);
}
