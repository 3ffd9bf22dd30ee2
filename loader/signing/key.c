#include "loader/signing/key.h"

#include <limits.h>
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <string.h>

#include "loader/base/memory.h"

/*
 * OpenSSL queues its errors for each thread, and TLS takes a stale one for its own. So whatever
 * can fail here clears the queue.
 */

struct cld_key {
    EVP_PKEY *pair;
    cld_bytes *der; /* Of the public half, in the one form that has an id. */
    cld_digest id;
};

#define USABLE_KINDS "use ECDSA on P-256, as classd key makes it, or RSA"

static cld_status check_curve(EVP_PKEY *pair, cld_error *err)
{
    char curve[64];
    if (!EVP_PKEY_get_group_name(pair, curve, sizeof curve, NULL))
        return cld_fail(err, CLD_INVALID, "the key's curve has no name; " USABLE_KINDS);
    if (strcmp(curve, SN_X9_62_prime256v1) != 0)
        return cld_fail(err, CLD_INVALID, "the key is on the curve %s; " USABLE_KINDS, curve);

    /* OpenSSL decodes the point at infinity, for which anyone can sign. */
    EVP_PKEY_CTX *context = cld_must(EVP_PKEY_CTX_new_from_pkey(NULL, pair, NULL));
    bool is_sound = EVP_PKEY_public_check_quick(context) == 1;
    EVP_PKEY_CTX_free(context);
    return is_sound ? CLD_OK : cld_fail(err, CLD_INVALID, "the key is no point of its curve");
}

static cld_status check_kind(EVP_PKEY *pair, cld_error *err)
{
    if (EVP_PKEY_get_base_id(pair) == EVP_PKEY_EC)
        return check_curve(pair, err);
    if (EVP_PKEY_get_base_id(pair) != EVP_PKEY_RSA) {
        const char *kind = EVP_PKEY_get0_type_name(pair);
        return cld_fail(err, CLD_INVALID, "the key is of the kind %s; " USABLE_KINDS,
                        kind ? kind : "that has no name");
    }
    int bits = EVP_PKEY_get_bits(pair);
    if (bits < CLD_MIN_RSA_BITS || bits > CLD_MAX_RSA_BITS)
        return cld_fail(err, CLD_INVALID, "the RSA key has %d bits, and needs %d to %d", bits,
                        CLD_MIN_RSA_BITS, CLD_MAX_RSA_BITS);
    return CLD_OK;
}

/* A point and a curve can each be written in several ways, of which Java reads one. */
static cld_bytes *encode_public(EVP_PKEY *pair)
{
    if (EVP_PKEY_get_base_id(pair) == EVP_PKEY_EC &&
        (!EVP_PKEY_set_utf8_string_param(pair, OSSL_PKEY_PARAM_EC_ENCODING,
                                         OSSL_PKEY_EC_ENCODING_GROUP) ||
         !EVP_PKEY_set_utf8_string_param(pair, OSSL_PKEY_PARAM_EC_POINT_CONVERSION_FORMAT,
                                         OSSL_PKEY_EC_POINT_CONVERSION_FORMAT_UNCOMPRESSED)))
        return NULL;
    unsigned char *encoded = NULL;
    int size = i2d_PUBKEY(pair, &encoded);
    cld_bytes *der = size > 0 ? cld_bytes_copy(encoded, (size_t)size) : NULL;
    OPENSSL_free(encoded);
    return der;
}

static cld_status fail_damaged(cld_error *err)
{
    return cld_fail(err, CLD_INVALID, "the key is damaged, or of a kind that OpenSSL lacks");
}

/* Consumes `pair`, which is NULL if it could not be decoded. */
static cld_status adopt(cld_key **out, EVP_PKEY *pair, cld_error *err)
{
    cld_status status = pair ? check_kind(pair, err) : fail_damaged(err);
    cld_bytes *der = status == CLD_OK ? encode_public(pair) : NULL;
    ERR_clear_error();
    if (!der) {
        EVP_PKEY_free(pair);
        return status == CLD_OK ? fail_damaged(err) : status;
    }
    *out = cld_alloc(sizeof **out);
    **out = (cld_key){pair, der, cld_digest_of(der->data, der->size)};
    return CLD_OK;
}

cld_key *cld_key_generate(void)
{
    cld_key *key = NULL;
    adopt(&key, EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-256"), &(cld_error){0});
    return cld_must(key);
}

cld_status cld_key_decode_public(cld_key **out, const void *der, size_t size, cld_error *err)
{
    const unsigned char *at = der;
    EVP_PKEY *pair = d2i_PUBKEY(NULL, &at, (long)CLD_MIN(size, INT_MAX));
    if (pair && at != (const unsigned char *)der + size) { /* The rest may be a second key. */
        EVP_PKEY_free(pair);
        pair = NULL;
    }
    return adopt(out, pair, err);
}

/* NULL if the private half is no good. */
static cld_bytes *try_to_sign(const cld_key *key, const char *text)
{
    size_t size = (size_t)EVP_PKEY_get_size(key->pair);
    unsigned char *raw = cld_alloc(size);
    EVP_MD_CTX *context = cld_must(EVP_MD_CTX_new());
    cld_bytes *signature = NULL;
    if (EVP_DigestSignInit(context, NULL, EVP_sha256(), NULL, key->pair) == 1 &&
        EVP_DigestSign(context, raw, &size, (const unsigned char *)text, strlen(text)) == 1)
        signature = cld_bytes_copy(raw, size);
    EVP_MD_CTX_free(context);
    free(raw);
    ERR_clear_error();
    return signature;
}

/* Both halves are in the file, and decoding does not compare them. */
static bool halves_agree(const cld_key *key)
{
    cld_bytes *signature = try_to_sign(key, "");
    bool agree = signature && cld_key_verify(key, "", signature);
    cld_bytes_release(&signature);
    return agree;
}

cld_status cld_key_decode_private(cld_key **out, const void *der, size_t size, cld_error *err)
{
    const unsigned char *at = der;
    cld_key *key = NULL;
    CLD_TRY(adopt(&key, d2i_AutoPrivateKey(NULL, &at, (long)CLD_MIN(size, INT_MAX)), err));
    if (!halves_agree(key)) {
        cld_key_free(key);
        return cld_fail(err, CLD_INVALID, "the key is damaged: its two halves do not match");
    }
    *out = key;
    return CLD_OK;
}

/* Frees the stream. */
static char *take_text(BIO *stream)
{
    char *data = NULL;
    long size = BIO_get_mem_data(stream, &data);
    char *text = cld_must(strndup(cld_must(data), (size_t)size));
    BIO_free(stream);
    return text;
}

char *cld_key_public_pem(const cld_key *key)
{
    BIO *stream = cld_must(BIO_new(BIO_s_mem()));
    PEM_write_bio(stream, PEM_STRING_PUBLIC, "", (const unsigned char *)key->der->data,
                  (long)key->der->size);
    return take_text(stream);
}

char *cld_key_private_pem(const cld_key *key)
{
    BIO *stream = cld_must(BIO_new(BIO_s_mem()));
    PEM_write_bio_PKCS8PrivateKey(stream, key->pair, NULL, NULL, 0, NULL, NULL);
    return take_text(stream);
}

cld_digest cld_key_id(const cld_key *key)
{
    return key->id;
}

const cld_bytes *cld_key_der(const cld_key *key)
{
    return key->der;
}

cld_bytes *cld_key_sign(const cld_key *key, const char *text)
{
    return cld_must(try_to_sign(key, text));
}

bool cld_key_verify(const cld_key *key, const char *text, const cld_bytes *signature)
{
    EVP_MD_CTX *context = cld_must(EVP_MD_CTX_new());
    bool is_true =
        EVP_DigestVerifyInit(context, NULL, EVP_sha256(), NULL, key->pair) == 1 &&
        EVP_DigestVerify(context, (const unsigned char *)signature->data, signature->size,
                         (const unsigned char *)text, strlen(text)) == 1;
    EVP_MD_CTX_free(context);
    ERR_clear_error();
    return is_true;
}

void cld_key_free(cld_key *key)
{
    if (!key)
        return;
    EVP_PKEY_free(key->pair);
    cld_bytes_release(&key->der);
    free(key);
}
