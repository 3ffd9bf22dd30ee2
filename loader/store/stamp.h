/* Tells a file from any other, and from itself before a write. All its hard links have the same. */
#ifndef CLD_STORE_STAMP_H
#define CLD_STORE_STAMP_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

#include "loader/base/clock.h"

/* Without the time of the last change, which every new link moves. */
typedef struct {
    struct cld_inode {
        uint64_t device, number;
    } inode;
    uint64_t size;
    uint64_t modified;
} cld_stamp;

static inline cld_stamp cld_stamp_of(const struct stat *file)
{
    return (cld_stamp){{file->st_dev, file->st_ino},
                       (uint64_t)file->st_size,
                       (uint64_t)file->st_mtim.tv_sec * CLD_NANOSECONDS_PER_SECOND +
                           (uint64_t)file->st_mtim.tv_nsec};
}

/* Zeroed where there is no file. */
static inline cld_stamp cld_stamp_at(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 ? cld_stamp_of(&file) : (cld_stamp){0};
}

static inline cld_stamp cld_stamp_of_open(int fd)
{
    struct stat file;
    return fstat(fd, &file) == 0 ? cld_stamp_of(&file) : (cld_stamp){0};
}

static inline bool cld_stamp_exists(cld_stamp stamp)
{
    return stamp.inode.number != 0;
}

/* False for two that are of no file. */
static inline bool cld_stamp_equal(cld_stamp a, cld_stamp b)
{
    return cld_stamp_exists(a) && memcmp(&a, &b, sizeof a) == 0;
}

#endif
