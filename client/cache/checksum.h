/* CRC-32 finds damage in the cache at a fraction of the cost of SHA-256. It finds no tampering. */
#ifndef CLIENT_CACHE_CHECKSUM_H
#define CLIENT_CACHE_CHECKSUM_H

#include <stdbool.h>
#include <stdint.h>

#include "loader/base/bytes.h"
#include "loader/base/error.h"

struct checksum {
    uint64_t size;
    uint32_t crc;
};

/* False if the file cannot be read. */
bool checksum_of_file(struct checksum *out, const char *path);
bool file_has_checksum(const char *path, struct checksum expected);

/* A text behind a first line that holds its CRC. Reading gives NULL if it is absent or damaged. */
cld_status put_checked_text(const char *path, const char *text, cld_error *err);
cld_bytes *read_checked_text(const char *path);

#endif
