/* Publishes a description, uploading first whatever the server says that it lacks. */
#ifndef CLIENT_TRANSFER_H
#define CLIENT_TRANSFER_H

#include "client/remote.h"
#include "loader/store/store.h"

/* The blobs that a server may ask for. */
struct supply {
    const cld_blob_use *uses;
    size_t count;
    cld_store *store;      /* It has their bytes; */
    struct remote *source; /* or, unless this is NULL, gets from here those that are asked for. */
};

/* `commit` is the call that carries the description. The caller releases `commit->problem`. */
cld_status transfer(json_t **report, struct remote *remote, struct call *commit,
                    const struct supply *supply, cld_error *err);

#endif
