#include "client/cache/part.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "loader/base/file.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

#define SUFFIX ".part"

enum {
    ABANDONED_SECONDS = 60,
};

cld_status fail_in_cache(cld_error *err)
{
    if (err->status == CLD_NOT_FOUND)
        return cld_fail_as(err, CLD_STALE);
    return cld_fail_as(err, err->status == CLD_NO_SPACE ? CLD_NO_SPACE : CLD_IO);
}

/* Process ids are no help, since containers that share a cache have the same ones. */
static cld_status name_part(struct part *out, const char *target, cld_error *err)
{
    uint64_t chance;
    arc4random_buf(&chance, sizeof chance);
    char *folder = cld_path_directory(target);
    cld_status status = cld_directory_make_shared(folder, err);
    if (status == CLD_OK)
        *out = (struct part){cld_format("%s/.%" PRIx64 SUFFIX, folder, chance),
                             cld_copy_text(target), -1};
    free(folder);
    return status == CLD_OK ? CLD_OK : cld_failed(fail_in_cache(err));
}

static cld_status fail_to_write(struct part *part, cld_error *err)
{
    cld_fail_errno(err, "cannot write %s", part->target);
    part_discard(part);
    return fail_in_cache(err);
}

static cld_status create(struct part *part, cld_error *err)
{
    part->fd = open(part->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return part->fd >= 0 ? CLD_OK : fail_to_write(part, err);
}

cld_status part_open(struct part *out, const char *target, cld_error *err)
{
    CLD_TRY(name_part(out, target, err));
    return create(out, err);
}

cld_status part_write(struct part *part, const void *data, size_t size, cld_error *err)
{
    if (cld_file_write_all(part->fd, data, size, err) == CLD_OK)
        return CLD_OK;
    cld_fail_in(err, "%s", part->target);
    return fail_in_cache(err);
}

cld_status part_commit(struct part *part, cld_error *err)
{
    int fd = part->fd;
    part->fd = -1;
    if ((fd >= 0 && close(fd) != 0) || rename(part->path, part->target) != 0)
        return fail_to_write(part, err);
    part_discard(part); /* Renaming a link onto its own file leaves both names. */
    return CLD_OK;
}

void part_discard(struct part *part)
{
    if (!part->path)
        return;
    if (part->fd >= 0)
        close(part->fd);
    unlink(part->path);
    free(part->path);
    free(part->target);
    *part = (struct part){0};
}

cld_status put_file(const char *target, const void *data, size_t size, cld_error *err)
{
    struct part part = {0};
    CLD_TRY(part_open(&part, target, err));
    cld_status status = part_write(&part, data, size, err);
    if (status == CLD_OK)
        status = part_commit(&part, err);
    part_discard(&part);
    return status;
}

static cld_status copy_into(struct part *part, const char *source, cld_error *err)
{
    CLD_TRY(create(part, err));
    struct stat file;
    int from = open(source, O_RDONLY | O_CLOEXEC);
    cld_status status = from < 0 || fstat(from, &file) != 0
                            ? cld_fail_errno(err, "cannot read it")
                            : cld_file_copy(part->fd, from, 0, (uint64_t)file.st_size, err);
    if (from >= 0)
        close(from);
    if (status == CLD_OK)
        return CLD_OK;
    cld_fail_in(err, "%s", source);
    return fail_in_cache(err);
}

cld_status put_link(const char *target, const char *source, cld_error *err)
{
    struct part part = {0};
    CLD_TRY(name_part(&part, target, err));
    cld_status status = link(source, part.path) == 0 ? CLD_OK : copy_into(&part, source, err);
    if (status == CLD_OK)
        status = part_commit(&part, err);
    part_discard(&part);
    return status;
}

void sweep_parts(const char *folder)
{
    cld_list names = {0};
    cld_error ignored;
    cld_directory_list(&names, folder, &ignored);
    for (size_t i = 0; i < names.count; i++) {
        char *path = cld_path_join(folder, names.items[i]);
        struct stat file;
        if (names.items[i][0] == '.' && cld_ends_with(path, SUFFIX) && lstat(path, &file) == 0 &&
            file.st_ctime < time(NULL) - ABANDONED_SECONDS)
            unlink(path);
        free(path);
    }
    cld_list_clear(&names);
}
