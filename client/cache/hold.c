#include "client/cache/hold.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "client/cache/part.h"
#include "loader/base/buffer.h"
#include "loader/base/file.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"

enum {
    PROMISE_SECONDS = 3600,
    LOWEST_DESCRIPTOR = 10, /* Clear of those that a caller closes or redirects by number. */
};

static int open_hold(const char *tree, int flags)
{
    char *path = cld_path_join(tree, "hold");
    int fd = open(path, flags | O_CLOEXEC, 0666);
    free(path);
    return fd;
}

/* An evictor renames the tree before it lets go of its lock. */
static bool is_still_there(int fd, const char *tree)
{
    char *path = cld_path_join(tree, "hold");
    struct stat held, named;
    bool is_same = fstat(fd, &held) == 0 && stat(path, &named) == 0 && held.st_ino == named.st_ino;
    free(path);
    return is_same;
}

static cld_status list_items(int fd, const cld_list *items, cld_error *err)
{
    cld_buffer text = {0};
    for (size_t i = 0; i < items->count; i++)
        cld_buffer_printf(&text, "%s\n", items->items[i]);
    struct stat file;
    bool is_listed = fstat(fd, &file) == 0 && (size_t)file.st_size >= text.size;
    cld_status status = is_listed ? CLD_OK : cld_file_write_all(fd, text.data, text.size, err);
    cld_buffer_clear(&text);
    return status;
}

cld_status hold_take(int *fd, const char *tree, const cld_list *items, cld_error *err)
{
    if (cld_directory_make_shared(tree, err) != CLD_OK)
        return fail_in_cache(err);
    int opened = open_hold(tree, O_RDWR | O_CREAT | O_APPEND);
    if (opened < 0) {
        cld_fail_errno(err, "cannot write in %s", tree);
        opened = open_hold(tree, O_RDONLY);
    }
    if (opened < 0)
        return fail_in_cache(err);

    /* A file system without locks lets nobody seize the tree either. */
    fcntl(opened, F_OFD_SETLKW, &(struct flock){.l_type = F_RDLCK});
    cld_status status = is_still_there(opened, tree)
                            ? list_items(opened, items, err)
                            : cld_fail(err, CLD_NOT_FOUND, "%s was evicted", tree);
    if (status == CLD_OK && (*fd = fcntl(opened, F_DUPFD, LOWEST_DESCRIPTOR)) < 0)
        status = cld_fail_errno(err, "cannot hold %s", tree);
    close(opened);
    return status == CLD_OK ? CLD_OK : fail_in_cache(err);
}

void hold_promise(int fd)
{
    const struct timespec times[2] = {{.tv_nsec = UTIME_OMIT},
                                      {.tv_sec = time(NULL) + PROMISE_SECONDS}};
    futimens(fd, times);
}

int hold_seize(const char *tree)
{
    int fd = open_hold(tree, O_RDWR | O_CREAT);
    if (fd < 0)
        return -1;
    struct stat file;
    if (fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0 && fstat(fd, &file) == 0 &&
        file.st_mtime <= time(NULL) + 1)
        return fd;
    close(fd);
    return -1;
}

void hold_add_items(cld_list *out, const char *tree)
{
    char *path = cld_path_join(tree, "hold");
    cld_bytes *text = NULL;
    cld_error ignored;
    if (cld_file_read(&text, path, CLD_MAX_DOCUMENT_BYTES, &ignored) == CLD_OK)
        cld_list_add_split(out, text->data, "\r\n");
    cld_bytes_release(&text);
    free(path);
}
