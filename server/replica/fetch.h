/*
 * Fills a replica's copy on demand. Without a bucket these do nothing. A blob that the bucket lacks
 * too is no failure here: whatever needs it finds it missing, and says so. Thread-safe.
 */
#ifndef SERVER_REPLICA_FETCH_H
#define SERVER_REPLICA_FETCH_H

#include "server/replica/blobs.h"

cld_status fetch_blob(struct shelf *shelf, const cld_digest *digest, cld_error *err);
cld_status fetch_blobs(struct shelf *shelf, const cld_list *digests, cld_error *err);

/* Its description, and all that this names. */
cld_status fetch_snapshot(struct shelf *shelf, const cld_digest *id, cld_error *err);

#endif
