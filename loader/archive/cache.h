/*
 * Inflated entries, under one byte budget. A jar has a slot for each entry and is opened once per
 * digest, so a slot is the key (source digest, entry) and a hit needs no hashing.
 * Every function is thread-safe. A hit takes one of many slot locks and nothing else.
 */
#ifndef CLD_ARCHIVE_CACHE_H
#define CLD_ARCHIVE_CACHE_H

#include <stdbool.h>
#include <stdint.h>

#include "loader/base/bytes.h"

typedef struct cld_cache cld_cache;

/* Zeroed when empty. Only the cache looks inside. */
typedef struct {
    struct cld_cache_item *item;
} cld_cache_slot;

/*
 * Something made from an entry's bytes, that the cache keeps for as long as it keeps them. It is
 * the first member of its maker's structure, and counts as CLD_DERIVED_BYTES.
 */
typedef struct cld_derived {
    atomic_size_t references;
    void (*destroy)(struct cld_derived *derived);
} cld_derived;

#define CLD_DERIVED_BYTES 1536

typedef struct {
    uint64_t budget;
    uint64_t bytes; /* Bookkeeping included. */
    uint64_t entries;
    uint64_t hits;
    uint64_t fills;
    uint64_t evictions;
} cld_cache_usage;

cld_cache *cld_cache_new(uint64_t budget);

/* Every slot must have been dropped. */
void cld_cache_free(cld_cache *cache);

/* A new reference, or NULL. */
cld_bytes *cld_cache_get(cld_cache *cache, cld_cache_slot *slot);

/* Takes a reference of its own, unless `bytes` alone would exceed the budget. */
void cld_cache_put(cld_cache *cache, cld_cache_slot *slot, cld_bytes *bytes);

/* A new reference if there is one that `matches` accepts, else NULL. The test runs under a lock. */
typedef bool cld_derived_test(const cld_derived *derived, const void *wanted);
cld_derived *cld_cache_get_derived(cld_cache *cache, cld_cache_slot *slot,
                                   cld_derived_test *matches, const void *wanted);
cld_derived *cld_derived_acquire(cld_derived *derived);
void cld_derived_release(cld_derived **derived);

/* Takes a reference of its own in place of any other, unless the slot is empty or room is short. */
void cld_cache_put_derived(cld_cache *cache, cld_cache_slot *slot, cld_derived *derived);

/* Empties slots whose owner is about to free them. */
void cld_cache_drop(cld_cache *cache, cld_cache_slot *slots, size_t count);

cld_cache_usage cld_cache_measure(cld_cache *cache);

#endif
