/* What collection and verification do in a replica's bucket. All of these need `writing`. */
#ifndef SERVER_REPLICA_SWEEP_H
#define SERVER_REPLICA_SWEEP_H

#include "loader/store/collect.h"
#include "server/namespace/change.h"

/*
 * Commits `change->next`, in a new generation if there are blobs that it does not need, and then
 * removes those. With `dry_run` it only counts them.
 */
cld_status shrink_bucket(cld_tally *freed, struct change *change, bool dry_run, cld_error *err);

/* Mends the copy from the bucket, and adds to `problems` each retained blob that the bucket lacks.
 */
cld_status verify_bucket(cld_list *problems, struct namespace *ns, cld_error *err);

#endif
