/*
 * Where the zip lies inside a file. A JVM accepts a launch script in front of it and stray bytes
 * behind it; libzip needs to be shown the zip alone.
 */
#ifndef CLD_FORMAT_ARCHIVE_SPAN_H
#define CLD_FORMAT_ARCHIVE_SPAN_H

#include <stdbool.h>
#include <stdint.h>

#include "loader/base/error.h"

typedef struct {
    uint64_t start;
    uint64_t length;
    uint64_t directory_offset; /* From `start`. */
    uint64_t directory_size;
    uint64_t declared_entries; /* Known before libzip spends memory on them. */
} cld_archive_span;

cld_status cld_archive_span_find(cld_archive_span *out, int fd, uint64_t file_size, cld_error *err);

/* Whether the file begins as a zip does, and lacks its end. */
bool cld_archive_is_cut_short(int fd, uint64_t file_size);

#endif
