#include "server/namespace/check_cache.h"

#include "loader/base/limits.h"

#define MAX_KEPT_BYTES (32 * CLD_MIB)

/* In the caches of all namespaces. */
static atomic_size_t kept_bytes;

static void drop(cld_bytes **report)
{
    kept_bytes -= *report ? (*report)->size : 0;
    cld_bytes_release(report);
}

cld_bytes *check_cache_find(struct check_cache *cache, const cld_digest *snapshot)
{
    lock_take(&cache->lock);
    cld_bytes *report = cache->report && cld_digest_equal(&cache->snapshot, snapshot)
                            ? cld_bytes_acquire(cache->report)
                            : NULL;
    lock_release(&cache->lock);
    return report;
}

void check_cache_keep(struct check_cache *cache, const cld_digest *snapshot, cld_bytes *report)
{
    lock_take(&cache->lock);
    drop(&cache->report);
    cache->report = cld_bytes_acquire(report);
    cache->snapshot = *snapshot;
    kept_bytes += report->size;
    if (kept_bytes > MAX_KEPT_BYTES)
        drop(&cache->report);
    lock_release(&cache->lock);
}

void check_cache_clear(struct check_cache *cache)
{
    drop(&cache->report);
}
