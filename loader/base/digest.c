#include "loader/base/digest.h"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <string.h>
#include <unistd.h>

#include "loader/base/memory.h"

static const char hex_digits[] = "0123456789abcdef";

static cld_digest to_hex(const uint8_t raw[SHA256_DIGEST_LENGTH])
{
    cld_digest digest = {0};
    for (size_t i = 0; i < SHA256_DIGEST_LENGTH; i++) {
        digest.hex[2 * i] = hex_digits[raw[i] >> 4];
        digest.hex[2 * i + 1] = hex_digits[raw[i] & 15];
    }
    return digest;
}

cld_digest cld_digest_of(const void *data, size_t size)
{
    uint8_t raw[SHA256_DIGEST_LENGTH];
    return to_hex(cld_must(SHA256(data, size, raw)));
}

cld_hasher *cld_hasher_new(void)
{
    EVP_MD_CTX *context = cld_must(EVP_MD_CTX_new());
    if (!EVP_DigestInit_ex(context, EVP_sha256(), NULL))
        abort();
    return context;
}

void cld_hasher_add(cld_hasher *hasher, const void *data, size_t size)
{
    EVP_DigestUpdate(hasher, data, size);
}

cld_digest cld_hasher_finish(cld_hasher **hasher)
{
    uint8_t raw[SHA256_DIGEST_LENGTH];
    EVP_DigestFinal_ex(*hasher, raw, NULL);
    EVP_MD_CTX_free(*hasher);
    *hasher = NULL;
    return to_hex(raw);
}

cld_status cld_digest_of_file(cld_digest *out, uint64_t *size, int fd, cld_error *err)
{
    cld_hasher *hasher = cld_hasher_new();
    uint8_t block[64 * 1024];
    uint64_t total = 0;
    ssize_t got;
    while ((got = pread(fd, block, sizeof block, (off_t)total)) > 0) {
        cld_hasher_add(hasher, block, (size_t)got);
        total += (uint64_t)got;
    }
    cld_status status = got < 0 ? cld_fail_errno(err, "cannot read") : CLD_OK;
    cld_digest digest = cld_hasher_finish(&hasher);
    if (status == CLD_OK) {
        *out = digest;
        *size = total;
    }
    return status;
}

bool cld_digest_parse(cld_digest *out, const char *text)
{
    if (!text || strspn(text, hex_digits) != CLD_DIGEST_LENGTH || text[CLD_DIGEST_LENGTH])
        return false;
    memcpy(out->hex, text, sizeof out->hex);
    return true;
}

bool cld_digest_equal(const cld_digest *a, const cld_digest *b)
{
    return strcmp(a->hex, b->hex) == 0;
}
