#include "tests/unit/support/constant_pool.h"

#include <string.h>

void put(cld_buffer *out, uint64_t value, unsigned width)
{
    while (width-- > 0)
        cld_buffer_append(out, &(uint8_t){(uint8_t)(value >> 8 * width)}, 1);
}

unsigned pool_constant(struct pool *pool, cld_tag tag, uint64_t value, unsigned width)
{
    put(&pool->bytes, tag, 1);
    put(&pool->bytes, value, width);
    return ++pool->count;
}

unsigned pool_text(struct pool *pool, const char *text)
{
    unsigned position = pool_constant(pool, CLD_TAG_UTF8, strlen(text), 2);
    cld_buffer_append_text(&pool->bytes, text);
    return position;
}

unsigned pool_class(struct pool *pool, const char *name)
{
    return pool_constant(pool, CLD_TAG_CLASS, pool_text(pool, name), 2);
}

unsigned pool_member(struct pool *pool, cld_tag tag, unsigned first, const char *name,
                     const char *descriptor)
{
    unsigned texts = pool_text(pool, name) << 16;
    texts |= pool_text(pool, descriptor);
    unsigned signature = pool_constant(pool, CLD_TAG_NAME_AND_TYPE, texts, 4);
    return pool_constant(pool, tag, first << 16 | signature, 4);
}

void put_attribute(cld_buffer *out, struct pool *pool, const char *name, cld_buffer *content)
{
    put(out, pool_text(pool, name), 2);
    put(out, content->size, 4);
    cld_buffer_append(out, content->data, content->size);
    cld_buffer_clear(content);
}

void put_class_file(cld_buffer *out, struct pool *pool, cld_buffer *body)
{
    put(out, 0xCAFEBABE, 4);
    put(out, CLD_MAJOR_OFFSET + 17, 4);
    put(out, pool->count + 1, 2);
    cld_buffer_append(out, pool->bytes.data, pool->bytes.size);
    cld_buffer_append(out, body->data, body->size);
    cld_buffer_clear(&pool->bytes);
    cld_buffer_clear(body);
}
