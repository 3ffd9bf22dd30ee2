/*
 * Signing what a server holds. A server may lie, so nothing is signed on its word alone unless the
 * user has asked for just that.
 */
#ifndef CLIENT_SIGNER_H
#define CLIENT_SIGNER_H

#include "client/release.h"
#include "loader/signing/signature.h"

/* A zeroed one signs nothing, and may be cleared. */
struct signer {
    cld_key *key;        /* Or NULL. */
    cld_keyring trusted; /* Whose word it takes; its own key is among them. */
    bool insists;        /* It takes no snapshot without such a word. */
    bool signs_any_archive;
};

void signer_clear(struct signer *signer);

/* Fails unless a trusted key has signed the snapshot, for the namespace that it is in. */
cld_status signer_check(const struct signer *signer, const struct release *release, cld_error *err);

/*
 * Appends signatures for the namespace `ns`: of the snapshot, and of each archive that it may sign.
 * The names of the others go to `unsigned_archives`. The signer has a key.
 */
void signer_sign(json_t *signatures, cld_list *unsigned_archives, const struct signer *signer,
                 const struct release *release, const char *ns);

#endif
