/* The changes that move a ref. Each commits and audits, unless there is nothing to change. */
#ifndef SERVER_NAMESPACE_REFS_H
#define SERVER_NAMESPACE_REFS_H

#include "server/namespace/change.h"

/* Makes a snapshot current that was built from the data folder's blobs. */
cld_status change_advance(struct change *change, cld_snapshot *snapshot, enum event event,
                          cld_error *err);

/* `selector` may be NULL, for one step back. Sets `id` to the snapshot that is current now. */
cld_status change_roll_back(cld_digest *id, struct change *change, const char *selector,
                            cld_error *err);

/* `selector` may be NULL, for the current snapshot. */
cld_status change_pin(cld_digest *id, struct change *change, const char *pin, const char *selector,
                      cld_error *err);
cld_status change_unpin(struct change *change, const char *pin, cld_error *err);

/* For a namespace that has left the configuration: its old snapshots stay for their time. */
cld_status change_retire(struct change *change, cld_error *err);

#endif
