#include "loader/signing/signature.h"

#include <openssl/evp.h>
#include <string.h>

#include "loader/base/memory.h"
#include "loader/format/archive_list.h"
#include "loader/format/names.h"

enum {
    FORMAT = 1,
    MAX_BASE64_LENGTH = 4096, /* The largest RSA key takes 2,784. */
    /* A server holds one for each key, so only a forged list makes a client try more. */
    MAX_FALSE_SIGNATURES = 32,
};

/* A signature as it was sent: well formed, and not yet known to be true. */
struct claim {
    cld_statement statement;
    cld_bytes *key;
    cld_bytes *signature;
};

static char *encode_base64(const cld_bytes *bytes)
{
    char *text = cld_alloc((bytes->size + 2) / 3 * 4 + 1);
    EVP_EncodeBlock((unsigned char *)text, (const unsigned char *)bytes->data, (int)bytes->size);
    return text;
}

/* NULL unless `text` is exactly what encoding gives, so that every decoder reads the same. */
static cld_bytes *decode_base64(const char *text)
{
    size_t length = text ? strlen(text) : 0;
    if (length < 4 || length > MAX_BASE64_LENGTH)
        return NULL;
    unsigned char raw[MAX_BASE64_LENGTH];
    int size = EVP_DecodeBlock(raw, (const unsigned char *)text, (int)length);
    size -= (text[length - 1] == '=') + (text[length - 2] == '=');
    if (size <= 0)
        return NULL;
    cld_bytes *bytes = cld_bytes_copy(raw, (size_t)size);
    char *again = encode_base64(bytes);
    if (strcmp(again, text) != 0)
        cld_bytes_release(&bytes);
    free(again);
    return bytes;
}

char *cld_statement_text(const cld_statement *statement)
{
    if (!statement->archive)
        return cld_format("classd-signature-v1\nsnapshot\n%s\n%s\n", statement->ns,
                          statement->snapshot.hex);
    return cld_format("classd-signature-v1\narchive\n%s\n%s\n%s\n%s\n", statement->ns,
                      statement->snapshot.hex, statement->archive, statement->archive_digest.hex);
}

json_t *cld_signature_assemble(const cld_statement *statement, const char *key,
                               const char *signature)
{
    json_t *archive = NULL;
    if (statement->archive)
        archive = json_pack("{s:o, s:s}", "name", cld_json_from_text(statement->archive), "sha256",
                            statement->archive_digest.hex);
    return cld_must(json_pack("{s:i, s:o, s:s, s:o*, s:o, s:o}", "format", FORMAT, "namespace",
                              cld_json_from_text(statement->ns), "snapshot",
                              statement->snapshot.hex, "archive", archive, "key",
                              cld_json_from_text(key), "signature", cld_json_from_text(signature)));
}

json_t *cld_signature_make(const cld_key *key, const cld_statement *statement)
{
    char *text = cld_statement_text(statement);
    cld_bytes *raw = cld_key_sign(key, text);
    char *public_key = encode_base64(cld_key_der(key)), *value = encode_base64(raw);
    json_t *signature = cld_signature_assemble(statement, public_key, value);
    free(value);
    free(public_key);
    cld_bytes_release(&raw);
    free(text);
    return signature;
}

static cld_status fail_field(const char *name, const char *form, cld_error *err)
{
    return cld_fail(err, CLD_INVALID, "a signature's \"%s\" must be %s", name, form);
}

/* The grammar of the names keeps line ends out of them, so that one text has one meaning. */
static cld_status read_statement(cld_statement *out, const json_t *signature, cld_error *err)
{
    if (json_integer_value(json_object_get(signature, "format")) != FORMAT)
        return cld_fail(err, CLD_INVALID, "a signature is an object whose \"format\" is %d",
                        FORMAT);
    *out = (cld_statement){.ns = cld_json_text_at(signature, "namespace")};
    if (!out->ns || cld_check_label(out->ns, "namespace", err) != CLD_OK)
        return fail_field("namespace", "a namespace's name", err);
    if (!cld_digest_parse(&out->snapshot, cld_json_text_at(signature, "snapshot")))
        return fail_field("snapshot", "a whole id", err);

    const json_t *archive = json_object_get(signature, "archive");
    out->archive = cld_json_text_at(archive, "name");
    if (archive && (!out->archive || cld_check_archive_name(out->archive, err) != CLD_OK ||
                    !cld_digest_parse(&out->archive_digest, cld_json_text_at(archive, "sha256"))))
        return fail_field("archive", "an object with an archive's \"name\" and \"sha256\"", err);
    return CLD_OK;
}

/* The caller clears `out`, whatever the result. */
static cld_status claim_read(struct claim *out, const json_t *signature, cld_error *err)
{
    CLD_TRY(read_statement(&out->statement, signature, err));
    if (!(out->key = decode_base64(cld_json_text_at(signature, "key"))))
        return fail_field("key", "a public key in base64, on one line", err);
    if (!(out->signature = decode_base64(cld_json_text_at(signature, "signature"))))
        return fail_field("signature", "in base64, on one line", err);
    return CLD_OK;
}

static void claim_clear(struct claim *claim)
{
    cld_bytes_release(&claim->key);
    cld_bytes_release(&claim->signature);
}

static cld_digest claim_key_id(const struct claim *claim)
{
    return cld_digest_of(claim->key->data, claim->key->size);
}

static bool claim_is_true(const struct claim *claim, const cld_key *key)
{
    char *text = cld_statement_text(&claim->statement);
    bool is_true = cld_key_verify(key, text, claim->signature);
    free(text);
    return is_true;
}

static cld_status check_by_own_key(const struct claim *claim, cld_error *err)
{
    cld_key *key = NULL;
    CLD_TRY(cld_key_decode_public(&key, claim->key->data, claim->key->size, err));
    cld_digest id = cld_key_id(key), id_as_sent = claim_key_id(claim);
    cld_status status = CLD_OK;
    /* Clients find the key by these bytes, without decoding them. */
    if (!cld_digest_equal(&id, &id_as_sent))
        status = fail_field("key", "in DER, with a named curve and an uncompressed point", err);
    else if (!claim_is_true(claim, key))
        status = cld_fail(err, CLD_INVALID, "the signature is false: key %.12s did not sign this",
                          id.hex);
    cld_key_free(key);
    return status;
}

cld_status cld_signature_check_form(const json_t *signature, cld_error *err)
{
    struct claim claim = {0};
    cld_status status = claim_read(&claim, signature, err);
    claim_clear(&claim);
    return status;
}

cld_status cld_signature_check(cld_statement *statement, cld_digest *key_id,
                               const json_t *signature, cld_error *err)
{
    struct claim claim = {0};
    cld_status status = claim_read(&claim, signature, err);
    if (status == CLD_OK)
        status = check_by_own_key(&claim, err);
    if (status == CLD_OK) {
        *statement = claim.statement;
        *key_id = claim_key_id(&claim);
    }
    claim_clear(&claim);
    return status;
}

/* How near a signature comes to vouching. The nearest in a list gives the reason for a refusal. */
enum nearness {
    UNRELATED,
    MALFORMED,
    OTHER_KEY,
    OTHER_NAMESPACE,
    OTHER_CONTENT,
    FALSE_SIGNATURE,
    VOUCHES,
};

static enum nearness judge(const struct claim *claim, const cld_statement *wanted,
                           const cld_keyring *trusted, cld_error *why)
{
    const cld_statement *said = &claim->statement;
    if (!cld_digest_equal(&said->snapshot, &wanted->snapshot) ||
        strcmp(said->archive ? said->archive : "", wanted->archive ? wanted->archive : "") != 0)
        return UNRELATED;

    cld_digest id = claim_key_id(claim);
    const cld_key *key = cld_keyring_find(trusted, &id);
    if (!key) {
        cld_fail(why, CLD_CONFLICT, "it is signed by key %.12s, which is not trusted", id.hex);
        return OTHER_KEY;
    }
    if (strcmp(said->ns, wanted->ns) != 0) {
        cld_fail(why, CLD_CONFLICT, "it is signed for the namespace %s, not for %s", said->ns,
                 wanted->ns);
        return OTHER_NAMESPACE;
    }
    if (wanted->archive && !cld_digest_equal(&said->archive_digest, &wanted->archive_digest)) {
        cld_fail(why, CLD_CONFLICT, "the signature is for another archive of that name");
        return OTHER_CONTENT;
    }
    if (claim_is_true(claim, key))
        return VOUCHES;
    cld_fail(why, CLD_CONFLICT, "its signature by key %.12s is false", id.hex);
    return FALSE_SIGNATURE;
}

cld_status cld_signatures_vouch(const json_t *list, const cld_statement *statement,
                                const cld_keyring *trusted, cld_error *err)
{
    enum nearness nearest = UNRELATED;
    cld_error reason, why;
    cld_fail(&reason, CLD_CONFLICT, "it is not signed");
    for (size_t i = 0, false_count = 0;
         i < json_array_size(list) && false_count < MAX_FALSE_SIGNATURES; i++) {
        struct claim claim = {0};
        enum nearness nearness = claim_read(&claim, json_array_get(list, i), &why) == CLD_OK
                                     ? judge(&claim, statement, trusted, &why)
                                     : MALFORMED;
        claim_clear(&claim);
        if (nearness == VOUCHES)
            return CLD_OK;
        false_count += nearness == FALSE_SIGNATURE;
        if (nearness > nearest) {
            nearest = nearness;
            reason = why;
        }
    }
    return cld_fail(err, CLD_CONFLICT, "%s%s",
                    nearest == MALFORMED ? "it has no signature that can be read: " : "",
                    reason.message);
}
