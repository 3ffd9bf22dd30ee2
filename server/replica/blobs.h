/*
 * A namespace's blobs in a bucket. Thread-safe.
 *
 * A key is a digest and the generation of the record that its uploader had read. A collection
 * begins a new generation in the record, and then deletes only from earlier ones. So whatever a
 * later publish uploads has a key that no delete can be on its way to, however late that arrives.
 */
#ifndef SERVER_REPLICA_BLOBS_H
#define SERVER_REPLICA_BLOBS_H

#include <pthread.h>

#include "loader/store/store.h"
#include "server/s3/s3.h"

/* Transfers at a time, for one job. */
#define SHELF_TRANSFERS 8

struct shelf {
    struct s3 *s3; /* NULL on a server that is no replica. */
    const char *ns;
    cld_store *copy;

    pthread_mutex_t lock; /* Guards `downloads`. */
    pthread_cond_t download_ended;
    struct download *downloads; /* Those under way, which fetch.c does not repeat. */
};

struct shelved {
    cld_blob blob;
    uint64_t generation;
    time_t modified;
};

/* All of them, by digest and then generation. The caller frees the array in any case. */
cld_status shelf_list(struct shelved **out, size_t *count, const struct shelf *shelf,
                      cld_error *err);

/* Puts the newest into the copy, after checking its digest. CLD_NOT_FOUND if there is none. */
cld_status shelf_download(const struct shelf *shelf, const cld_digest *digest, cld_error *err);

/* Uploads from the copy into `generation`, unless the blob is there in `oldest_usable` or later. */
cld_status shelf_upload(const struct shelf *shelf, const cld_digest *digest, uint64_t generation,
                        uint64_t oldest_usable, cld_error *err);

cld_status shelf_remove(const struct shelf *shelf, const struct shelved *shelved, cld_error *err);

#endif
