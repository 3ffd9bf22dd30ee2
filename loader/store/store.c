#include "loader/store/store.h"

#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "loader/archive/entry.h"
#include "loader/base/file.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/table.h"
#include "loader/store/links.h"
#include "loader/store/store_private.h"

struct open_jar {
    cld_jar *jar; /* A twin of the original. */
    cld_original *original;
    size_t references;
    UT_hash_handle hh; /* By the jar's digest. */
};

cld_store *cld_store_new(const cld_folder *folder, const char *name)
{
    cld_store *store = cld_alloc_zeroed(1, sizeof *store);
    store->folder = folder;
    store->directory = cld_path_join(folder->namespaces, name);
    store->blobs = cld_path_join(store->directory, "blobs");
    store->record = cld_path_join(store->directory, "record.json");
    store->no_record = cld_path_join(store->directory, "no-record");
    pthread_mutex_init(&store->lock, NULL);
    return store;
}

void cld_store_free(cld_store *store)
{
    if (!store)
        return;
    assert(!store->jars);
    pthread_mutex_destroy(&store->lock);
    free(store->directory);
    free(store->blobs);
    free(store->record);
    free(store->no_record);
    cld_list_clear(&store->added);
    free(store);
}

const cld_folder *cld_store_folder(const cld_store *store)
{
    return store->folder;
}

static char *blob_path(const cld_store *store, const cld_digest *digest)
{
    return cld_path_join(store->blobs, digest->hex);
}

bool cld_store_is_known_sound(cld_store *store, const cld_digest *digest)
{
    char *path = blob_path(store, digest);
    bool is_sound = cld_soundness_vouches(store->folder->soundness, cld_stamp_at(path), digest);
    free(path);
    return is_sound;
}

cld_status cld_store_check(cld_store *store, const cld_digest *digest, cld_error *err)
{
    int fd;
    CLD_TRY(cld_store_open_blob(&fd, store, digest, err));
    cld_status status = cld_soundness_check(store->folder->soundness, fd, digest, err);
    close(fd);
    return status;
}

bool cld_store_holds(const cld_store *store, const cld_digest *digest)
{
    char *path = blob_path(store, digest);
    bool holds = access(path, F_OK) == 0;
    free(path);
    return holds;
}

uint64_t cld_store_size(const cld_store *store, const cld_digest *digest)
{
    char *path = blob_path(store, digest);
    struct stat file;
    uint64_t size = stat(path, &file) == 0 ? (uint64_t)file.st_size : 0;
    free(path);
    return size;
}

bool cld_store_has(cld_store *store, const cld_blob *blob)
{
    bool has = cld_store_size(store, &blob->digest) == blob->size;
    cld_error ignored;
    bool is_trusted = cld_store_has_jar_open(store, &blob->digest) &&
                      cld_store_is_known_sound(store, &blob->digest);
    return has && (is_trusted || cld_store_check(store, &blob->digest, &ignored) == CLD_OK);
}

static void note_added(cld_store *store, const cld_digest *digest)
{
    pthread_mutex_lock(&store->lock);
    cld_list_add(&store->added, digest->hex);
    pthread_mutex_unlock(&store->lock);
}

cld_status cld_store_keep(cld_blob *out, cld_store *store, cld_draft *draft, cld_error *err)
{
    *out = (cld_blob){draft->digest, draft->size};
    if (!draft->path)
        return CLD_OK;
    CLD_TRY(cld_store_prepare(store, err));
    if (!cld_store_holds(store, &out->digest))
        note_added(store, &out->digest);
    char *path = blob_path(store, &out->digest);
    cld_status status = cld_links_install(store->folder->links, draft, path, err);
    free(path);
    return status;
}

bool cld_store_adopt(cld_store *store, const cld_digest *digest)
{
    cld_error ignored;
    bool is_new = !cld_store_holds(store, digest);
    if (is_new && cld_store_prepare(store, &ignored) != CLD_OK)
        return false;
    char *path = blob_path(store, digest);
    bool is_adopted = cld_links_adopt(store->folder->links, digest, path);
    if (is_adopted && is_new)
        note_added(store, digest);
    free(path);
    return is_adopted;
}

void cld_store_merge(cld_store *store, const cld_digest *digest)
{
    char *path = blob_path(store, digest);
    cld_links_merge(store->folder->links, digest, path);
    free(path);
}

static cld_list take_added(cld_store *store)
{
    pthread_mutex_lock(&store->lock);
    cld_list added = store->added;
    store->added = (cld_list){0};
    pthread_mutex_unlock(&store->lock);
    return added;
}

void cld_store_confirm_added(cld_store *store)
{
    cld_list added = take_added(store);
    cld_list_clear(&added);
}

void cld_store_remove_added(cld_store *store)
{
    cld_list added = take_added(store);
    for (size_t i = 0; i < added.count; i++) {
        cld_digest digest;
        cld_error collection_will_try;
        cld_digest_parse(&digest, added.items[i]);
        cld_store_remove(store, &digest, &collection_will_try);
    }
    if (added.count > 0)
        cld_store_tidy(store);
    cld_list_clear(&added);
}

/* Comparing our copy with a file that has just been hashed costs far less than hashing it too. */
static bool has_copy_of(cld_store *store, const cld_digest *digest, int original)
{
    int copy;
    cld_error ignored;
    if (cld_store_open_blob(&copy, store, digest, &ignored) != CLD_OK)
        return false;
    cld_stamp stamp = cld_stamp_of_open(copy);
    bool is_sound = cld_files_are_equal(original, copy);
    close(copy);
    cld_soundness_note(store->folder->soundness, stamp, digest, is_sound);
    /* The next namespace that names the same file can then adopt it. */
    if (is_sound)
        cld_store_merge(store, digest);
    return is_sound;
}

/* Ends a draft whose writing came to `status`. */
static cld_status conclude(cld_blob *out, cld_store *store, cld_draft *draft, cld_status status,
                           cld_error *err)
{
    if (status == CLD_OK)
        status = cld_draft_finish(draft, err);
    *out = (cld_blob){draft->digest, draft->size};
    if (status == CLD_OK && !has_copy_of(store, &draft->digest, draft->fd))
        status = cld_store_keep(out, store, draft, err);
    cld_draft_discard(draft);
    return status;
}

cld_status cld_store_add_bytes(cld_blob *out, cld_store *store, const cld_bytes *bytes,
                               cld_error *err)
{
    cld_draft draft = {0};
    CLD_TRY(cld_draft_open(&draft, store->folder, err));
    return conclude(out, store, &draft, cld_draft_write(&draft, bytes->data, bytes->size, err),
                    err);
}

static bool has_bytes_of(cld_blob *out, cld_store *store, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    struct stat file;
    cld_error ignored;
    bool has = fstat(fd, &file) == 0 && (uint64_t)file.st_size <= CLD_MAX_ARCHIVE_BYTES &&
               cld_digest_of_file(&out->digest, &out->size, fd, &ignored) == CLD_OK &&
               has_copy_of(store, &out->digest, fd);
    close(fd);
    return has;
}

cld_status cld_store_add_file(cld_blob *out, cld_store *store, const char *path, cld_error *err)
{
    /* After a first import most files are there already, and reading costs less than copying. */
    if (access(store->record, F_OK) == 0 && has_bytes_of(out, store, path))
        return CLD_OK;
    cld_draft draft = {0};
    CLD_TRY(cld_draft_open(&draft, store->folder, err));
    return conclude(out, store, &draft, cld_draft_copy_file(&draft, path, err), err);
}

cld_status cld_store_add_jar(cld_blob *out, cld_store *store, cld_jar_writer *writer,
                             cld_error *err)
{
    cld_draft draft = {0};
    CLD_TRY(cld_draft_open(&draft, store->folder, err));
    return conclude(out, store, &draft, cld_jar_writer_to_file(writer, draft.path, err), err);
}

static cld_status write_block(void *draft, const void *data, size_t size, cld_error *err)
{
    return cld_draft_write(draft, data, size, err);
}

cld_status cld_store_add_entry(cld_blob *out, cld_store *store, const cld_jar *jar,
                               const cld_entry *entry, cld_error *err)
{
    cld_draft draft = {0};
    CLD_TRY(cld_draft_open(&draft, store->folder, err));
    return conclude(out, store, &draft, cld_entry_copy_to(jar, entry, write_block, &draft, err),
                    err);
}

cld_status cld_store_open_blob(int *fd, cld_store *store, const cld_digest *digest, cld_error *err)
{
    char *path = blob_path(store, digest);
    *fd = open(path, O_RDONLY | O_CLOEXEC);
    cld_status status = *fd >= 0 ? CLD_OK : cld_fail_errno(err, "cannot open blob %s", digest->hex);
    free(path);
    return status;
}

cld_status cld_store_read(cld_bytes **out, cld_store *store, const cld_digest *digest,
                          cld_error *err)
{
    char *path = blob_path(store, digest);
    cld_status status = cld_file_read(out, path, CLD_MAX_DOCUMENT_BYTES, err);
    free(path);
    if (status != CLD_OK)
        return status;
    cld_digest actual = cld_digest_of((*out)->data, (*out)->size);
    if (cld_digest_equal(&actual, digest))
        return CLD_OK;
    cld_bytes_release(out);
    return cld_fail(err, CLD_CORRUPT, "blob %s: its bytes do not match its name", digest->hex);
}

cld_status cld_store_list(cld_blob **blobs, size_t *count, cld_store *store, cld_error *err)
{
    cld_list names = {0};
    cld_status status = cld_directory_list(&names, store->blobs, err);
    for (size_t i = 0; i < names.count; i++) {
        char *path = cld_path_join(store->blobs, names.items[i]);
        cld_digest digest;
        struct stat file;
        if (cld_digest_parse(&digest, names.items[i]) && stat(path, &file) == 0)
            *CLD_PUSH(*blobs, *count) = (cld_blob){digest, (uint64_t)file.st_size};
        free(path);
    }
    cld_list_clear(&names);
    return status == CLD_NOT_FOUND ? CLD_OK : status;
}

cld_status cld_store_remove(cld_store *store, const cld_digest *digest, cld_error *err)
{
    char *path = blob_path(store, digest);
    cld_status status = cld_links_remove(store->folder->links, digest, path, err);
    free(path);
    return status;
}

static void close_jar(struct open_jar *open)
{
    cld_jar_close(open->jar);
    cld_original_release(&open->original);
    free(open);
}

static cld_status open_jar(struct open_jar **out, cld_store *store, const cld_digest *digest,
                           cld_error *err)
{
    struct open_jar *open = cld_alloc_zeroed(1, sizeof *open);
    char *path = blob_path(store, digest);
    cld_status status =
        cld_original_acquire(&open->original, store->folder->originals, path, digest, err);
    if (status == CLD_OK)
        status = cld_jar_open_twin(&open->jar, cld_original_jar(open->original), path, err);
    free(path);
    if (status == CLD_OK)
        *out = open;
    else
        close_jar(open);
    return status;
}

/* Takes a reference to the jar that is open already, else to `offered`, if there is one. */
static struct open_jar *take_reference(cld_store *store, const cld_digest *digest,
                                       struct open_jar *offered)
{
    struct open_jar *open;
    pthread_mutex_lock(&store->lock);
    HASH_FIND_STR(store->jars, digest->hex, open);
    if (!open && offered) {
        open = offered;
        HASH_ADD_KEYPTR(hh, store->jars, open->jar->digest.hex, CLD_DIGEST_LENGTH, open);
    }
    if (open)
        open->references++;
    pthread_mutex_unlock(&store->lock);
    return open;
}

cld_status cld_store_acquire_jar(const cld_jar **out, cld_store *store, const cld_digest *digest,
                                 cld_error *err)
{
    struct open_jar *open = take_reference(store, digest, NULL);
    if (!open) {
        struct open_jar *opened = NULL;
        CLD_TRY(open_jar(&opened, store, digest, err));
        open = take_reference(store, digest, opened);
        if (open != opened)
            close_jar(opened);
    }
    *out = open->jar;
    return CLD_OK;
}

void cld_store_release_jar(cld_store *store, const cld_digest *digest)
{
    struct open_jar *open;
    pthread_mutex_lock(&store->lock);
    HASH_FIND_STR(store->jars, digest->hex, open);
    assert(open);
    bool last = --open->references == 0;
    if (last)
        HASH_DEL(store->jars, open);
    pthread_mutex_unlock(&store->lock);
    if (last)
        close_jar(open);
}

bool cld_store_has_jar_open(cld_store *store, const cld_digest *digest)
{
    struct open_jar *open;
    pthread_mutex_lock(&store->lock);
    HASH_FIND_STR(store->jars, digest->hex, open);
    pthread_mutex_unlock(&store->lock);
    return open != NULL;
}
