/* Immutable bytes with a reference count, so that a reply can outlive its cache entry. */
#ifndef CLD_BASE_BYTES_H
#define CLD_BASE_BYTES_H

#include <stdatomic.h>
#include <stddef.h>

typedef struct {
    atomic_size_t references;
    size_t size;
    char data[]; /* Followed by a NUL that `size` does not count. */
} cld_bytes;

/* The caller fills `data` before sharing it. */
cld_bytes *cld_bytes_new(size_t size);
cld_bytes *cld_bytes_copy(const void *data, size_t size);
cld_bytes *cld_bytes_acquire(cld_bytes *bytes);
void cld_bytes_release(cld_bytes **bytes);

#endif
