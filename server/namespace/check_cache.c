#include "server/namespace/check_cache.h"

cld_bytes *check_cache_find(struct check_cache *cache, const cld_digest *snapshot)
{
    lock_take(&cache->lock);
    cld_bytes *report =
        cld_digest_equal(&cache->snapshot, snapshot) ? cld_bytes_acquire(cache->report) : NULL;
    lock_release(&cache->lock);
    return report;
}

void check_cache_keep(struct check_cache *cache, const cld_digest *snapshot, cld_bytes *report)
{
    lock_take(&cache->lock);
    cld_bytes *previous = cache->report;
    cache->report = cld_bytes_acquire(report);
    cache->snapshot = *snapshot;
    lock_release(&cache->lock);
    cld_bytes_release(&previous);
}

void check_cache_clear(struct check_cache *cache)
{
    cld_bytes_release(&cache->report);
}
