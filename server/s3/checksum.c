#include "server/s3/checksum.h"

#include <openssl/evp.h>
#include <stdbool.h>

#include "loader/base/memory.h"

cld_status s3_checksum_of(s3_checksum *out, FILE *file, cld_error *err)
{
    *out = (s3_checksum){""};
    EVP_MD_CTX *context = cld_must(EVP_MD_CTX_new());
    unsigned char block[16 * 1024], sum[EVP_MAX_MD_SIZE];
    unsigned size = 0;
    bool has_failed = fseek(file, 0, SEEK_SET) != 0;
    if (!has_failed && EVP_DigestInit_ex(context, EVP_md5(), NULL)) {
        while (!feof(file) && !ferror(file))
            EVP_DigestUpdate(context, block, fread(block, 1, sizeof block, file));
        has_failed = ferror(file);
        EVP_DigestFinal_ex(context, sum, &size);
        EVP_EncodeBlock((unsigned char *)out->text, sum, (int)size);
    }
    cld_status status =
        has_failed ? cld_fail_errno(err, "cannot read what is to be uploaded") : CLD_OK;
    EVP_MD_CTX_free(context);
    return status;
}
