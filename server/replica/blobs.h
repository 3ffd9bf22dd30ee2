/*
 * A namespace's blobs in a bucket. Thread-safe.
 *
 * A key is a digest and the generation of the record that its uploader had read. A collection
 * begins a new generation in the record, and then deletes only from earlier ones. So whatever a
 * later publish uploads has a key that no delete can be on its way to, however late that arrives.
 */
#ifndef SERVER_REPLICA_BLOBS_H
#define SERVER_REPLICA_BLOBS_H

#include "server/replica/bucket_origin.h"

/* The caller frees the items in any case. */
cld_status bucket_list_blobs(struct inventory *out, const struct bucket_origin *bucket,
                             cld_error *err);

/* Puts the newest into the copy, after checking its digest. CLD_NOT_FOUND if there is none. */
cld_status bucket_download(const struct bucket_origin *bucket, const cld_digest *digest,
                           cld_error *err);

/* The same for a small one, into memory. */
cld_status bucket_read_blob(cld_bytes **out, const struct bucket_origin *bucket,
                            const cld_digest *digest, cld_error *err);

/* Uploads from the copy into `generation`, unless the blob is there in `oldest_usable` or later. */
cld_status bucket_upload(const struct bucket_origin *bucket, const cld_digest *digest,
                         uint64_t generation, uint64_t oldest_usable, cld_error *err);

cld_status bucket_remove(const struct bucket_origin *bucket, const struct stored_blob *item,
                         cld_error *err);

#endif
