#include "loader/base/bytes.h"

#include <string.h>

#include "loader/base/memory.h"

cld_bytes *cld_bytes_new(size_t size)
{
    cld_bytes *bytes = cld_alloc(sizeof *bytes + size + 1);
    atomic_init(&bytes->references, 1);
    bytes->size = size;
    bytes->data[size] = '\0';
    return bytes;
}

cld_bytes *cld_bytes_copy(const void *data, size_t size)
{
    cld_bytes *bytes = cld_bytes_new(size);
    if (size)
        memcpy(bytes->data, data, size);
    return bytes;
}

cld_bytes *cld_bytes_acquire(cld_bytes *bytes)
{
    atomic_fetch_add_explicit(&bytes->references, 1, memory_order_relaxed);
    return bytes;
}

void cld_bytes_release(cld_bytes **bytes)
{
    if (*bytes && atomic_fetch_sub(&(*bytes)->references, 1) == 1)
        free(*bytes);
    *bytes = NULL;
}
