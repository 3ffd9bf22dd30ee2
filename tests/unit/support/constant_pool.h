/* The constants of a class file that a test builds. A zeroed pool is empty. */
#ifndef TESTS_UNIT_SUPPORT_CONSTANT_POOL_H
#define TESTS_UNIT_SUPPORT_CONSTANT_POOL_H

#include "loader/base/buffer.h"
#include "loader/format/class_file.h"

struct pool {
    cld_buffer bytes;
    unsigned count;
};

/* Big-endian. */
void put(cld_buffer *out, uint64_t value, unsigned width);

/* Each adds a constant, and returns its position. */
unsigned pool_constant(struct pool *pool, cld_tag tag, uint64_t value, unsigned width);
unsigned pool_text(struct pool *pool, const char *text);
unsigned pool_class(struct pool *pool, const char *name);
/* `first` is a class, or for a call site a bootstrap method. */
unsigned pool_member(struct pool *pool, cld_tag tag, unsigned first, const char *name,
                     const char *descriptor);

/* Empties `content`. */
void put_attribute(cld_buffer *out, struct pool *pool, const char *name, cld_buffer *content);

/* Appends a class file of Java 17, and empties the pool and what follows it. */
void put_class_file(cld_buffer *out, struct pool *pool, cld_buffer *body);

#endif
