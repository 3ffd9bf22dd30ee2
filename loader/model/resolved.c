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
    GROWTH = 8,
    MAX_WORDS = MIN_WORDS * GROWTH * GROWTH * GROWTH,
};

static_assert(2 * CLD_MAX_SNAPSHOT_ENTRIES + 2 < 1 << CANDIDATE_BITS, "candidates fit");
static_assert(CLD_MAX_LOADERS <= 1 << LOADER_BITS, "loaders fit");
static_assert(CLD_ANY_JAVA < 1 << JAVA_BITS, "versions fit");
static_assert(MAX_WORDS <= 1 << TAG_BITS, "a word's tag tells its place");

struct cld_resolved_words {
    struct cld_resolved_words *outgrown; /* Kept, since a reader may still be looking at them. */
    uint32_t count;
    _Atomic uint64_t at[];
};

static struct cld_resolved_words *new_words(uint32_t count, struct cld_resolved_words *outgrown)
{
    struct cld_resolved_words *words =
        cld_alloc_zeroed(1, sizeof *words + count * sizeof *words->at);
    words->outgrown = outgrown;
    words->count = count;
    return words;
}

void cld_resolved_init(cld_resolved *table)
{
    table->newest = cld_alloc(sizeof *table->newest);
    atomic_init(table->newest, new_words(MIN_WORDS, NULL));
}

static struct cld_resolved_words *words_of(const cld_resolved *table)
{
    return atomic_load_explicit(table->newest, memory_order_acquire);
}

void cld_resolved_clear(cld_resolved *table)
{
    for (struct cld_resolved_words *words = table->newest ? words_of(table) : NULL, *next; words;
         words = next) {
        next = words->outgrown;
        free(words);
    }
    free((void *)table->newest);
    *table = (cld_resolved){0};
}

static _Atomic uint64_t *word_at(struct cld_resolved_words *words, uint64_t tag, unsigned way)
{
    return &words->at[(tag & (words->count - 1)) ^ way];
}

static uint64_t load(const _Atomic uint64_t *word)
{
    return atomic_load_explicit(word, memory_order_relaxed);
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
    uint64_t word = load(word_at(words_of(table), tag_of(hash), way));
    return word >> TAG_SHIFT == tag_of(hash) && unpack(out, word);
}

cld_memory *cld_resolved_list(size_t *count, const cld_resolved *table)
{
    const struct cld_resolved_words *words = words_of(table);
    cld_memory *memories = cld_alloc(words->count * sizeof *memories);
    *count = 0;
    for (uint32_t i = 0; i < words->count; i++)
        *count += unpack(&memories[*count], load(&words->at[i]));
    return memories;
}

size_t cld_resolved_count(const cld_resolved *table)
{
    size_t count;
    free(cld_resolved_list(&count, table));
    return count;
}

/* The first free way; or the last, which then forgets. */
static _Atomic uint64_t *place_for(struct cld_resolved_words *words, uint64_t word)
{
    unsigned way = 0;
    while (way < CLD_RESOLVED_WAYS - 1 && load(word_at(words, word >> TAG_SHIFT, way)))
        way++;
    return word_at(words, word >> TAG_SHIFT, way);
}

/* Returns the table's newest words, which are another thread's if that was first. */
static struct cld_resolved_words *grow(const cld_resolved *table, struct cld_resolved_words *words)
{
    struct cld_resolved_words *larger = new_words(words->count * GROWTH, words);
    for (uint32_t i = 0; i < words->count; i++) {
        uint64_t word = load(&words->at[i]);
        if (word)
            atomic_store_explicit(place_for(larger, word), word, memory_order_relaxed);
    }
    if (atomic_compare_exchange_strong(table->newest, &words, larger))
        return larger;
    free(larger);
    return words;
}

/* A race loses a memory, never falsifies one. */
void cld_resolved_put(const cld_resolved *table, uint32_t hash, cld_memory memory)
{
    uint64_t word = tag_of(hash) << TAG_SHIFT |
                    (uint64_t)memory.java << (CANDIDATE_BITS + LOADER_BITS) |
                    (uint64_t)memory.loader << CANDIDATE_BITS | memory.candidate;
    struct cld_resolved_words *words = words_of(table);
    if (words->count < MAX_WORDS && load(place_for(words, word)))
        words = grow(table, words);
    atomic_store_explicit(place_for(words, word), word, memory_order_relaxed);
}
