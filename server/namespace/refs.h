/*
 * The changes that move a ref, or set the canary. Each commits and audits, unless there is nothing
 * to change.
 */
#ifndef SERVER_NAMESPACE_REFS_H
#define SERVER_NAMESPACE_REFS_H

#include "server/namespace/change.h"

/*
 * Moves the change's ref to a snapshot that was built from the data folder's blobs. Between these
 * two steps the caller may attach to it what comes with it.
 */
cld_status change_begin_move(struct change *change, const cld_snapshot *snapshot, enum event event,
                             cld_error *err);
cld_status change_commit_move(struct change *change, cld_snapshot *snapshot, enum event event,
                              cld_error *err);

/*
 * `selector` may be NULL, for one step back: during a canary, that is to end it. Sets `id` to where
 * the ref is now, and `left` to the snapshot that instances no longer get, if any.
 */
cld_status change_roll_back(cld_digest *id, cld_digest *left, struct change *change,
                            const char *selector, cld_error *err);

/* `selector` may be NULL, for the current snapshot. `previous` is where the pin was, or empty. */
cld_status change_pin(cld_digest *id, cld_digest *previous, struct change *change, const char *pin,
                      const char *selector, cld_error *err);
cld_status change_unpin(cld_digest *previous, struct change *change, const char *pin,
                        cld_error *err);

/* A `percent` of 0 ends it. */
cld_status change_canary(struct change *change, const char *pin, unsigned percent, cld_error *err);

/*
 * Both retire the namespace, and a rollback undoes either. The first is for one that has left the
 * configuration, whose JVMs go on by id. After the second nothing of it is served.
 */
cld_status change_retire(struct change *change, cld_error *err);
cld_status change_delete(struct change *change, cld_error *err);

#endif
