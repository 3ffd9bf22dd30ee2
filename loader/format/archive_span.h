/*
 * Where the zip lies inside a file, found as java.util.zip.ZipFile finds it. A JVM accepts a launch
 * script in front of it and stray bytes behind it.
 */
#ifndef CLD_FORMAT_ARCHIVE_SPAN_H
#define CLD_FORMAT_ARCHIVE_SPAN_H

#include <stdbool.h>
#include <stdint.h>

#include "loader/base/error.h"

#define CLD_ZIP_LOCAL_SIGNATURE 0x04034b50
#define CLD_ZIP_RECORD_SIGNATURE 0x02014b50
#define CLD_ZIP_RECORD_BYTES 46     /* Of the directory, before its name. */
#define CLD_ZIP64_NUMBER UINT32_MAX /* In place of a number that a zip64 structure holds. */
#define CLD_ZIP64_COUNT UINT16_MAX

/* The directory lies inside the file. */
typedef struct {
    uint64_t start;
    uint64_t directory_offset; /* From `start`. */
    uint64_t directory_size;
    const char *fault;   /* Why no JVM would get to this directory, or NULL. */
    bool is_overcounted; /* The end record counts more entries than it has room for. */
} cld_archive_span;

cld_status cld_archive_span_find(cld_archive_span *out, int fd, uint64_t file_size, cld_error *err);

/* Whether the file begins as a zip does, and lacks its end. */
bool cld_archive_is_cut_short(int fd, uint64_t file_size);

#endif
