/* Which blobs a record still needs, and the removal of all others. */
#ifndef CLD_STORE_COLLECT_H
#define CLD_STORE_COLLECT_H

#include "loader/store/description.h"

typedef struct {
    size_t blobs;
    uint64_t bytes;
} cld_tally;

/*
 * Adds every digest that the retained snapshots consist of, and sorts. Fails if a description
 * cannot be read, since nothing could safely be removed then.
 */
cld_status cld_collect_live(cld_list *live, cld_store *store, const cld_record *record,
                            cld_error *err);

/* Removes, or only counts, the blobs that are not in the sorted `live`. */
cld_status cld_collect_sweep(cld_tally *out, cld_store *store, const cld_list *live, bool dry_run,
                             cld_error *err);

#endif
