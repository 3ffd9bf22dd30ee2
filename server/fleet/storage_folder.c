#include <errno.h>
#include <unistd.h>

#include "loader/base/file.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "server/fleet/storage.h"

static char *path_of(const cld_folder *folder, const char *name)
{
    return cld_format("%s/" FLEET_DIRECTORY "%s", folder->path, name);
}

static cld_status list_files(void *folder, cld_list *out, cld_error *err)
{
    char *directory = path_of(folder, "");
    cld_status status = cld_directory_list(out, directory, err);
    free(directory);
    return status == CLD_NOT_FOUND ? CLD_OK : status;
}

static cld_status read_file(void *folder, cld_bytes **out, const char *name, cld_error *err)
{
    char *path = path_of(folder, name);
    cld_status status = cld_file_read(out, path, CLD_MAX_DOCUMENT_BYTES, err);
    free(path);
    return status;
}

/* It is synced because the segments that it supersedes are removed next. */
static cld_status write_file(void *context, const char *name, const cld_buffer *text,
                             cld_error *err)
{
    const cld_folder *folder = context;
    char *directory = path_of(folder, ""), *path = path_of(folder, name);
    cld_draft draft = {0};
    cld_status status = cld_folder_make(folder, directory, err);
    if (status == CLD_OK)
        status = cld_draft_open(&draft, folder, err);
    if (status == CLD_OK)
        status = cld_draft_write(&draft, text->data, text->size, err);
    if (status == CLD_OK)
        status = cld_draft_install(&draft, path, folder->durable, err);
    if (status == CLD_OK && folder->durable)
        status = cld_file_sync(directory, err);
    cld_draft_discard(&draft);
    free(path);
    free(directory);
    return status;
}

static cld_status remove_file(void *folder, const char *name, cld_error *err)
{
    char *path = path_of(folder, name);
    cld_status status = unlink(path) == 0 || errno == ENOENT
                            ? CLD_OK
                            : cld_fail_errno(err, "cannot remove %s", path);
    free(path);
    return status;
}

struct storage storage_in_folder(cld_folder *folder)
{
    return (struct storage){folder, list_files, read_file, write_file, remove_file};
}
