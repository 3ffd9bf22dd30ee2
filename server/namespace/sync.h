/*
 * Keeps the record that a namespace serves by the same as its origin's, by reading that or by
 * replacing it. All of these block.
 */
#ifndef SERVER_NAMESPACE_SYNC_H
#define SERVER_NAMESPACE_SYNC_H

#include "server/namespace/namespace.h"

/* For a start: takes up the data folder's record, and opens no snapshot. */
cld_status sync_restore(struct namespace *ns, cld_error *err);

/* The others need `writing`. */

/* Takes up the origin's record if that has changed, once its current snapshot is open here. */
cld_status sync_refresh(struct namespace *ns, cld_error *err);

/* Tries again at a current snapshot that would not open. */
cld_status sync_reopen(struct namespace *ns, cld_error *err);

/*
 * Replaces the origin's record at `base` with `next`, and installs that with `current` (borrowed;
 * may be NULL). CLD_STALE if another change was first.
 */
cld_status sync_commit(struct namespace *ns, const record_version *base, const cld_record *next,
                       cld_snapshot *current, cld_error *err);

#endif
