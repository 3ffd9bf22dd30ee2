/*
 * A key's word that a snapshot, or one of its archives, may run in a namespace. What is signed is
 * one of these two texts:
 *
 *     classd-signature-v1\nsnapshot\nNAMESPACE\nID\n
 *     classd-signature-v1\narchive\nNAMESPACE\nID\nNAME\nSHA256\n
 *
 * A signature is stored and sent as this, with "archive" only for an archive:
 *
 *     {"format": 1, "namespace": NAMESPACE, "snapshot": ID,
 *      "archive": {"name": NAME, "sha256": SHA256}, "key": BASE64, "signature": BASE64}
 *
 * The key is a SubjectPublicKeyInfo in DER. The signature is DER for ECDSA, and PKCS #1 v1.5 for
 * RSA. docs/security.md has the reasons.
 */
#ifndef CLD_SIGNING_SIGNATURE_H
#define CLD_SIGNING_SIGNATURE_H

#include "loader/base/json.h"
#include "loader/signing/key.h"

/* In the order of the signed text. The texts are borrowed. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding) */
typedef struct {
    const char *ns;
    cld_digest snapshot;
    const char *archive; /* Its name; NULL if the statement is about the snapshot itself. */
    cld_digest archive_digest;
} cld_statement;

/* The text that is signed. The caller frees it. */
char *cld_statement_text(const cld_statement *statement);

/* The key has its private half. */
json_t *cld_signature_make(const cld_key *key, const cld_statement *statement);

/* From the two values in base64, which it does not check. */
json_t *cld_signature_assemble(const cld_statement *statement, const char *key,
                               const char *signature);

cld_status cld_signature_check_form(const json_t *signature, cld_error *err);

/*
 * Whether it is well formed, and true by the key that it carries; CLD_INVALID says why not. That is
 * no reason yet to trust the key. `statement` borrows from `signature`.
 */
cld_status cld_signature_check(cld_statement *statement, cld_digest *key_id,
                               const json_t *signature, cld_error *err);

/*
 * Whether one in the list, which may hold anything, is a trusted key's true signature of exactly
 * this statement. CLD_CONFLICT says what there is instead: no signature, one by other keys, one for
 * another namespace, or one that is false.
 */
cld_status cld_signatures_vouch(const json_t *list, const cld_statement *statement,
                                const cld_keyring *trusted, cld_error *err);

#endif
