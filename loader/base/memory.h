/*
 * Allocation that cannot fail. Every size that input controls is held to limits.h first, so
 * running out of memory is the machine's fault, and a restart is the only sound recovery.
 */
#ifndef CLD_BASE_MEMORY_H
#define CLD_BASE_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

#include "loader/base/error.h"

#define CLD_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CLD_MIN(a, b) ((a) < (b) ? (a) : (b))
#define CLD_MAX(a, b) ((a) > (b) ? (a) : (b))

/* Aborts on NULL; for what other libraries allocate. */
void *cld_must(void *allocated) __attribute__((returns_nonnull));

void *cld_alloc(size_t size) __attribute__((returns_nonnull));
void *cld_alloc_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
char *cld_format(const char *format, ...) CLD_PRINTF(1, 2) __attribute__((returns_nonnull));

/* NULL copies to NULL. */
char *cld_copy_text(const char *text);

/* Returns `items` with a zeroed slot at `count`. The capacity is implied: a power of two. */
void *cld_grow(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

/* Appends a zeroed item to an array that only CLD_PUSH has grown, and yields its address. */
#define CLD_PUSH(items, count)                                                                     \
    ((items) = cld_grow((items), (count), sizeof(__typeof__(*(items)))), &(items)[(count)++])

#endif
