#include "server/cli/transfer.h"

#include <string.h>
#include <unistd.h>

#include "loader/base/memory.h"

enum {
    /* The second succeeds, unless the server restarted and collected in between. */
    MAX_COMMITS = 4
};

struct progress {
    size_t jars;
    size_t jars_done;
    uint64_t bytes;
    uint64_t bytes_done;
};

static void show_progress(void *context, uint64_t sent)
{
    const struct progress *progress = context;
    fprintf(stderr, "\rUploading jar %zu of %zu, %.1f of %.1f MB\033[K", progress->jars_done + 1,
            progress->jars, (double)(progress->bytes_done + sent) / 1e6,
            (double)progress->bytes / 1e6);
}

static cld_status upload(struct remote *remote, const cld_source *source, struct progress *progress,
                         cld_error *err)
{
    const cld_blob *blob = &source->spec->blob;
    int fd;
    CLD_TRY(cld_store_open_blob(&fd, source->loader->snapshot->store, &blob->digest, err));
    char *path = path_with("/blobs/", blob->digest.hex);
    struct call call = {
        .method = "PUT",
        .path = path,
        .upload = cld_must(fdopen(fd, "rb")),
        .upload_size = blob->size,
        .progress = isatty(STDERR_FILENO) ? show_progress : NULL,
        .context = progress,
    };
    cld_status status = remote_call(NULL, remote, &call, err);
    if (call.progress)
        fputs("\r\033[K", stderr);
    fclose(call.upload);
    free(path);
    progress->jars_done++;
    progress->bytes_done += blob->size;
    return status == CLD_OK ? CLD_OK : cld_fail_in(err, "%s", source->spec->name);
}

/* Adds to `total` what it sends. */
static cld_status upload_missing(struct progress *total, struct remote *remote,
                                 const json_t *problem, const cld_snapshot *snapshot,
                                 cld_error *err)
{
    cld_list missing = {0};
    cld_status status = cld_json_read_list(&missing, problem, "missing", err);
    cld_list_sort_unique(&missing);
    const cld_source **sources = NULL;
    size_t count = 0;
    for (size_t i = 0; i < snapshot->source_count; i++) {
        const cld_blob *blob = &snapshot->by_digest[i]->spec->blob;
        bool repeats =
            count && cld_digest_equal(&blob->digest, &sources[count - 1]->spec->blob.digest);
        if (!repeats && cld_sorted_list_contains(&missing, blob->digest.hex)) {
            *CLD_PUSH(sources, count) = snapshot->by_digest[i];
            total->bytes += blob->size;
        }
    }
    total->jars += count;
    if (status == CLD_OK && count < missing.count)
        status = cld_fail(err, CLD_CORRUPT,
                          "the server has lost a jar of another loader; run classd verify");
    for (size_t i = 0; status == CLD_OK && i < count; i++)
        status = upload(remote, sources[i], total, err);
    free(sources);
    cld_list_clear(&missing);
    return status;
}

cld_status transfer(json_t **report, struct remote *remote, struct call *commit,
                    const cld_snapshot *snapshot, cld_error *err)
{
    struct progress total = {0};
    commit->wants_problem = true;
    for (int commits = 1;; commits++) {
        commit->problem = NULL;
        cld_status status = remote_call(report, remote, commit, err);
        bool lacks_blobs = json_object_get(commit->problem, "missing") && commits < MAX_COMMITS;
        if (lacks_blobs)
            status = upload_missing(&total, remote, commit->problem, snapshot, err);
        json_decref(commit->problem);
        if (status != CLD_OK)
            return status;
        if (!lacks_blobs)
            break;
    }
    json_object_set_new(
        *report, "uploaded",
        json_pack("{s:I, s:I}", "blobs", (json_int_t)total.jars, "bytes", (json_int_t)total.bytes));
    return CLD_OK;
}
