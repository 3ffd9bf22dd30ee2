/* The keys that somebody trusts. */
#ifndef CLD_SIGNING_KEYRING_H
#define CLD_SIGNING_KEYRING_H

#include "loader/base/digest.h"

struct cld_key;

/* Public keys, each once. Zeroed, it is empty. */
typedef struct {
    struct cld_key **keys;
    size_t count;
} cld_keyring;

/* Adds every public key in the file. It fails for a file with none, or with a private key. */
cld_status cld_keyring_add_file(cld_keyring *ring, const char *path, cld_error *err);

/* The same, for the text of such a file. A failure leaves the ring as it was. */
cld_status cld_keyring_add_pem(cld_keyring *ring, const char *text, cld_error *err);

/* Adds a copy of the public half. */
void cld_keyring_add(cld_keyring *ring, const struct cld_key *key);

/* Consumes a public key. */
void cld_keyring_adopt(cld_keyring *ring, struct cld_key *key);

/* Borrowed, or NULL. */
const struct cld_key *cld_keyring_find(const cld_keyring *ring, const cld_digest *key_id);

bool cld_keyring_has(const cld_keyring *ring, const cld_digest *key_id);
void cld_keyring_clear(cld_keyring *ring);

#endif
