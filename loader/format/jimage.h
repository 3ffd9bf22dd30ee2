/* lib/modules, the file that holds the classes of a JDK from 9 on. Little-endian images only. */
#ifndef CLD_FORMAT_JIMAGE_H
#define CLD_FORMAT_JIMAGE_H

#include <stdbool.h>
#include <stdint.h>

#include "loader/base/bytes.h"
#include "loader/base/error.h"

typedef struct {
    const char *module;
    char *name; /* Like java/lang/String.class. */
    uint64_t position;
    uint32_t stored_size;
    uint32_t size;
    bool is_compressed;
} cld_jimage_resource;

/* A zeroed image may be cleared. */
typedef struct {
    cld_jimage_resource *resources;
    size_t count;
    char *index;
    int fd; /* Borrowed. */
} cld_jimage;

cld_status cld_jimage_open(cld_jimage *out, int fd, cld_error *err);

/* Thread-safe. */
cld_status cld_jimage_read(cld_bytes **out, const cld_jimage *image,
                           const cld_jimage_resource *resource, cld_error *err);
void cld_jimage_clear(cld_jimage *image);

#endif
