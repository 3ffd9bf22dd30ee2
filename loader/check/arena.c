#include "loader/check/arena.h"

#include <string.h>
#include <sys/mman.h>

#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

/* More than the outline of any class within CLD_MAX_DOCUMENT_BYTES takes. */
#define ROOM_PAST_LIMIT (192 * CLD_MIB)
#define STEP_BYTES (4 * CLD_MIB)

enum {
    FIRST_SLOT_COUNT = 4096
};

struct cld_text_slot {
    uint32_t hash;
    uint32_t offset; /* 0 for a free slot. */
};

static void *map(size_t size, int protection)
{
    void *mapped = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        return NULL;
    /* Look-ups land all over it. A small check stays within the first step, on small pages. */
    if (size > STEP_BYTES)
        madvise((char *)mapped + STEP_BYTES, size - STEP_BYTES, MADV_HUGEPAGE);
    return mapped;
}

static void *take(cld_arena *arena, size_t size)
{
    arena->used += size;
    if (arena->used > arena->writable) {
        arena->writable = (arena->used / STEP_BYTES + 1) * STEP_BYTES;
        if (arena->writable > arena->reserved ||
            mprotect(arena->base, arena->writable, PROT_READ | PROT_WRITE) != 0)
            abort(); /* As cld_alloc does. */
    }
    return arena->base + arena->used - size;
}

/* Not from malloc, which would keep each outgrown table for the thread that freed it. */
static void resize_slots(cld_arena *arena, size_t count)
{
    struct cld_text_slot *slots = cld_must(map(count * sizeof *slots, PROT_READ | PROT_WRITE));
    for (size_t i = 0; i < arena->slot_count; i++) {
        size_t at = arena->slots[i].hash;
        while (arena->slots[i].offset && slots[at & (count - 1)].offset)
            at++;
        if (arena->slots[i].offset)
            slots[at & (count - 1)] = arena->slots[i];
    }
    if (arena->slots)
        munmap(arena->slots, arena->slot_count * sizeof *slots);
    arena->slots = slots;
    arena->slot_count = count;
}

cld_status cld_arena_open(cld_arena *arena, size_t limit, cld_error *err)
{
    *arena = (cld_arena){.limit = limit, .reserved = limit + ROOM_PAST_LIMIT};
    arena->base = map(arena->reserved, PROT_NONE);
    if (!arena->base)
        return cld_fail_errno(err, "cannot reserve %zu MiB of addresses",
                              (size_t)(arena->reserved / CLD_MIB));
    take(arena, 1);
    resize_slots(arena, FIRST_SLOT_COUNT);
    return CLD_OK;
}

void cld_arena_close(cld_arena *arena)
{
    if (arena->base) {
        munmap(arena->base, arena->reserved);
        munmap(arena->slots, arena->slot_count * sizeof *arena->slots);
    }
    *arena = (cld_arena){0};
}

bool cld_arena_is_full(const cld_arena *arena)
{
    return arena->used + arena->slot_count * sizeof *arena->slots > arena->limit;
}

void *cld_arena_alloc(cld_arena *arena, size_t count, size_t size)
{
    take(arena, -arena->used % sizeof(uint64_t));
    return take(arena, count * size);
}

const char *cld_arena_text(cld_arena *arena, const char *text, size_t length)
{
    if (length == 0)
        return arena->base;
    if (arena->text_count >= arena->slot_count / 4 * 3)
        resize_slots(arena, 2 * arena->slot_count);
    uint32_t hash = cld_hash(text, length);
    for (size_t at = hash;; at++) {
        struct cld_text_slot *slot = &arena->slots[at & (arena->slot_count - 1)];
        char *kept = arena->base + slot->offset;
        if (!slot->offset) {
            kept = memcpy(take(arena, length + 1), text, length);
            *slot = (struct cld_text_slot){hash, (uint32_t)(kept - arena->base)};
            arena->text_count++;
            return kept;
        }
        if (slot->hash == hash && strncmp(kept, text, length) == 0 && !kept[length])
            return kept;
    }
}
