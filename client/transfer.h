/* Publishes a description, uploading first whatever the server says that it lacks. */
#ifndef CLIENT_TRANSFER_H
#define CLIENT_TRANSFER_H

#include "client/remote.h"
#include "loader/model/snapshot.h"

/* `commit` is the call that carries the description; `snapshot` has the bytes.
 * The caller releases `commit->problem`. */
cld_status transfer(json_t **report, struct remote *remote, struct call *commit,
                    const cld_snapshot *snapshot, cld_error *err);

#endif
