/* Copies a server's snapshot into a store here. */
#ifndef CLIENT_DOWNLOAD_H
#define CLIENT_DOWNLOAD_H

#include "client/remote.h"
#include "loader/model/snapshot.h"

/* Fetches only the jars that the store lacks, and checks each by its digest. */
cld_status download_snapshot(cld_snapshot **out, struct remote *remote, cld_store *store,
                             cld_error *err);

/* Its two steps, for a caller that edits the description between them. */
cld_status download_description(cld_description *out, cld_digest *id, struct remote *remote,
                                cld_error *err);
cld_status download_and_build(cld_snapshot **out, cld_description *description,
                              struct remote *remote, cld_store *store, cld_error *err);

/* These two fetch only what the store lacks: one blob, or all that the description names. */
cld_status download_into(cld_store *store, struct remote *remote, const cld_blob_use *use,
                         cld_error *err);
cld_status download_needs(cld_store *store, struct remote *remote,
                          const cld_description *description, cld_error *err);

/* One blob of any kind, checked by its digest, into a new draft that the caller discards. */
cld_status download_blob(cld_draft *out, struct remote *remote, const cld_folder *folder,
                         const cld_blob *blob, cld_error *err);

#endif
