/*
 * Keeps the old snapshots that are still asked for. A request only notes a digest in memory.
 * Another thread finds the snapshots that it stands for, and renews them in the record, where a
 * restart and every other replica find it. Thread-safe.
 */
#ifndef SERVER_NAMESPACE_RENEWAL_H
#define SERVER_NAMESPACE_RENEWAL_H

#include "server/namespace/change.h"

/* How often renewal_store is called, and how long its write may then take to reach a bucket. */
#define RENEWAL_POLL_MILLISECONDS 500
#define RENEWAL_TRANSIT_SECONDS 2

struct requests *requests_new(void);
void requests_free(struct requests *requests);

/* A retained snapshot's id, or the digest of one of its blobs. It never blocks. */
void renewal_note(struct namespace *ns, const cld_digest *digest);

/* Stores what has been noted. After a failure it does nothing for some seconds. */
cld_status renewal_store(struct namespace *ns, cld_error *err);

/* Renews in `next` what has been noted but not stored, for a change that lets snapshots expire. */
cld_status renewal_apply(struct change *change, cld_error *err);

#endif
