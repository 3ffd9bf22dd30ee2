/*
 * The keys that sign snapshots: ECDSA on P-256, or RSA of 2,048 bits or more, both with SHA-256.
 * Java 8 verifies those two. Files are PEM, as openssl reads and writes them.
 */
#ifndef CLD_SIGNING_KEY_H
#define CLD_SIGNING_KEY_H

#include "loader/base/bytes.h"
#include "loader/base/digest.h"
#include "loader/signing/keyring.h"

#define CLD_MIN_RSA_BITS 2048
#define CLD_MAX_RSA_BITS 16384 /* Where OpenSSL and Java stop. */

/* A public key, with or without its private half. It never changes, so threads may share it. */
typedef struct cld_key cld_key;

/* On P-256. */
cld_key *cld_key_generate(void);

/* A failure names the file and what is wrong with it, and never quotes it. */
cld_status cld_key_read_private(cld_key **out, const char *path, cld_error *err);

/* The same, for the text of such a file. */
cld_status cld_key_parse_private(cld_key **out, const char *text, cld_error *err);

/* Creates the file, which only its owner can read. It never replaces one. */
cld_status cld_key_write_private(const cld_key *key, const char *path, cld_error *err);

/* The caller frees it. */
char *cld_key_public_pem(const cld_key *key);

/* The SHA-256 of its SubjectPublicKeyInfo in DER, with a named curve and an uncompressed point. */
cld_digest cld_key_id(const cld_key *key);

/* Lends those bytes. */
const cld_bytes *cld_key_der(const cld_key *key);

/* From a SubjectPublicKeyInfo. CLD_INVALID says why the key cannot be used. */
cld_status cld_key_decode_public(cld_key **out, const void *der, size_t size, cld_error *err);

/* From PKCS #8, or from the older form of its kind. */
cld_status cld_key_decode_private(cld_key **out, const void *der, size_t size, cld_error *err);

/* As PKCS #8. The key has its private half, and the caller frees the text. */
char *cld_key_private_pem(const cld_key *key);

/* The key has its private half. */
cld_bytes *cld_key_sign(const cld_key *key, const char *text);
bool cld_key_verify(const cld_key *key, const char *text, const cld_bytes *signature);

/* Takes NULL too. */
void cld_key_free(cld_key *key);

#endif
