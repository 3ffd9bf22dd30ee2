#include "loader/store/draft.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "loader/base/file.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"

cld_status cld_draft_open(cld_draft *out, const cld_folder *folder, cld_error *err)
{
    char *path = cld_path_join(folder->drafts, "XXXXXX");
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0) {
        cld_fail_errno(err, "cannot write in the store");
        free(path);
        return cld_failed(err->status);
    }
    *out = (cld_draft){.path = path, .fd = fd};
    return CLD_OK;
}

cld_status cld_check_archive_size(uint64_t size, cld_error *err)
{
    if (size <= CLD_MAX_ARCHIVE_BYTES)
        return CLD_OK;
    return cld_fail(err, CLD_TOO_LARGE,
                    "larger than the limit of %" PRIu64 " GiB for an archive; split it",
                    CLD_MAX_ARCHIVE_BYTES / CLD_GIB);
}

cld_status cld_draft_write(cld_draft *draft, const void *data, size_t size, cld_error *err)
{
    draft->size += size;
    CLD_TRY(cld_check_archive_size(draft->size, err));
    return cld_file_write_all(draft->fd, data, size, err);
}

static cld_status copy_from(cld_draft *draft, int fd, cld_error *err)
{
    struct stat file;
    if (fstat(fd, &file) != 0)
        return cld_fail_errno(err, "cannot read it");
    CLD_TRY(cld_check_archive_size((uint64_t)file.st_size, err));
    CLD_TRY(cld_file_copy(draft->fd, fd, 0, (uint64_t)file.st_size, err));
    draft->size = (uint64_t)file.st_size;
    return CLD_OK;
}

cld_status cld_draft_copy_file(cld_draft *draft, const char *path, cld_error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return cld_fail_errno(err, "cannot read it");
    cld_status status = copy_from(draft, fd, err);
    close(fd);
    return status;
}

cld_status cld_draft_rewind(cld_draft *draft, cld_error *err)
{
    if (draft->size > 0 && (ftruncate(draft->fd, 0) != 0 || lseek(draft->fd, 0, SEEK_SET) != 0))
        return cld_fail_errno(err, "cannot write in the store");
    draft->size = 0;
    return CLD_OK;
}

cld_status cld_draft_finish(cld_draft *draft, cld_error *err)
{
    close(draft->fd);
    draft->fd = open(draft->path, O_RDONLY | O_CLOEXEC);
    if (draft->fd < 0)
        return cld_fail_errno(err, "cannot read back from the store");
    CLD_TRY(cld_digest_of_file(&draft->digest, &draft->size, draft->fd, err));
    return cld_check_archive_size(draft->size, err);
}

cld_status cld_draft_install(cld_draft *draft, const char *path, bool durably, cld_error *err)
{
    if (fchmod(draft->fd, 0640) != 0 || (durably && fsync(draft->fd) != 0) ||
        rename(draft->path, path) != 0)
        return cld_fail_errno(err, "cannot write to the store");
    close(draft->fd);
    free(draft->path);
    draft->path = NULL;
    return CLD_OK;
}

void cld_draft_discard(cld_draft *draft)
{
    if (!draft->path)
        return;
    unlink(draft->path);
    if (draft->fd >= 0)
        close(draft->fd);
    free(draft->path);
    draft->path = NULL;
}
