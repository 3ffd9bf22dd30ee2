#include "loader/import/files.h"

#include <sys/stat.h>

#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/parallel.h"
#include "loader/import/recall.h"

enum {
    MAX_THREADS = 8,
};

static void remember(cld_import *import, const char *real_path, const cld_blob *blob)
{
    if (!import->files)
        import->files = json_object();
    cld_blob_map_set(import->files, real_path, blob);
}

cld_status cld_import_file(cld_blob *out, cld_import *import, const char *real_path, cld_error *err)
{
    if (cld_blob_map_get(out, import->files, real_path))
        return CLD_OK;
    char *key = cld_recall_key_of_file(real_path);
    cld_status status = cld_recall(out, import, key)
                            ? CLD_OK
                            : cld_store_add_file(out, import->store, real_path, err);
    if (status == CLD_OK) {
        cld_recall_note(import, key, out);
        remember(import, real_path, out);
    }
    free(key);
    return status;
}

struct batch {
    cld_store *store;
    cld_list paths;
    cld_list keys; /* By which another import can recall each. */
    cld_blob *blobs;
    const cld_jar **jars;
};

static cld_status copy_and_open(void *context, size_t index, cld_error *err)
{
    struct batch *batch = context;
    cld_blob *blob = &batch->blobs[index];
    CLD_TRY(cld_store_add_file(blob, batch->store, batch->paths.items[index], err));
    return cld_store_acquire_jar(&batch->jars[index], batch->store, &blob->digest, err);
}

static void find_new_files(cld_list *out, const cld_import *import, const cld_list *paths)
{
    for (size_t i = 0; i < CLD_MIN(paths->count, (size_t)CLD_MAX_SOURCES); i++) {
        struct stat file;
        char *real = realpath(paths->items[i], NULL);
        if (real && stat(real, &file) == 0 && S_ISREG(file.st_mode) &&
            !json_object_get(import->files, real))
            cld_list_add(out, real);
        free(real);
    }
    cld_list_sort_unique(out);
}

/* Leaves out the files that another import has just read. */
static void plan_batch(struct batch *batch, cld_import *import, const cld_list *paths)
{
    cld_list files = {0};
    find_new_files(&files, import, paths);
    for (size_t i = 0; i < files.count; i++) {
        char *key = cld_recall_key_of_file(files.items[i]);
        cld_blob blob;
        if (cld_recall(&blob, import, key)) {
            remember(import, files.items[i], &blob);
        } else {
            cld_list_add(&batch->paths, files.items[i]);
            cld_list_add(&batch->keys, key);
        }
        free(key);
    }
    cld_list_clear(&files);
}

void cld_import_files_ahead(cld_import *import, const cld_list *paths)
{
    struct batch batch = {.store = import->store};
    plan_batch(&batch, import, paths);
    size_t count = batch.paths.count;
    batch.blobs = cld_alloc_zeroed(count, sizeof *batch.blobs);
    batch.jars = cld_alloc_zeroed(count, sizeof(const cld_jar *));

    /* A durable copy spends most of its time waiting for the disk. */
    size_t threads = cld_store_folder(import->store)->durable ? MAX_THREADS : cld_cores();
    cld_error ignored;
    cld_parallel(count, CLD_MIN(threads, (size_t)MAX_THREADS), copy_and_open, &batch, &ignored);
    for (size_t i = 0; i < count; i++) {
        if (batch.jars[i]) {
            *CLD_PUSH(import->held, import->held_count) = batch.blobs[i].digest;
            remember(import, batch.paths.items[i], &batch.blobs[i]);
            cld_recall_note(import, batch.keys.items[i], &batch.blobs[i]);
        }
    }
    free(batch.jars);
    free(batch.blobs);
    cld_list_clear(&batch.keys);
    cld_list_clear(&batch.paths);
}
