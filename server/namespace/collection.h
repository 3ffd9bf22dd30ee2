/* Removing what a namespace no longer needs. Each of these begins and ends its change itself. */
#ifndef SERVER_NAMESPACE_COLLECTION_H
#define SERVER_NAMESPACE_COLLECTION_H

#include "server/namespace/change.h"

/*
 * `least_days` lengthens the retention for this once. Reports dry_run, the expired
 * snapshots' ids, and the blobs and bytes that were freed.
 */
cld_status collect_garbage(json_t **report, struct change *change, uint64_t least_days,
                           bool dry_run, cld_error *err);

/* Destroys the namespace, with all its history. Refused while it has pins. */
cld_status purge_namespace(struct change *change, cld_error *err);

#endif
