/* The latest report of a check without options, as JSON text. Thread-safe. */
#ifndef SERVER_NAMESPACE_CHECK_CACHE_H
#define SERVER_NAMESPACE_CHECK_CACHE_H

#include "loader/base/bytes.h"
#include "loader/base/digest.h"
#include "server/runtime/lock.h"

struct check_cache {
    struct lock lock; /* Guards the rest. */
    cld_digest snapshot;
    cld_bytes *report;
};

/* A new reference, or NULL. */
cld_bytes *check_cache_find(struct check_cache *cache, const cld_digest *snapshot);
/* Unless the caches of all namespaces together are full. */
void check_cache_keep(struct check_cache *cache, const cld_digest *snapshot, cld_bytes *report);
void check_cache_clear(struct check_cache *cache);

#endif
