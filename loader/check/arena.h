/*
 * The memory of a check: one mapping that only grows, and goes back to the system whole. It holds
 * each text once, so equal texts have equal addresses. For one thread at a time.
 */
#ifndef CLD_CHECK_ARENA_H
#define CLD_CHECK_ARENA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "loader/base/error.h"

/* A zeroed arena may be closed. */
typedef struct {
    char *base;
    size_t limit;

    /* The rest is private. */
    size_t used, writable, reserved;
    struct cld_text_slot *slots;
    size_t slot_count, text_count;
} cld_arena;

cld_status cld_arena_open(cld_arena *arena, size_t limit, cld_error *err);
void cld_arena_close(cld_arena *arena);

/* Allocation cannot fail, so callers ask this first. There is room for one class past the limit. */
bool cld_arena_is_full(const cld_arena *arena);

/* Zeroed. */
void *cld_arena_alloc(cld_arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));

/* The arena's copy, with a NUL. The empty text is at `base`. */
const char *cld_arena_text(cld_arena *arena, const char *text, size_t length)
    __attribute__((returns_nonnull));

#endif
