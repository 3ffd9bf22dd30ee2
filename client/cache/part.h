/*
 * A file that is written under a name of its own and then renamed, so that other processes see all
 * of it or nothing. None is synced: after a power cut, checksums find what did not reach the disk.
 *
 * CLD_STALE means that another process removed something meanwhile, and another try may succeed.
 */
#ifndef CLIENT_CACHE_PART_H
#define CLIENT_CACHE_PART_H

#include <stdbool.h>
#include <stddef.h>

#include "loader/base/error.h"

/* A zeroed part may be discarded. */
struct part {
    char *path;
    char *target;
    int fd;
};

/* Makes the target's folder too. */
cld_status part_open(struct part *out, const char *target, cld_error *err);
cld_status part_write(struct part *part, const void *data, size_t size, cld_error *err);

/* Both leave it zeroed. */
cld_status part_commit(struct part *part, cld_error *err);
void part_discard(struct part *part);

cld_status put_file(const char *target, const void *data, size_t size, cld_error *err);

/* A hard link, or where the file system refuses one, a copy. */
cld_status put_link(const char *target, const char *source, cld_error *err);

/* Removes the parts in a folder that nobody has written to for a while. */
void sweep_parts(const char *folder);

/* Gives the failure of a call on the cache's files one of this folder's statuses. */
cld_status fail_in_cache(cld_error *err);

#endif
