/* Sends blobs to a namespace. A terminal shows the progress. */
#ifndef CLIENT_UPLOADS_H
#define CLIENT_UPLOADS_H

#include "client/remote.h"
#include "loader/store/store.h"

/*
 * For a change that will name them, on several connections. The first failure cuts the other
 * uploads short, and is the one that is reported. Appends the server's warnings to the JSON array,
 * in the order of the blobs.
 */
cld_status upload_blobs(json_t *warnings, struct remote *remote, cld_store *store,
                        const cld_blob_use *uses, size_t count, cld_error *err);

/* PUTs one file, with a path and a signature as in a call. It closes the descriptor. */
cld_status upload_file(struct remote *remote, const char *path, const json_t *signature,
                       const cld_blob_use *use, int fd, cld_error *err);

#endif
