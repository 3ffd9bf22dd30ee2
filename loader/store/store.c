#include "loader/store/store.h"

#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "loader/base/file.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/table.h"
#include "loader/store/entry.h"

struct shared_jar {
    cld_digest digest;
    cld_jar *jar;
    size_t references;
    UT_hash_handle hh;
};

struct cld_store {
    const cld_folder *folder;
    char *directory;
    char *blobs;
    char *record;
    pthread_mutex_t swapping; /* Makes comparing and swapping the record one step. */
    pthread_mutex_t lock;     /* Guards the rest. Never held across I/O. */
    struct shared_jar *jars;
    cld_list added;
};

cld_store *cld_store_new(const cld_folder *folder, const char *name)
{
    cld_store *store = cld_alloc_zeroed(1, sizeof *store);
    store->folder = folder;
    store->directory = cld_path_join(folder->namespaces, name);
    store->blobs = cld_path_join(store->directory, "blobs");
    store->record = cld_path_join(store->directory, "record.json");
    pthread_mutex_init(&store->swapping, NULL);
    pthread_mutex_init(&store->lock, NULL);
    return store;
}

void cld_store_free(cld_store *store)
{
    if (!store)
        return;
    assert(!store->jars);
    pthread_mutex_destroy(&store->swapping);
    pthread_mutex_destroy(&store->lock);
    free(store->directory);
    free(store->blobs);
    free(store->record);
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

cld_status cld_store_check(cld_store *store, const cld_digest *digest, cld_error *err)
{
    int fd;
    CLD_TRY(cld_store_open_blob(&fd, store, digest, err));
    cld_blob actual;
    cld_status status = cld_digest_of_file(&actual.digest, &actual.size, fd, err);
    close(fd);
    if (status == CLD_OK && !cld_digest_equal(&actual.digest, digest))
        return cld_fail(err, CLD_CORRUPT, "its bytes do not match its name");
    return status;
}

bool cld_store_has(cld_store *store, const cld_blob *blob)
{
    char *path = blob_path(store, &blob->digest);
    struct stat file;
    bool has = stat(path, &file) == 0 && (uint64_t)file.st_size == blob->size;
    free(path);
    cld_error ignored;
    return has && (cld_store_has_jar_open(store, &blob->digest) ||
                   cld_store_check(store, &blob->digest, &ignored) == CLD_OK);
}

cld_status cld_store_keep(cld_blob *out, cld_store *store, cld_draft *draft, cld_error *err)
{
    CLD_TRY(cld_folder_make(store->folder, store->blobs, err));
    *out = (cld_blob){draft->digest, draft->size};
    char *path = blob_path(store, &draft->digest);
    bool is_new = access(path, F_OK) != 0;
    cld_status status = cld_draft_install(draft, path, store->folder->durable, err);
    pthread_mutex_lock(&store->lock);
    if (is_new)
        cld_list_add(&store->added, path);
    pthread_mutex_unlock(&store->lock);
    free(path);
    return status;
}

void cld_store_settle(cld_store *store, bool undo)
{
    pthread_mutex_lock(&store->lock);
    cld_list added = store->added;
    store->added = (cld_list){0};
    pthread_mutex_unlock(&store->lock);
    for (size_t i = 0; undo && i < added.count; i++)
        unlink(added.items[i]);
    if (undo && added.count > 0)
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

cld_status cld_store_add_file(cld_blob *out, cld_store *store, const char *path, cld_error *err)
{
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
    return conclude(out, store, &draft, cld_entry_pour(jar, entry, write_block, &draft, err), err);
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
    cld_status status = unlink(path) == 0 ? CLD_OK : cld_fail_errno(err, "cannot remove %s", path);
    free(path);
    return status;
}

cld_status cld_store_load_record(cld_record *out, cld_store *store, cld_error *err)
{
    cld_bytes *text = NULL;
    *out = (cld_record){0};
    cld_status status = cld_file_read(&text, store->record, 4 * CLD_MAX_DOCUMENT_BYTES, err);
    if (status == CLD_OK && cld_record_parse(out, text->data, text->size, err) != CLD_OK)
        status =
            cld_fail_in(err, "%s is unreadable, and needs restoring from a backup", store->record);
    cld_bytes_release(&text);
    return status == CLD_NOT_FOUND ? CLD_OK : status;
}

static cld_status sync_if_durable(const cld_store *store, const char *directory, cld_error *err)
{
    return store->folder->durable ? cld_file_sync(directory, err) : CLD_OK;
}

static cld_status write_record(cld_store *store, const cld_record *record, cld_error *err)
{
    if (record->change_count == 0)
        return unlink(store->record) == 0 ? CLD_OK
                                          : cld_fail_errno(err, "cannot remove %s", store->record);
    /* The blobs' names must be on the disk before a record that counts on them is. */
    CLD_TRY(sync_if_durable(store, store->blobs, err));
    cld_draft draft = {0};
    CLD_TRY(cld_draft_open(&draft, store->folder, err));
    cld_bytes *text = cld_record_render(record);
    cld_status status = cld_draft_write(&draft, text->data, text->size, err);
    if (status == CLD_OK)
        status = cld_draft_install(&draft, store->record, store->folder->durable, err);
    cld_bytes_release(&text);
    cld_draft_discard(&draft);
    return status;
}

cld_status cld_store_swap_record(cld_store *store, const cld_record *record, cld_error *err)
{
    pthread_mutex_lock(&store->swapping);
    cld_record stored;
    cld_status status = cld_store_load_record(&stored, store, err);
    if (status == CLD_OK && stored.revision + 1 != record->revision)
        status = cld_fail(err, CLD_STALE, "the namespace changed meanwhile; try again");
    if (status == CLD_OK)
        status = write_record(store, record, err);
    if (status == CLD_OK)
        status = sync_if_durable(store, store->directory, err);
    pthread_mutex_unlock(&store->swapping);
    cld_record_clear(&stored);
    return status;
}

void cld_store_tidy(cld_store *store)
{
    if (access(store->record, F_OK) != 0) {
        rmdir(store->blobs);
        rmdir(store->directory);
    }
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
        cld_status status = cld_jar_open(&opened, path, &store->folder->pools, err);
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
