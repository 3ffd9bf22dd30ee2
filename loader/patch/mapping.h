/*
 * A whole file as memory. Its pages are the kernel's to reclaim, so a large jar does not count as
 * the process's own, and it stays readable after the file has been removed. It is only for files
 * that are replaced and never rewritten: reading past a new end would be SIGBUS.
 */
#ifndef CLD_PATCH_MAPPING_H
#define CLD_PATCH_MAPPING_H

#include <stddef.h>
#include <stdint.h>

#include "loader/base/error.h"

/* A zeroed mapping is empty, and may be closed. */
typedef struct {
    void *data;
    size_t size;
} cld_mapping;

/* Read-only, and nothing is read yet. The descriptor stays the caller's. CLD_TOO_LARGE past
 * `max_size`. */
cld_status cld_mapping_open(cld_mapping *out, int fd, uint64_t max_size, cld_error *err);

/* Gives an empty file its size, with room on the disk for all of it, and maps it for writing. */
cld_status cld_mapping_create(cld_mapping *out, int fd, size_t size, cld_error *err);

/* Reads all of it now, so that a failing disk is an error here and not a signal later. */
cld_status cld_mapping_load(const cld_mapping *mapping, cld_error *err);

void cld_mapping_close(cld_mapping *mapping);

#endif
