#include "loader/store/links.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "loader/base/file.h"
#include "loader/base/memory.h"

struct cld_links {
    const cld_folder *folder;
    char *directory;
    atomic_size_t names_taken;
    atomic_bool needs_merging;
};

/* A link among the drafts. It holds on to one file, whatever becomes of the name it was made of. */
struct hold {
    char *path; /* NULL if the link could not be made. */
    int fd;
};

cld_links *cld_links_new(const cld_folder *folder)
{
    cld_links *links = cld_alloc(sizeof *links);
    *links = (cld_links){folder, cld_path_join(folder->path, "shared-blobs"), 0, true};
    return links;
}

void cld_links_free(cld_links *links)
{
    free(links->directory);
    free(links);
}

static char *shared_path(const cld_links *links, const cld_digest *digest)
{
    return cld_path_join(links->directory, digest->hex);
}

static bool make_link(const char *existing, const char *path)
{
    return linkat(AT_FDCWD, existing, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

static void let_go(struct hold *hold)
{
    /* A rename leaves it there if its target was the same file already. */
    if (hold->path)
        unlink(hold->path);
    if (hold->fd >= 0)
        close(hold->fd);
    free(hold->path);
    *hold = (struct hold){NULL, -1};
}

static struct hold take_hold(cld_links *links, const char *path)
{
    struct hold hold = {cld_format("%s/link-%zu", links->folder->drafts, links->names_taken++), -1};
    if (!make_link(path, hold.path) || (hold.fd = open(hold.path, O_RDONLY | O_CLOEXEC)) < 0)
        let_go(&hold);
    return hold;
}

/* For a name that is about to go. Nothing else would ever drop the note of a file that has gone. */
static void forget_if_last(cld_links *links, const cld_digest *digest, const char *path)
{
    struct stat file;
    if (stat(path, &file) == 0 && file.st_nlink == 1)
        cld_soundness_note(links->folder->soundness, cld_stamp_of(&file), digest, false);
}

static bool move(cld_links *links, const struct hold *hold, const cld_digest *digest,
                 const char *path)
{
    forget_if_last(links, digest, path);
    return rename(hold->path, path) == 0;
}

/* The shared file may have come from a backup a moment ago, and never have been synced. */
static bool move_durably(cld_links *links, const struct hold *hold, const cld_digest *digest,
                         const char *path)
{
    return (!links->folder->durable || fsync(hold->fd) == 0) && move(links, hold, digest, path);
}

static bool share_if_first(cld_links *links, const char *path, const char *shared)
{
    return make_link(path, shared) ||
           (mkdir(links->directory, 0750) == 0 && make_link(path, shared));
}

/* For a sound file. The one that it replaces is damaged, can take no more links, or lost a race. */
static void share(cld_links *links, const cld_digest *digest, const char *path, const char *shared)
{
    if (share_if_first(links, path, shared))
        return;
    struct hold own = take_hold(links, path);
    if (own.path && move(links, &own, digest, shared))
        links->needs_merging = true;
    let_go(&own);
}

static bool link_if_equal(cld_links *links, const cld_draft *draft, const char *path,
                          const char *shared)
{
    struct hold other = take_hold(links, shared);
    if (!other.path)
        return false;
    cld_stamp stamp = cld_stamp_of_open(other.fd);
    bool are_equal = cld_files_are_equal(draft->fd, other.fd);
    cld_soundness_note(links->folder->soundness, stamp, &draft->digest, are_equal);
    bool is_linked = are_equal && move_durably(links, &other, &draft->digest, path);
    let_go(&other);
    return is_linked;
}

cld_status cld_links_install(cld_links *links, cld_draft *draft, const char *path, cld_error *err)
{
    char *shared = shared_path(links, &draft->digest);
    cld_status status = CLD_OK;
    if (link_if_equal(links, draft, path, shared)) {
        cld_draft_discard(draft);
    } else {
        cld_stamp stamp = cld_stamp_of_open(draft->fd);
        forget_if_last(links, &draft->digest, path);
        status = cld_draft_install(draft, path, links->folder->durable, err);
        if (status == CLD_OK) {
            cld_soundness_note(links->folder->soundness, stamp, &draft->digest, true);
            share(links, &draft->digest, path, shared);
        }
    }
    free(shared);
    return status;
}

bool cld_links_adopt(cld_links *links, const cld_digest *digest, const char *path)
{
    cld_soundness *soundness = links->folder->soundness;
    char *shared = shared_path(links, digest);
    cld_stamp stamp = cld_stamp_at(shared);
    bool is_linked = cld_soundness_vouches(soundness, stamp, digest);
    if (is_linked && !cld_stamp_equal(stamp, cld_stamp_at(path))) {
        struct hold other = take_hold(links, shared);
        is_linked = other.path && cld_stamp_equal(stamp, cld_stamp_of_open(other.fd)) &&
                    move(links, &other, digest, path);
        let_go(&other);
    }
    free(shared);
    return is_linked;
}

/* It reads the files even if they are known to be sound, since one may be the last that is. */
static void merge_two(cld_links *links, const cld_digest *digest, const char *path,
                      const char *shared)
{
    cld_soundness *soundness = links->folder->soundness;
    struct hold other = take_hold(links, shared);
    int own = other.path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (own < 0) {
        let_go(&other);
        return;
    }
    cld_stamp stamp = cld_stamp_of_open(other.fd);
    bool are_equal = cld_files_are_equal(own, other.fd);
    if (are_equal && cld_soundness_vouches(soundness, cld_stamp_of_open(own), digest))
        cld_soundness_note(soundness, stamp, digest, true);
    cld_error ignored;
    if (are_equal || cld_soundness_check(soundness, other.fd, digest, &ignored) == CLD_OK)
        move_durably(links, &other, digest, path);
    else if (cld_soundness_check(soundness, own, digest, &ignored) == CLD_OK)
        share(links, digest, path, shared);
    close(own);
    let_go(&other);
}

static bool is_sound(cld_links *links, const cld_digest *digest, const char *path)
{
    cld_soundness *soundness = links->folder->soundness;
    if (cld_soundness_vouches(soundness, cld_stamp_at(path), digest))
        return true;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool has_digest = cld_soundness_check(soundness, fd, digest, &(cld_error){0}) == CLD_OK;
    close(fd);
    return has_digest;
}

void cld_links_merge(cld_links *links, const cld_digest *digest, const char *path)
{
    char *shared = shared_path(links, digest);
    struct stat own, other;
    if (stat(shared, &other) != 0) {
        share_if_first(links, path, shared);
    } else if (stat(path, &own) == 0 &&
               !cld_stamp_equal(cld_stamp_of(&own), cld_stamp_of(&other))) {
        /* A file at its limit of links would fill its successor, and so each one after that. */
        if (own.st_nlink <= other.st_nlink || !is_sound(links, digest, path) ||
            !is_sound(links, digest, shared))
            merge_two(links, digest, path, shared);
    }
    free(shared);
}

/* Whoever links to it at this very moment keeps the file, and the next merge shares it again. */
static void remove_if_unused(cld_links *links, const cld_digest *digest)
{
    char *shared = shared_path(links, digest);
    struct stat file;
    if (stat(shared, &file) == 0 && file.st_nlink == 1 && unlink(shared) == 0)
        cld_soundness_note(links->folder->soundness, cld_stamp_of(&file), digest, false);
    free(shared);
}

cld_status cld_links_remove(cld_links *links, const cld_digest *digest, const char *path,
                            cld_error *err)
{
    forget_if_last(links, digest, path);
    if (unlink(path) != 0)
        return cld_fail_errno(err, "cannot remove %s", path);
    remove_if_unused(links, digest);
    return CLD_OK;
}

void cld_links_sweep(cld_links *links)
{
    cld_list names = {0};
    cld_error ignored;
    cld_directory_list(&names, links->directory, &ignored);
    for (size_t i = 0; i < names.count; i++) {
        cld_digest digest;
        if (cld_digest_parse(&digest, names.items[i]))
            remove_if_unused(links, &digest);
    }
    cld_list_clear(&names);
}

bool cld_links_take_need_to_merge(cld_links *links)
{
    return atomic_exchange(&links->needs_merging, false);
}
