/* SHA-256, always held as the lowercase hex that names blobs and snapshots. */
#ifndef CLD_BASE_DIGEST_H
#define CLD_BASE_DIGEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "loader/base/error.h"

#define CLD_DIGEST_LENGTH 64

typedef struct {
    char hex[CLD_DIGEST_LENGTH + 1];
} cld_digest;

cld_digest cld_digest_of(const void *data, size_t size);

/* For bytes that come in parts. Finishing frees it, and clears the pointer. */
typedef struct evp_md_ctx_st cld_hasher;
cld_hasher *cld_hasher_new(void);
void cld_hasher_add(cld_hasher *hasher, const void *data, size_t size);
cld_digest cld_hasher_finish(cld_hasher **hasher);

/* Hashes from the start of the file, whatever its position, and counts its bytes. */
cld_status cld_digest_of_file(cld_digest *out, uint64_t *size, int fd, cld_error *err);

/* False for NULL and for anything but 64 lowercase hex digits. */
bool cld_digest_parse(cld_digest *out, const char *text);
bool cld_digest_equal(const cld_digest *a, const cld_digest *b);

#endif
