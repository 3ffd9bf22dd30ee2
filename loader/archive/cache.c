#include "loader/archive/cache.h"

#include <pthread.h>
#include <stdalign.h>
#include <stdbool.h>
#include <utlist.h>

#include "loader/base/memory.h"

enum {
    SLOT_LOCKS = 64,
    CACHE_LINE = 64,
    ALLOCATOR_OVERHEAD = 32,
};

struct cld_cache_item {
    cld_bytes *bytes;
    cld_derived *derived; /* Changes as a slot does. May be NULL. */
    cld_cache_slot *slot;
    bool used; /* Since the eviction hand last passed. Guarded by the slot's lock. */
    struct cld_cache_item *prev, *next;
};

struct slot_lock {
    alignas(CACHE_LINE) pthread_mutex_t lock;
    uint64_t hits;
};

/* A slot changes only under both `lock` and its slot lock, taken in that order. */
struct cld_cache {
    struct slot_lock slot_locks[SLOT_LOCKS];
    pthread_mutex_t lock;         /* Guards queue and usage. */
    struct cld_cache_item *queue; /* Second-chance order: the head is looked at next. */
    cld_cache_usage usage;
};

cld_cache *cld_cache_new(uint64_t budget)
{
    cld_cache *cache = cld_must(aligned_alloc(alignof(cld_cache), sizeof *cache));
    *cache = (cld_cache){.usage.budget = budget};
    pthread_mutex_init(&cache->lock, NULL);
    for (size_t i = 0; i < SLOT_LOCKS; i++)
        pthread_mutex_init(&cache->slot_locks[i].lock, NULL);
    return cache;
}

void cld_cache_free(cld_cache *cache)
{
    free(cache);
}

static struct slot_lock *lock_slot(cld_cache *cache, const cld_cache_slot *slot)
{
    struct slot_lock *held = &cache->slot_locks[(uintptr_t)slot / sizeof *slot % SLOT_LOCKS];
    pthread_mutex_lock(&held->lock);
    return held;
}

static uint64_t cost_of(const cld_bytes *bytes)
{
    return bytes->size + sizeof *bytes + sizeof(struct cld_cache_item) + ALLOCATOR_OVERHEAD;
}

cld_bytes *cld_cache_get(cld_cache *cache, cld_cache_slot *slot)
{
    struct slot_lock *held = lock_slot(cache, slot);
    cld_bytes *bytes = NULL;
    if (slot->item) {
        slot->item->used = true;
        bytes = cld_bytes_acquire(slot->item->bytes);
        held->hits++;
    }
    pthread_mutex_unlock(&held->lock);
    return bytes;
}

cld_derived *cld_derived_acquire(cld_derived *derived)
{
    atomic_fetch_add_explicit(&derived->references, 1, memory_order_relaxed);
    return derived;
}

cld_derived *cld_cache_get_derived(cld_cache *cache, cld_cache_slot *slot,
                                   cld_derived_test *matches, const void *wanted)
{
    struct slot_lock *held = lock_slot(cache, slot);
    cld_derived *derived = NULL;
    if (slot->item && slot->item->derived && matches(slot->item->derived, wanted)) {
        slot->item->used = true;
        derived = cld_derived_acquire(slot->item->derived);
        held->hits++;
    }
    pthread_mutex_unlock(&held->lock);
    return derived;
}

void cld_derived_release(cld_derived **derived)
{
    if (*derived && atomic_fetch_sub(&(*derived)->references, 1) == 1)
        (*derived)->destroy(*derived);
    *derived = NULL;
}

void cld_cache_put_derived(cld_cache *cache, cld_cache_slot *slot, cld_derived *derived)
{
    cld_derived *replaced = NULL;
    pthread_mutex_lock(&cache->lock);
    struct cld_cache_item *item = slot->item;
    uint64_t cost = item && item->derived ? 0 : CLD_DERIVED_BYTES;
    /* Bytes save more work than what is made of them, so none are evicted for this. */
    if (item && cache->usage.bytes + cost <= cache->usage.budget) {
        cache->usage.bytes += cost;
        struct slot_lock *held = lock_slot(cache, slot);
        replaced = item->derived;
        item->derived = cld_derived_acquire(derived);
        pthread_mutex_unlock(&held->lock);
    }
    pthread_mutex_unlock(&cache->lock);
    cld_derived_release(&replaced);
}

/* The caller holds the cache's lock, and no reader can reach `item` any more. */
static void discard(cld_cache *cache, struct cld_cache_item *item)
{
    DL_DELETE(cache->queue, item);
    cache->usage.bytes -= cost_of(item->bytes) + (item->derived ? CLD_DERIVED_BYTES : 0);
    cache->usage.entries--;
    cld_derived_release(&item->derived);
    cld_bytes_release(&item->bytes);
    free(item);
}

static void evict_one(cld_cache *cache)
{
    /* Readers keep setting `used`, so chances run out after one lap. */
    for (uint64_t chances = cache->usage.entries;; chances--) {
        struct cld_cache_item *item = cache->queue;
        struct slot_lock *held = lock_slot(cache, item->slot);
        bool spared = item->used && chances > 0;
        item->used = false;
        if (!spared)
            item->slot->item = NULL;
        pthread_mutex_unlock(&held->lock);
        if (!spared) {
            discard(cache, item);
            cache->usage.evictions++;
            return;
        }
        DL_DELETE(cache->queue, item);
        DL_APPEND(cache->queue, item);
    }
}

void cld_cache_put(cld_cache *cache, cld_cache_slot *slot, cld_bytes *bytes)
{
    uint64_t cost = cost_of(bytes);
    pthread_mutex_lock(&cache->lock);
    cache->usage.fills++;
    if (!slot->item && cost <= cache->usage.budget) {
        while (cache->usage.bytes + cost > cache->usage.budget)
            evict_one(cache);
        struct cld_cache_item *item = cld_alloc(sizeof *item);
        *item = (struct cld_cache_item){.bytes = cld_bytes_acquire(bytes), .slot = slot};
        DL_APPEND(cache->queue, item);
        cache->usage.bytes += cost;
        cache->usage.entries++;

        struct slot_lock *held = lock_slot(cache, slot);
        slot->item = item;
        pthread_mutex_unlock(&held->lock);
    }
    pthread_mutex_unlock(&cache->lock);
}

void cld_cache_drop(cld_cache *cache, cld_cache_slot *slots, size_t count)
{
    pthread_mutex_lock(&cache->lock);
    for (size_t i = 0; i < count; i++) {
        if (slots[i].item)
            discard(cache, slots[i].item);
        slots[i].item = NULL;
    }
    pthread_mutex_unlock(&cache->lock);
}

cld_cache_usage cld_cache_measure(cld_cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    cld_cache_usage usage = cache->usage;
    pthread_mutex_unlock(&cache->lock);
    for (size_t i = 0; i < SLOT_LOCKS; i++) {
        pthread_mutex_lock(&cache->slot_locks[i].lock);
        usage.hits += cache->slot_locks[i].hits;
        pthread_mutex_unlock(&cache->slot_locks[i].lock);
    }
    return usage;
}
