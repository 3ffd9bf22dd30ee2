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
#include "loader/store/store_private.h"

struct shared_jar {
    cld_digest digest;
    cld_jar *jar;
    size_t references;
    UT_hash_handle hh;
};

cld_store *cld_store_new(const cld_folder *folder, const char *name)
{
    cld_store *store = cld_alloc_zeroed(1, sizeof *store);
    store->folder = folder;
    store->directory = cld_path_join(folder->namespaces, name);
    store->blobs = cld_path_join(store->directory, "blobs");
    store->record = cld_path_join(store->directory, "record.json");
    store->no_record = cld_path_join(store->directory, "no-record");
    store->sound = json_object();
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
    json_decref(store->sound);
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

static void note_soundness(cld_store *store, const cld_digest *digest, bool is_sound)
{
    pthread_mutex_lock(&store->lock);
    if (is_sound)
        json_object_set_new(store->sound, digest->hex, json_null());
    else
        json_object_del(store->sound, digest->hex);
    pthread_mutex_unlock(&store->lock);
}

bool cld_store_is_known_sound(cld_store *store, const cld_digest *digest)
{
    pthread_mutex_lock(&store->lock);
    bool is_sound = json_object_get(store->sound, digest->hex) != NULL;
    pthread_mutex_unlock(&store->lock);
    return is_sound;
}

cld_status cld_store_check(cld_store *store, const cld_digest *digest, cld_error *err)
{
    int fd;
    CLD_TRY(cld_store_open_blob(&fd, store, digest, err));
    cld_blob actual;
    cld_status status = cld_digest_of_file(&actual.digest, &actual.size, fd, err);
    close(fd);
    if (status == CLD_OK && !cld_digest_equal(&actual.digest, digest))
        status = cld_fail(err, CLD_CORRUPT, "its bytes do not match its name");
    note_soundness(store, digest, status == CLD_OK);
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

cld_status cld_store_keep(cld_blob *out, cld_store *store, cld_draft *draft, cld_error *err)
{
    *out = (cld_blob){draft->digest, draft->size};
    if (!draft->path)
        return CLD_OK;
    CLD_TRY(cld_store_prepare(store, err));
    char *path = blob_path(store, &draft->digest);
    bool is_new = !cld_store_holds(store, &draft->digest);
    cld_status status = cld_draft_install(draft, path, store->folder->durable, err);
    note_soundness(store, &out->digest, status == CLD_OK);
    pthread_mutex_lock(&store->lock);
    if (is_new)
        cld_list_add(&store->added, path);
    pthread_mutex_unlock(&store->lock);
    free(path);
    return status;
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
    for (size_t i = 0; i < added.count; i++)
        unlink(added.items[i]);
    if (added.count > 0)
        cld_store_tidy(store);
    cld_list_clear(&added);
}

/* Ends a draft whose writing came to `status`. */
static cld_status conclude(cld_blob *out, cld_store *store, cld_draft *draft, cld_status status,
                           cld_error *err)
{
    if (status == CLD_OK)
        status = cld_draft_finish(draft, err);
    *out = (cld_blob){draft->digest, draft->size};
    if (status == CLD_OK && !cld_store_has(store, out))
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

/* Comparing our copy with a file that has just been hashed costs far less than hashing it too. */
static bool has_copy_of(cld_store *store, const cld_digest *digest, int original)
{
    int copy;
    cld_error ignored;
    if (cld_store_open_blob(&copy, store, digest, &ignored) != CLD_OK)
        return false;
    bool is_sound = cld_files_are_equal(original, copy);
    close(copy);
    note_soundness(store, digest, is_sound);
    return is_sound;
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
    note_soundness(store, digest, false);
    cld_status status = unlink(path) == 0 ? CLD_OK : cld_fail_errno(err, "cannot remove %s", path);
    free(path);
    return status;
}

/* Takes a reference to the jar that is already shared, else to `offered`, if there is one. */
static const cld_jar *share(cld_store *store, const cld_digest *digest, cld_jar *offered)
{
    struct shared_jar *shared;
    pthread_mutex_lock(&store->lock);
    HASH_FIND_STR(store->jars, digest->hex, shared);
    if (!shared && offered) {
        shared = cld_alloc(sizeof *shared);
        *shared = (struct shared_jar){.digest = *digest, .jar = offered};
        HASH_ADD_STR(store->jars, digest.hex, shared);
    }
    if (shared)
        shared->references++;
    pthread_mutex_unlock(&store->lock);
    return shared ? shared->jar : NULL;
}

cld_status cld_store_acquire_jar(const cld_jar **out, cld_store *store, const cld_digest *digest,
                                 cld_error *err)
{
    const cld_jar *jar = share(store, digest, NULL);
    if (!jar) {
        cld_jar *opened = NULL;
        char *path = blob_path(store, digest);
        cld_status status = cld_jar_open_blob(&opened, path, digest, store->folder->cache, err);
        free(path);
        if (status != CLD_OK)
            return status;
        jar = share(store, digest, opened);
        if (jar != opened)
            cld_jar_close(opened);
    }
    *out = jar;
    return CLD_OK;
}

void cld_store_release_jar(cld_store *store, const cld_digest *digest)
{
    struct shared_jar *shared;
    pthread_mutex_lock(&store->lock);
    HASH_FIND_STR(store->jars, digest->hex, shared);
    assert(shared);
    bool last = --shared->references == 0;
    if (last)
        HASH_DEL(store->jars, shared);
    pthread_mutex_unlock(&store->lock);
    if (last) {
        cld_jar_close(shared->jar);
        free(shared);
    }
}

bool cld_store_has_jar_open(cld_store *store, const cld_digest *digest)
{
    struct shared_jar *shared;
    pthread_mutex_lock(&store->lock);
    HASH_FIND_STR(store->jars, digest->hex, shared);
    pthread_mutex_unlock(&store->lock);
    return shared != NULL;
}
