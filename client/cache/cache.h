/*
 * Where things are in the disk cache, which the launcher shares. docs/cache.md describes it. Each
 * item has a folder, whose time says when it was last used.
 *
 * In this folder, CLD_NO_SPACE and CLD_IO mean that the cache cannot be written.
 */
#ifndef CLIENT_CACHE_CACHE_H
#define CLIENT_CACHE_CACHE_H

#include <stdbool.h>
#include <stdint.h>

#include "loader/base/error.h"

struct cache {
    char *folder; /* As the user knows it. */
    char *root; /* Absolute, without symlinks, and with the format's name. NULL if it cannot be. */
    uint64_t limit;
    const struct cache *other; /* One whose jars need no download; or NULL. */
};

/* `folder` is NULL for the user's usual one. It is made if it can be. */
void cache_open(struct cache *out, const char *folder, uint64_t limit);

/*
 * The stand-in for a cache that cannot be written, under $TMPDIR. It outlasts the process, since
 * nothing is left to remove it once java runs. Unless `make`, one that is not there has no root.
 */
void cache_open_temporary(struct cache *out, const struct cache *real, bool make);

void cache_close(struct cache *cache);

/* The folder of an item such as "jars/{sha256}", which this marks as used. The caller frees it. */
char *cache_use_item(const struct cache *cache, const char *item);

/* As much of the text as makes a safe file name, as the launcher spells it. */
char *cache_file_name(const char *untrusted);

#endif
