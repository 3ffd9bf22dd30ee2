/*
 * Writes zips byte by byte, so that they can have the oddities and faults that libzip won't write.
 */
#ifndef TESTS_SUPPORT_ZIP_BUILDER_H
#define TESTS_SUPPORT_ZIP_BUILDER_H

#include <stdbool.h>
#include <stdint.h>

#include "loader/base/buffer.h"

struct zip_member {
    const char *name;
    const char *text;
    bool deflated;

    /* Faults; zero for none. */
    uint16_t flags;
    uint16_t false_method;
    uint32_t false_size;
    bool false_crc;
    bool garbled;

    size_t text_size; /* For content that holds NULs. */
};

/* Zeroed, it is an empty zip. What `bytes` holds beforehand is a prefix with offsets adjusted. */
struct zip_builder {
    cld_buffer bytes;
    cld_buffer directory;
    uint64_t count;
    bool zip64;
    const char *comment;
};

void zip_builder_add(struct zip_builder *zip, struct zip_member member);

/* Appends the whole zip to `out`, and empties the builder. */
void zip_builder_finish(cld_buffer *out, struct zip_builder *zip);

#endif
