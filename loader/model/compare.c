#include "loader/model/compare.h"

#include <string.h>

#include "loader/archive/entry.h"

static bool streams_identical(cld_stream *a, cld_stream *b)
{
    char block_a[16 * 1024], block_b[sizeof block_a];
    size_t got = 0, got_b = 0;
    cld_error ignored;
    do {
        if (cld_stream_read(&got, a, block_a, sizeof block_a, &ignored) != CLD_OK ||
            cld_stream_read(&got_b, b, block_b, sizeof block_b, &ignored) != CLD_OK ||
            got != got_b || memcmp(block_a, block_b, got) != 0)
            return false;
    } while (got > 0);
    return true;
}

bool cld_copies_identical(const cld_copy *a, const cld_copy *b)
{
    if (a->entry->size != b->entry->size || a->entry->crc != b->entry->crc)
        return false;
    if (a->entry == b->entry)
        return true;
    cld_stream *first = NULL, *second = NULL;
    cld_error ignored;
    bool identical = cld_stream_open(&first, a->source->jar, a->entry, &ignored) == CLD_OK &&
                     cld_stream_open(&second, b->source->jar, b->entry, &ignored) == CLD_OK &&
                     streams_identical(first, second);
    cld_stream_close(first);
    cld_stream_close(second);
    return identical;
}
