/* What training asks of the server. The remote names a namespace. */
#ifndef CLIENT_TRAIN_EXCHANGE_H
#define CLIENT_TRAIN_EXCHANGE_H

#include "client/remote.h"
#include "client/start/start.h"
#include "loader/signing/signature.h"

/* These keep a long run from ending in a refusal that was certain. `key` may be NULL. */
cld_status exchange_check_token(struct remote *remote, cld_error *err);
cld_status exchange_check_key(struct remote *remote, const cld_key *key, cld_error *err);
cld_status exchange_check_room(const struct prepared *start, cld_error *err);

/* Adds the names in the start-up lists of the start's loaders, and fails if there are none. */
cld_status exchange_fetch_startup_lists(cld_list *out, struct remote *remote,
                                        const struct prepared *start, const cld_folder *work,
                                        cld_error *err);

/* Compresses the file, and attaches it under its own name, signed if there is a key. `size` is what
 * was sent. */
cld_status exchange_attach(uint64_t *size, struct remote *remote, const cld_digest *snapshot,
                           const char *path, const cld_key *key, const cld_folder *work,
                           cld_error *err);

/* Removes every archive of the snapshot that the remote's URL stands for. */
cld_status exchange_remove_archives(json_t **report, struct remote *remote, cld_error *err);

#endif
