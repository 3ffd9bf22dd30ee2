#include "loader/store/store.h"

#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>

#include "loader/base/file.h"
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
    pthread_mutex_t lock; /* Guards jars and their counts. Never held across I/O. */
    struct shared_jar *jars;
};

cld_store *cld_store_new(const cld_folder *folder, const char *name)
{
    cld_store *store = cld_alloc_zeroed(1, sizeof *store);
    store->folder = folder;
    store->directory = cld_path_join(folder->namespaces, name);
    store->blobs = cld_path_join(store->directory, "blobs");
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

cld_status cld_store_keep(cld_blob *out, cld_store *store, cld_draft *draft, cld_error *err)
{
    CLD_TRY(cld_folder_make(store->folder, store->blobs, err));
    char *path = blob_path(store, &draft->digest);
    struct stat existing;
    cld_status status = CLD_OK;
    if (stat(path, &existing) != 0 || (uint64_t)existing.st_size != draft->size)
        status = cld_draft_install(draft, path, store->folder->durable, err);
    free(path);
    if (status == CLD_OK)
        *out = (cld_blob){draft->digest, draft->size};
    return status;
}

/* Ends a draft whose writing came to `status`. */
static cld_status conclude(cld_blob *out, cld_store *store, cld_draft *draft, cld_status status,
                           cld_error *err)
{
    if (status == CLD_OK)
        status = cld_draft_finish(draft, err);
    if (status == CLD_OK)
        status = cld_store_keep(out, store, draft, err);
    cld_draft_discard(draft);
    return status;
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
