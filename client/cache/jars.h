/* The jars of one start, as files in the cache. */
#ifndef CLIENT_CACHE_JARS_H
#define CLIENT_CACHE_JARS_H

#include "client/cache/cache.h"
#include "client/cache/checksum.h"
#include "client/fetch/version.h"
#include "loader/store/description.h"

struct cached_jar {
    const cld_source_spec *source; /* The first with this digest. */
    char *path;
    struct checksum checksum;
    cld_jar *jar;
};

/* A zeroed set is empty. */
struct jars {
    struct cached_jar *all; /* One for each digest, in their order. */
    size_t count;
    cld_cache *inflated;
};

/* Adds the names of the cache's items that hold the description's jars. */
void jars_add_items(cld_list *out, const cld_description *description);

/*
 * Opens every jar of the description, having fetched in parallel those that the cache lacks or has
 * damaged. The description's sources must outlive the set, which is to be cleared in any case.
 * `earlier` is the snapshot that this URL last started, or a zeroed one. Its jars are the first
 * choice for a patch to apply to.
 */
cld_status jars_obtain(struct jars *jars, const cld_description *description,
                       const struct version *earlier, const struct cache *cache,
                       struct hosts *hosts, const struct reporter *reporter, cld_error *err);

const struct cached_jar *jars_find(const struct jars *jars, const cld_source_spec *source);
void jars_clear(struct jars *jars);

#endif
