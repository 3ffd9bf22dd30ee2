#include "client/uploads.h"

#include <unistd.h>

#include "loader/base/memory.h"
#include "loader/base/parallel.h"

enum {
    CONNECTIONS = 4, /* As many as a server has workers to check them. */
};

static const char *const content_types[] = {
    [CLD_BLOB_JAR] = "application/java-archive",
    [CLD_BLOB_STARTUP_LIST] = "text/plain",
    [CLD_BLOB_DESCRIPTION] = "application/json",
    [CLD_BLOB_ATTACHMENT] = "application/zstd",
};

/* What the uploads of one call have in common. */
struct progress {
    bool is_shown;
    size_t files;
    uint64_t bytes;
    atomic_size_t files_done;
    _Atomic uint64_t bytes_done;
    atomic_bool is_cancelled;
};

struct upload {
    const cld_blob_use *use;
    struct progress *progress;
    const json_t *signature;
    uint64_t sent;
    json_t *reply;
};

static bool note_progress(void *context, uint64_t sent)
{
    struct upload *upload = context;
    struct progress *all = upload->progress;
    all->bytes_done += sent - upload->sent;
    upload->sent = sent;
    if (all->is_shown)
        fprintf(stderr, "\rUploading file %zu of %zu, %.1f of %.1f MB\033[K", all->files_done + 1,
                all->files, (double)all->bytes_done / 1e6, (double)all->bytes / 1e6);
    return !all->is_cancelled;
}

static void end_progress(const struct progress *progress)
{
    if (progress->is_shown)
        fputs("\r\033[K", stderr);
}

static cld_status put(struct upload *upload, struct remote *remote, const char *path, int fd,
                      cld_error *err)
{
    const cld_blob_use *use = upload->use;
    struct call call = {
        .method = "PUT",
        .path = path,
        .signature = upload->signature,
        .upload = cld_must(fdopen(fd, "rb")),
        .upload_size = use->blob.size,
        .upload_type = content_types[use->kind],
        .progress = note_progress,
        .context = upload,
    };
    cld_status status = remote_call(&upload->reply, remote, &call, err);
    fclose(call.upload);
    upload->progress->files_done++;
    return status == CLD_OK ? CLD_OK : cld_fail_in(err, "%s", use->name);
}

cld_status upload_file(struct remote *remote, const char *path, const json_t *signature,
                       const cld_blob_use *use, int fd, cld_error *err)
{
    struct progress progress = {isatty(STDERR_FILENO), .files = 1, .bytes = use->blob.size};
    struct upload upload = {use, .progress = &progress, .signature = signature};
    cld_status status = put(&upload, remote, path, fd, err);
    end_progress(&progress);
    json_decref(upload.reply);
    return status;
}

struct batch {
    const struct remote *remote;
    cld_store *store;
    struct progress progress;
    struct upload **by_size; /* The largest first, so that no long upload begins last. */
    atomic_size_t next;
};

static cld_status put_blob(struct upload *upload, struct remote *remote, cld_store *store,
                           cld_error *err)
{
    const cld_digest *digest = &upload->use->blob.digest;
    int fd;
    CLD_TRY(cld_store_open_blob(&fd, store, digest, err));
    char *path = path_with("/blobs/", digest->hex);
    cld_status status = put(upload, remote, path, fd, err);
    free(path);
    return status;
}

/* The first connection is the one that the remote has open already. */
static cld_status work_connection(void *context, size_t index, cld_error *err)
{
    struct batch *batch = context;
    struct progress *progress = &batch->progress;
    struct remote own = *batch->remote;
    if (index > 0)
        own.curl = cld_must(curl_easy_init());
    cld_status status = CLD_OK;
    while (status == CLD_OK && !progress->is_cancelled) {
        size_t next = batch->next++;
        if (next >= progress->files)
            break;
        status = put_blob(batch->by_size[next], &own, batch->store, err);
    }
    bool is_first_failure = status != CLD_OK && !atomic_exchange(&progress->is_cancelled, true);
    if (index > 0)
        curl_easy_cleanup(own.curl);
    return is_first_failure ? status : CLD_OK;
}

static int largest_first(const void *left, const void *right)
{
    uint64_t a = (*(struct upload *const *)left)->use->blob.size;
    uint64_t b = (*(struct upload *const *)right)->use->blob.size;
    return (a < b) - (a > b);
}

static void add_warnings(json_t *warnings, const struct upload *upload)
{
    json_t *warning;
    size_t i;
    json_array_foreach (json_object_get(upload->reply, "warnings"), i, warning)
        if (json_is_string(warning))
            json_array_append_new(
                warnings, json_sprintf("%s: %s", upload->use->name, json_string_value(warning)));
}

cld_status upload_blobs(json_t *warnings, struct remote *remote, cld_store *store,
                        const cld_blob_use *uses, size_t count, cld_error *err)
{
    struct upload *uploads = cld_alloc_zeroed(count, sizeof *uploads);
    struct batch batch = {remote, store, .progress = {isatty(STDERR_FILENO), .files = count},
                          .by_size = cld_alloc_zeroed(count, sizeof(struct upload *))};
    for (size_t i = 0; i < count; i++) {
        uploads[i] = (struct upload){&uses[i], .progress = &batch.progress};
        batch.by_size[i] = &uploads[i];
        batch.progress.bytes += uses[i].blob.size;
    }
    qsort(batch.by_size, count, sizeof(struct upload *), largest_first);
    cld_status status = cld_parallel(CLD_MIN(count, (size_t)CONNECTIONS), CONNECTIONS,
                                     work_connection, &batch, err);
    end_progress(&batch.progress);
    for (size_t i = 0; i < count; i++) {
        add_warnings(warnings, &uploads[i]);
        json_decref(uploads[i].reply);
    }
    free(batch.by_size);
    free(uploads);
    return status;
}
