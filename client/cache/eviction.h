/* Keeps the cache within its limit. */
#ifndef CLIENT_CACHE_EVICTION_H
#define CLIENT_CACHE_EVICTION_H

#include "client/cache/cache.h"

/*
 * Evicts the least recently used items until so many more bytes fit, or until all that is left is
 * in use. The caller holds its own tree. A size of the whole limit evicts all that it may.
 */
void cache_make_room(const struct cache *cache, uint64_t bytes);

#endif
