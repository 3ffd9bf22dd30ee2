#include "client/transfer.h"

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
    json_t *warnings; /* The server's, about what was uploaded. */
};

static void show_progress(void *context, uint64_t sent)
{
    const struct progress *progress = context;
    fprintf(stderr, "\rUploading jar %zu of %zu, %.1f of %.1f MB\033[K", progress->jars_done + 1,
            progress->jars, (double)(progress->bytes_done + sent) / 1e6,
            (double)progress->bytes / 1e6);
}

static cld_status upload(struct remote *remote, cld_store *store, const cld_blob_use *use,
                         struct progress *progress, cld_error *err)
{
    const cld_blob *blob = &use->blob;
    int fd;
    CLD_TRY(cld_store_open_blob(&fd, store, &blob->digest, err));
    char *path = path_with("/blobs/", blob->digest.hex);
    struct call call = {
        .method = "PUT",
        .path = path,
        .upload = cld_must(fdopen(fd, "rb")),
        .upload_size = blob->size,
        .upload_type = use->kind == CLD_BLOB_JAR ? "application/java-archive" : "text/plain",
        .progress = isatty(STDERR_FILENO) ? show_progress : NULL,
        .context = progress,
    };
    json_t *reply = NULL, *warning;
    cld_status status = remote_call(&reply, remote, &call, err);
    size_t i;
    json_array_foreach (json_object_get(reply, "warnings"), i, warning)
        if (json_is_string(warning))
            json_array_append_new(progress->warnings,
                                  json_sprintf("%s: %s", use->name, json_string_value(warning)));
    json_decref(reply);
    if (call.progress)
        fputs("\r\033[K", stderr);
    fclose(call.upload);
    free(path);
    progress->jars_done++;
    progress->bytes_done += blob->size;
    return status == CLD_OK ? CLD_OK : cld_fail_in(err, "%s", use->name);
}

/* Adds to `total` what it sends. */
static cld_status upload_missing(struct progress *total, struct remote *remote,
                                 const json_t *problem, const cld_snapshot *snapshot,
                                 cld_error *err)
{
    json_t *missing = json_object(), *digest;
    size_t i, count, wanted = 0;
    json_array_foreach (json_object_get(problem, "missing"), i, digest)
        json_object_set_new(missing, json_string_value(digest), json_null());
    cld_blob_use *uses = cld_description_uses(&count, &snapshot->description);
    for (i = 0; i < count; i++) {
        if (json_object_del(missing, uses[i].blob.digest.hex) == 0) {
            total->bytes += uses[i].blob.size;
            uses[wanted++] = uses[i];
        }
    }
    total->jars += wanted;

    cld_status status = CLD_OK;
    if (json_object_size(missing) > 0)
        status = cld_fail(err, CLD_CORRUPT,
                          "the server has lost a jar of another loader; run classd verify");
    for (i = 0; status == CLD_OK && i < wanted; i++)
        status = upload(remote, snapshot->store, &uses[i], total, err);
    free(uses);
    json_decref(missing);
    return status;
}

static cld_status commit_with_uploads(json_t **report, struct progress *total,
                                      struct remote *remote, struct call *commit,
                                      const cld_snapshot *snapshot, cld_error *err)
{
    commit->wants_problem = true;
    for (int commits = 1;; commits++) {
        json_decref(commit->problem);
        commit->problem = NULL;
        cld_status status = remote_call(report, remote, commit, err);
        if (!json_object_get(commit->problem, "missing") || commits == MAX_COMMITS)
            return status;
        CLD_TRY(upload_missing(total, remote, commit->problem, snapshot, err));
    }
}

cld_status transfer(json_t **report, struct remote *remote, struct call *commit,
                    const cld_snapshot *snapshot, cld_error *err)
{
    struct progress total = {.warnings = json_array()};
    cld_status status = commit_with_uploads(report, &total, remote, commit, snapshot, err);
    if (status == CLD_OK) {
        json_array_extend(json_object_get(*report, "warnings"), total.warnings);
        json_object_set_new(*report, "uploaded",
                            json_pack("{s:I, s:I}", "blobs", (json_int_t)total.jars, "bytes",
                                      (json_int_t)total.bytes));
    }
    json_decref(total.warnings);
    return status;
}
