/*
 * A namespace's blobs in a bucket. Thread-safe.
 *
 * A key is a digest and the generation of the record that its uploader had read. A collection
 * begins a new generation in the record, and then deletes only from earlier ones. So whatever a
 * later publish uploads has a key that no delete can be on its way to, however late that arrives.
 *
 * A damaged key is written over, and never removed: the fault may have been on the way here. That
 * needs no lock, since at worst it brings back garbage for the next collection.
 */
#ifndef SERVER_REPLICA_BLOBS_H
#define SERVER_REPLICA_BLOBS_H

#include "server/replica/bucket_origin.h"

/* The caller frees the items in any case. */
cld_status bucket_list_blobs(struct inventory *out, struct bucket_origin *bucket, cld_error *err);

/*
 * Puts it into the copy from the newest key that is sound, and mends the newer ones. CLD_NOT_FOUND
 * if there is no key, and CLD_CORRUPT if none is sound.
 */
cld_status bucket_download(struct bucket_origin *bucket, const cld_digest *digest, cld_error *err);

/* A small one, into memory. It mends nothing. */
cld_status bucket_read_blob(cld_bytes **out, struct bucket_origin *bucket, const cld_digest *digest,
                            cld_error *err);

/*
 * Uploads from the copy into `generation`, unless the blob is there in `oldest_usable` or later.
 * Such a key is read, unless it is known to be sound, and mended if it is not.
 */
cld_status bucket_upload(struct bucket_origin *bucket, const cld_digest *digest,
                         uint64_t generation, uint64_t oldest_usable, cld_error *err);

/* What an origin's verify does. */
cld_status bucket_verify(cld_list *mended, struct bucket_origin *bucket,
                         const struct inventory *listed, cld_error *err);

cld_status bucket_remove(struct bucket_origin *bucket, const struct stored_blob *item,
                         cld_error *err);

#endif
