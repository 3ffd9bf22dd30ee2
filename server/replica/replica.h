/*
 * One namespace of a replica, whose record and blobs are a copy of a bucket's. The bucket alone
 * decides: replicas never talk to each other. All of these block.
 */
#ifndef SERVER_REPLICA_REPLICA_H
#define SERVER_REPLICA_REPLICA_H

#include "server/namespace/namespace.h"

/* These three need `writing`. */

/* Takes up the bucket's record, once the snapshot that is current there is open here. */
cld_status replica_follow(struct namespace *ns, cld_error *err);

/* Puts in the bucket what a record that follows the present one needs, to retain `snapshot`. */
cld_status replica_upload_snapshot(struct namespace *ns, const cld_snapshot *snapshot,
                                   cld_error *err);

/* Replaces the bucket's record with `next`, and installs that with `current` (borrowed; may be
 * NULL). CLD_STALE if another replica was first. */
cld_status replica_commit(struct namespace *ns, cld_record *next, cld_snapshot *current,
                          cld_error *err);

/* The others take what locks they need. */

/* Follows, unless a look that began after the time `since` has done so. */
cld_status replica_look(struct namespace *ns, uint64_t since, cld_error *err);

/* Whether the record that it has is this version. */
bool replica_is_at(struct namespace *ns, const s3_etag *etag);

/* Whether it holds every retained snapshot; true on a server that is no replica. */
bool replica_is_whole(struct namespace *ns);

/* Fetches the retained snapshots that it lacks: the pinned ones, then the newest. */
cld_status replica_complete(struct namespace *ns, cld_error *err);

#endif
