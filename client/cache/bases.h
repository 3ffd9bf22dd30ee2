/* Finds in the cache an earlier version of a jar, to which a patch could apply. */
#ifndef CLIENT_CACHE_BASES_H
#define CLIENT_CACHE_BASES_H

#include "client/cache/cache.h"
#include "client/fetch/version.h"
#include "loader/patch/mapping.h"
#include "loader/store/description.h"

/* A zeroed base is none. It is unchecked, since the digest of what a patch gives is checked. */
struct base {
    cld_digest digest;
    cld_mapping content; /* It outlasts the jar's eviction. The owner closes it. */
};

struct bases;

/*
 * `wanted` names the items of the snapshot that is starting, sorted. `earlier` is the snapshot that
 * its URL last started, or a zeroed one. All three are borrowed.
 */
struct bases *bases_new(const struct cache *cache, const cld_list *wanted,
                        const struct version *earlier);
void bases_free(struct bases *bases);

/* None for a jar that is too small to be worth a request, or too large to be patched. */
struct base bases_find(struct bases *bases, const cld_source_spec *source);

/* How much of a file's name comes before its version: 4 for shop-1.5-SNAPSHOT.jar and shop.jar. */
size_t length_before_version(const char *name);

#endif
