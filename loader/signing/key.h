/*
 * The keys that sign snapshots: ECDSA on P-256, or RSA of 2,048 bits or more, both with SHA-256.
 * Java 8 verifies those two. Files are PEM, as openssl reads and writes them.
 */
#ifndef CLD_SIGNING_KEY_H
#define CLD_SIGNING_KEY_H

#include "loader/base/bytes.h"
#include "loader/base/digest.h"

/* A public key, with or without its private half. It never changes, so threads may share it. */
typedef struct cld_key cld_key;

/* On P-256. */
cld_key *cld_key_generate(void);

/* A failure names the file and what is wrong with it, and never quotes it. */
cld_status cld_key_read_private(cld_key **out, const char *path, cld_error *err);

/* Creates the file, which only its owner can read. It never replaces one. */
cld_status cld_key_write_private(const cld_key *key, const char *path, cld_error *err);

/* The caller frees it. */
char *cld_key_public_pem(const cld_key *key);

/* The SHA-256 of its SubjectPublicKeyInfo in DER, with a named curve and an uncompressed point. */
cld_digest cld_key_id(const cld_key *key);

/* Takes NULL too. */
void cld_key_free(cld_key *key);

/* Public keys, each once. Zeroed, it is empty. */
typedef struct {
    cld_key **keys;
    size_t count;
} cld_keyring;

/* Adds every public key in the file. It fails for a file with none, or with a private key. */
cld_status cld_keyring_add_file(cld_keyring *ring, const char *path, cld_error *err);

/* Adds a copy of the public half. */
void cld_keyring_add(cld_keyring *ring, const cld_key *key);

bool cld_keyring_has(const cld_keyring *ring, const cld_digest *key_id);
void cld_keyring_clear(cld_keyring *ring);

#endif
