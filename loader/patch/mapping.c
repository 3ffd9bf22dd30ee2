#include "loader/patch/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>

static cld_status map(cld_mapping *out, int fd, size_t size, int protection, cld_error *err)
{
    void *data = size ? mmap(NULL, size, protection, MAP_SHARED, fd, 0) : NULL;
    if (data == MAP_FAILED)
        return cld_fail_errno(err, "cannot map it");
    *out = (cld_mapping){data, size};
    return CLD_OK;
}

cld_status cld_mapping_open(cld_mapping *out, int fd, uint64_t max_size, cld_error *err)
{
    struct stat file;
    if (fstat(fd, &file) != 0)
        return cld_fail_errno(err, "cannot measure it");
    if ((uint64_t)file.st_size > max_size)
        return cld_fail(err, CLD_TOO_LARGE, "it is larger than %" PRIu64 " bytes", max_size);
    return map(out, fd, (size_t)file.st_size, PROT_READ, err);
}

cld_status cld_mapping_create(cld_mapping *out, int fd, size_t size, cld_error *err)
{
    errno = posix_fallocate(fd, 0, (off_t)size);
    if (errno != 0)
        return cld_fail_errno(err, "cannot make room for it");
    return map(out, fd, size, PROT_READ | PROT_WRITE, err);
}

cld_status cld_mapping_load(const cld_mapping *mapping, cld_error *err)
{
    /* Linux before 5.14 does not know the advice, and reads each page when it is first used. */
    if (madvise(mapping->data, mapping->size, MADV_POPULATE_READ) == 0 || errno == EINVAL)
        return CLD_OK;
    return cld_fail(err, CLD_IO, "the disk cannot give all of it");
}

void cld_mapping_close(cld_mapping *mapping)
{
    if (mapping->data)
        munmap(mapping->data, mapping->size);
    *mapping = (cld_mapping){0};
}
