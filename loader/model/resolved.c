#include "loader/model/resolved.h"

#include <assert.h>

#include "loader/base/limits.h"
#include "loader/base/memory.h"

/* From the low end of a word: candidate, loader, Java version, and the top bits of the hash. */
enum {
    CANDIDATE_BITS = 24,
    LOADER_BITS = 10,
    JAVA_BITS = 10,
    TAG_SHIFT = CANDIDATE_BITS + LOADER_BITS + JAVA_BITS,
    TAG_BITS = 64 - TAG_SHIFT,
    MIN_WORDS = 64,
    MAX_WORDS = 32768,
};

static_assert(2 * CLD_MAX_SNAPSHOT_ENTRIES < 1 << CANDIDATE_BITS, "candidates fit");
static_assert(CLD_MAX_LOADERS <= 1 << LOADER_BITS, "loaders fit");
static_assert(CLD_ANY_JAVA < 1 << JAVA_BITS, "versions fit");

void cld_resolved_init(cld_resolved *table, size_t visible_names)
{
    uint32_t count = MIN_WORDS;
    while (count < 4 * visible_names && count < MAX_WORDS)
        count *= 2;
    *table = (cld_resolved){cld_alloc_zeroed(count, sizeof *table->words), count - 1};
}

void cld_resolved_clear(cld_resolved *table)
{
    free((void *)table->words);
    *table = (cld_resolved){0};
}

static _Atomic uint64_t *word_at(const cld_resolved *table, uint32_t hash, unsigned way)
{
    return &table->words[(hash & table->mask) ^ way];
}

static uint64_t tag_of(uint32_t hash)
{
    return hash >> (32 - TAG_BITS);
}

static bool unpack(cld_memory *out, uint64_t word)
{
    out->candidate = word & ((1U << CANDIDATE_BITS) - 1);
    out->loader = word >> CANDIDATE_BITS & ((1U << LOADER_BITS) - 1);
    out->java = word >> (CANDIDATE_BITS + LOADER_BITS) & ((1U << JAVA_BITS) - 1);
    return word != 0;
}

bool cld_resolved_get(cld_memory *out, const cld_resolved *table, uint32_t hash, unsigned way)
{
    uint64_t word = atomic_load_explicit(word_at(table, hash, way), memory_order_relaxed);
    return word >> TAG_SHIFT == tag_of(hash) && unpack(out, word);
}

bool cld_resolved_at(cld_memory *out, const cld_resolved *table, uint32_t place)
{
    return unpack(out, atomic_load_explicit(&table->words[place], memory_order_relaxed));
}

size_t cld_resolved_count(const cld_resolved *table)
{
    size_t count = 0;
    cld_memory memory;
    for (uint32_t place = 0; place <= table->mask; place++)
        count += cld_resolved_at(&memory, table, place);
    return count;
}

void cld_resolved_put(const cld_resolved *table, uint32_t hash, cld_memory memory)
{
    /* The first free way, else the last. A race loses a memory, never falsifies one. */
    unsigned way = 0;
    while (way < CLD_RESOLVED_WAYS - 1 &&
           atomic_load_explicit(word_at(table, hash, way), memory_order_relaxed))
        way++;
    uint64_t word = tag_of(hash) << TAG_SHIFT |
                    (uint64_t)memory.java << (CANDIDATE_BITS + LOADER_BITS) |
                    (uint64_t)memory.loader << CANDIDATE_BITS | memory.candidate;
    atomic_store_explicit(word_at(table, hash, way), word, memory_order_relaxed);
}
