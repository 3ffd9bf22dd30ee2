#include "loader/base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "loader/base/buffer.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

cld_status cld_file_read(cld_bytes **out, const char *path, uint64_t max_size, cld_error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return cld_fail_errno(err, "cannot read %s", path);

    cld_buffer content = {0};
    char block[16 * 1024];
    ssize_t got;
    while ((got = read(fd, block, sizeof block)) > 0 && content.size + (size_t)got <= max_size)
        cld_buffer_append(&content, block, (size_t)got);

    cld_status status = CLD_OK;
    if (got < 0)
        status = cld_fail_errno(err, "cannot read %s", path);
    else if (got > 0)
        status = cld_fail(err, CLD_TOO_LARGE, "%s is larger than the limit of %" PRIu64 " MiB",
                          path, max_size / CLD_MIB);
    else
        *out = cld_buffer_take_bytes(&content);
    cld_buffer_clear(&content);
    close(fd);
    return status;
}

/* Not by iconv, which would load a module of the system's. NULL for a NUL, or half a unit. */
static char *decode_utf16(const cld_bytes *raw)
{
    const uint8_t *bytes = (const uint8_t *)raw->data;
    size_t high = bytes[0] == 0xff ? 1 : 0;
    char *text = cld_alloc(2 * raw->size), *to = text;
    for (size_t at = 2; at < raw->size; at += 2) {
        unsigned unit = at + 1 < raw->size ? bytes[at + high] << 8 | bytes[at + 1 - high] : 0;
        if (unit == 0) {
            free(text);
            return NULL;
        }
        if (unit >= 0x800)
            *to++ = (char)(0xe0 | unit >> 12);
        if (unit >= 0x80)
            *to++ = (char)((unit >= 0x800 ? 0x80 : 0xc0) | (unit >> 6 & 0x3f));
        *to++ = (char)(unit >= 0x80 ? 0x80 | (unit & 0x3f) : unit);
    }
    *to = '\0';
    cld_join_surrogates(text);
    return text;
}

cld_status cld_file_read_text(cld_bytes **out, const char *path, cld_error *err)
{
    cld_bytes *raw = NULL;
    CLD_TRY(cld_file_read(&raw, path, CLD_MAX_DOCUMENT_BYTES, err));

    /* Windows tools put a byte-order mark first, and it names the encoding. */
    char *text = NULL;
    if (cld_starts_with(raw->data, "\xff\xfe") || cld_starts_with(raw->data, "\xfe\xff"))
        text = decode_utf16(raw);
    else if (strlen(raw->data) == raw->size)
        text = cld_copy_text(raw->data + (cld_starts_with(raw->data, "\xef\xbb\xbf") ? 3 : 0));

    cld_status status = CLD_OK;
    if (text && cld_is_utf8(text, strlen(text)))
        *out = cld_bytes_copy(text, strlen(text));
    else
        status = cld_fail(err, CLD_INVALID, "%s is not UTF-8 text; save it as UTF-8", path);
    free(text);
    cld_bytes_release(&raw);
    return status;
}

cld_status cld_file_write_all(int fd, const void *data, size_t size, cld_error *err)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(fd, (const char *)data + done, size - done);
        if (written < 0)
            return cld_fail_errno(err, "cannot write");
        done += (size_t)written;
    }
    return CLD_OK;
}

cld_status cld_file_copy(int to, int from, uint64_t offset, uint64_t size, cld_error *err)
{
    for (off_t at = (off_t)offset, end = (off_t)(offset + size); at < end;) {
        ssize_t copied = sendfile(to, from, &at, (size_t)(end - at));
        if (copied < 0)
            return cld_fail_errno(err, "cannot copy it");
        if (copied == 0)
            return cld_fail(err, CLD_CORRUPT, "it shrank while being copied; try again");
    }
    return CLD_OK;
}

bool cld_files_are_equal(int first, int second)
{
    char a[32 * 1024], b[sizeof a];
    for (off_t at = 0;;) {
        ssize_t got = pread(first, a, sizeof a, at);
        if (got < 0 || pread(second, b, sizeof b, at) != got || memcmp(a, b, (size_t)got) != 0)
            return false;
        if (got == 0)
            return true;
        at += got;
    }
}

cld_status cld_file_sync(const char *path, cld_error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return cld_fail_errno(err, "cannot sync %s", path);
    cld_status status = fsync(fd) == 0 ? CLD_OK : cld_fail_errno(err, "cannot sync %s", path);
    close(fd);
    return status;
}

cld_status cld_directory_list(cld_list *out, const char *path, cld_error *err)
{
    struct dirent **found;
    int count = scandir(path, &found, NULL, NULL);
    if (count < 0)
        return cld_fail_errno(err, "cannot list %s", path);
    for (int i = 0; i < count; i++) {
        if (strcmp(found[i]->d_name, ".") != 0 && strcmp(found[i]->d_name, "..") != 0)
            cld_list_add(out, found[i]->d_name);
        free(found[i]);
    }
    free(found);
    cld_list_sort_unique(out);
    return CLD_OK;
}

static cld_status make_directory(const char *path, mode_t mode, bool durably, cld_error *err)
{
    struct stat existing;
    if (stat(path, &existing) == 0)
        return S_ISDIR(existing.st_mode)
                   ? CLD_OK
                   : cld_fail(err, CLD_INVALID, "%s is a file, where a folder is needed", path);
    char *parent = cld_path_directory(path);
    cld_status status =
        strcmp(parent, path) == 0 ? CLD_OK : make_directory(parent, mode, durably, err);
    if (status == CLD_OK && mkdir(path, mode) != 0 && errno != EEXIST)
        status = cld_fail_errno(err, "cannot create %s", path);
    if (status == CLD_OK && durably)
        status = cld_file_sync(parent, err);
    free(parent);
    return status;
}

cld_status cld_directory_make(const char *path, bool durably, cld_error *err)
{
    return make_directory(path, 0750, durably, err);
}

cld_status cld_directory_make_shared(const char *path, cld_error *err)
{
    return make_directory(path, 0777, false, err);
}

static int remove_node(const char *path, const struct stat *node, int kind, struct FTW *walk)
{
    (void)node, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void cld_tree_remove(const char *path)
{
    nftw(path, remove_node, 16, FTW_DEPTH | FTW_PHYS);
}

char *cld_path_join(const char *directory, const char *path)
{
    if (!directory || path[0] == '/' || strcmp(directory, ".") == 0)
        return cld_copy_text(path);
    return cld_format("%s%s%s", directory, cld_ends_with(directory, "/") ? "" : "/", path);
}

char *cld_path_directory(const char *path)
{
    char *scratch = cld_copy_text(path);
    char *directory = cld_copy_text(dirname(scratch));
    free(scratch);
    return directory;
}

bool cld_path_is_inside(const char *path, const char *folder)
{
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
}
