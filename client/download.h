/* Copies a server's snapshot into a store here. */
#ifndef CLIENT_DOWNLOAD_H
#define CLIENT_DOWNLOAD_H

#include "client/remote.h"
#include "loader/model/snapshot.h"

/* Fetches only the jars that the store lacks, and checks each by its digest. */
cld_status download_snapshot(cld_snapshot **out, struct remote *remote, cld_store *store,
                             cld_error *err);

#endif
