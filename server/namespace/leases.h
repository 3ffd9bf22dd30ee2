/*
 * The blobs that publishes under way count on, which collection must leave. A publish takes several
 * requests and may be abandoned, so a lease lapses after an hour without an upload.
 * A namespace's `writing` lock guards its leases.
 */
#ifndef SERVER_NAMESPACE_LEASES_H
#define SERVER_NAMESPACE_LEASES_H

#include <time.h>

#include "loader/base/digest.h"
#include "loader/base/list.h"

#define LEASE_SECONDS 3600

struct lease;

/* `holder` is the digest of the request that will be repeated once the blobs are there. */
void leases_take(struct lease **leases, const cld_digest *holder, const cld_list *blobs,
                 time_t now);

/* Renews the leases that count on an uploaded blob. If none does, the blob holds one itself. */
void leases_note_upload(struct lease **leases, const cld_digest *blob, time_t now);

/* Ends the holder's lease, and those that the now published, sorted `blobs` held themselves. */
void leases_end(struct lease **leases, const cld_digest *holder, const cld_list *blobs);

/* Adds the blobs of the leases that have not lapsed. */
void leases_blobs(cld_list *out, struct lease **leases, time_t now);

void leases_clear(struct lease **leases);

#endif
