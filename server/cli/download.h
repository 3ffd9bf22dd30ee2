/* Copies a server's snapshot into a store here. */
#ifndef SERVER_CLI_DOWNLOAD_H
#define SERVER_CLI_DOWNLOAD_H

#include "loader/model/snapshot.h"
#include "server/cli/remote.h"

/* Fetches only the jars that the store lacks, and checks each by its digest. */
cld_status download_snapshot(cld_snapshot **out, struct remote *remote, cld_store *store,
                             cld_error *err);

#endif
