/* The snapshot that a URL last stood for, of those that the cache can start. */
#ifndef CLIENT_CACHE_LAST_START_H
#define CLIENT_CACHE_LAST_START_H

#include "client/cache/cache.h"
#include "client/fetch/version.h"

/* The URL as the cache knows it: without a token, and with its loader. The caller frees it. */
char *last_start_key(const struct remote *address, const char *loader);

/* From the cache or its `other`, whichever was written later. Zeroed if none is sound. */
struct version last_start_read(const struct cache *cache, const char *key);

cld_status last_start_write(const struct cache *cache, const char *key,
                            const struct version *version, cld_error *err);

#endif
