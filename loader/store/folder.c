#include "loader/store/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "loader/base/file.h"
#include "loader/base/memory.h"
#include "loader/format/names.h"
#include "loader/store/links.h"

#define FORMAT_FILE "classd-format"
#define ORIGINAL_FILE "copy-of"
#define FORMAT_TEXT "1\n"

static cld_status write_marker(const cld_folder *folder, const char *marker, const char *text,
                               cld_error *err)
{
    int fd = open(marker, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0640);
    if (fd < 0)
        return cld_fail_errno(err, "cannot write in %s", folder->path);
    cld_status status = cld_file_write_all(fd, text, strlen(text), err);
    close(fd);
    return status == CLD_OK && folder->durable ? cld_file_sync(marker, err) : status;
}

/* Opening empties `drafts`, so a folder that holds someone else's files must not be taken. */
static cld_status claim_empty(const cld_folder *folder, const char *marker, cld_error *err)
{
    cld_list names = {0};
    cld_status status = cld_directory_list(&names, folder->path, err);
    if (cld_list_contains(&names, "drafts") || cld_list_contains(&names, "namespaces"))
        status = cld_fail(err, CLD_INVALID,
                          "%s has no " FORMAT_FILE " file, so it is not a data folder; "
                          "name a new folder, or restore that file too",
                          folder->path);
    cld_list_clear(&names);
    return status == CLD_OK ? write_marker(folder, marker, FORMAT_TEXT, err) : status;
}

static cld_status check_format(const cld_folder *folder, cld_error *err)
{
    char *marker = cld_path_join(folder->path, FORMAT_FILE);
    cld_bytes *text = NULL;
    cld_status status = cld_file_read(&text, marker, 1024, err);
    if (status == CLD_NOT_FOUND || (status == CLD_OK && text->size == 0))
        status = claim_empty(folder, marker, err);
    else if (status == CLD_OK && strcmp(text->data, FORMAT_TEXT) != 0)
        status = cld_fail(err, CLD_INVALID, "%s was written by a newer classd; upgrade this one",
                          folder->path);
    cld_bytes_release(&text);
    free(marker);
    return status;
}

static cld_status take_over(cld_folder *folder, cld_error *err)
{
    folder->lock_fd = open(folder->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder->lock_fd < 0)
        return cld_fail_errno(err, "cannot open %s", folder->path);
    if (flock(folder->lock_fd, LOCK_EX | LOCK_NB) != 0)
        return errno != EWOULDBLOCK
                   ? cld_fail_errno(err, "cannot lock %s", folder->path)
                   : cld_fail(
                         err, CLD_CONFLICT,
                         "another classd is using %s; stop it, or give this one its own folder",
                         folder->path);
    CLD_TRY(check_format(folder, err));
    cld_tree_remove(folder->drafts);
    CLD_TRY(cld_folder_make(folder, folder->drafts, err));
    return cld_folder_make(folder, folder->namespaces, err);
}

static cld_status open_existing(cld_folder **out, const char *path, bool durable,
                                uint64_t cache_budget, cld_error *err)
{
    char *real = realpath(path, NULL);
    if (!real)
        return cld_fail_errno(err, "cannot open %s", path);
    cld_folder *folder = cld_alloc(sizeof *folder);
    *folder = (cld_folder){
        .path = real,
        .drafts = cld_path_join(real, "drafts"),
        .namespaces = cld_path_join(real, "namespaces"),
        .durable = durable,
        .cache = cld_cache_new(cache_budget),
        .soundness = cld_soundness_new(),
    };
    folder->originals = cld_originals_new(folder->cache);
    folder->links = cld_links_new(folder);
    cld_status status = take_over(folder, err);
    if (status == CLD_OK)
        *out = folder;
    else
        cld_folder_close(folder);
    return status;
}

cld_status cld_folder_open(cld_folder **out, const char *path, uint64_t cache_budget,
                           cld_error *err)
{
    CLD_TRY(cld_directory_make(path, true, err));
    return open_existing(out, path, true, cache_budget, err);
}

bool cld_is_data_folder(const char *path)
{
    char *marker = cld_path_join(path, FORMAT_FILE);
    bool exists = access(marker, F_OK) == 0;
    free(marker);
    return exists;
}

cld_status cld_folder_list(cld_list *out, const cld_folder *folder, cld_error *err)
{
    cld_list names = {0};
    CLD_TRY(cld_directory_list(&names, folder->namespaces, err));
    /* Backup tools and file managers leave files of their own, such as .DS_Store. */
    for (size_t i = 0; i < names.count; i++)
        if (cld_check_label(names.items[i], "namespace", err) == CLD_OK)
            cld_list_add(out, names.items[i]);
    cld_list_clear(&names);
    return CLD_OK;
}

static cld_status change_original(const cld_folder *folder, const char *marker, const char *was,
                                  const char *original, cld_error *err)
{
    cld_list names = {0};
    CLD_TRY(cld_folder_list(&names, folder, err));
    bool is_empty = names.count == 0;
    cld_list_clear(&names);
    if (is_empty && original)
        return write_marker(folder, marker, original, err);
    if (is_empty)
        return unlink(marker) == 0 ? CLD_OK : cld_fail_errno(err, "cannot remove %s", marker);
    if (!*was)
        return cld_fail(err, CLD_INVALID,
                        "%s is a store of its own, which a replica would overwrite; give the "
                        "replica a new folder",
                        folder->path);
    return cld_fail(err, CLD_INVALID,
                    "%s is a copy of %s; give that as --store, or name a new folder%s",
                    folder->path, was,
                    original ? "" : ", or remove its file " ORIGINAL_FILE " to cut it loose");
}

cld_status cld_folder_claim(const cld_folder *folder, const char *original, cld_error *err)
{
    char *marker = cld_path_join(folder->path, ORIGINAL_FILE);
    cld_bytes *text = NULL;
    cld_status status = cld_file_read(&text, marker, 1024, err);
    const char *was = text ? text->data : "";
    if (status == CLD_OK || status == CLD_NOT_FOUND)
        status = strcmp(was, original ? original : "") == 0
                     ? CLD_OK
                     : change_original(folder, marker, was, original, err);
    cld_bytes_release(&text);
    free(marker);
    return status;
}

cld_status cld_folder_make(const cld_folder *folder, const char *path, cld_error *err)
{
    return cld_directory_make(path, folder->durable, err);
}

cld_status cld_folder_open_temporary(cld_folder **out, const char *parent, uint64_t cache_budget,
                                     cld_error *err)
{
    char *path = cld_path_join(parent, "classd-store-XXXXXX");
    cld_status status = mkdtemp(path)
                            ? open_existing(out, path, false, cache_budget, err)
                            : cld_fail_errno(err, "cannot make a temporary folder in %s", parent);
    free(path);
    return status;
}

void cld_folder_close(cld_folder *folder)
{
    if (!folder)
        return;
    if (!folder->durable)
        cld_tree_remove(folder->path);
    if (folder->lock_fd >= 0)
        close(folder->lock_fd);
    cld_links_free(folder->links);
    cld_soundness_free(folder->soundness);
    cld_originals_free(folder->originals);
    cld_cache_free(folder->cache);
    free(folder->path);
    free(folder->drafts);
    free(folder->namespaces);
    free(folder);
}
