/*
 * The one way that binary parsers read. A read past the end yields zero and sets `overrun`,
 * which stays set, so a parser may read a whole structure and check once.
 */
#ifndef CLD_BASE_CURSOR_H
#define CLD_BASE_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const uint8_t *data;
    size_t size;
    size_t offset;
    bool overrun;
} cld_cursor;

static inline cld_cursor cld_cursor_at(const void *data, size_t size, uint64_t offset)
{
    bool outside = offset > size;
    return (cld_cursor){data, size, outside ? size : (size_t)offset, outside};
}

/* Lends the next `length` bytes, or returns NULL. */
static inline const uint8_t *cld_cursor_take(cld_cursor *cursor, uint64_t length)
{
    if (cursor->overrun || length > cursor->size - cursor->offset) {
        cursor->overrun = true;
        return NULL;
    }
    cursor->offset += (size_t)length;
    return cursor->data + cursor->offset - length;
}

static inline uint64_t cld_cursor_little_endian(cld_cursor *cursor, unsigned width)
{
    const uint8_t *bytes = cld_cursor_take(cursor, width);
    uint64_t value = 0;
    for (unsigned i = width; bytes && i > 0; i--)
        value = value << 8 | bytes[i - 1];
    return value;
}

static inline uint64_t cld_cursor_big_endian(cld_cursor *cursor, unsigned width)
{
    const uint8_t *bytes = cld_cursor_take(cursor, width);
    uint64_t value = 0;
    for (unsigned i = 0; bytes && i < width; i++)
        value = value << 8 | bytes[i];
    return value;
}

#endif
