/* Removing what a namespace no longer needs. Each of these begins and ends its change itself. */
#ifndef SERVER_NAMESPACE_COLLECTION_H
#define SERVER_NAMESPACE_COLLECTION_H

#include "server/namespace/change.h"

/*
 * `retention_days` is for a record that has none of its own. Reports dry_run, the expired
 * snapshots' ids, and the blobs and bytes that were freed.
 */
cld_status collect_garbage(json_t **report, struct change *change, uint64_t retention_days,
                           bool dry_run, cld_error *err);

/* The namespace, with all its history. Refused while it has pins. */
cld_status delete_whole_namespace(struct change *change, cld_error *err);

#endif
