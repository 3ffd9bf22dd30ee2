#include "client/transfer.h"

#include "client/download.h"
#include "client/uploads.h"
#include "loader/base/memory.h"

enum {
    /* The second succeeds, unless the server restarted and collected in between. */
    MAX_COMMITS = 4
};

struct total {
    size_t blobs;
    uint64_t bytes;
    json_t *warnings; /* The server's, about what was uploaded. */
};

/* Adds to `total` what it sends. */
static cld_status upload_missing(struct total *total, struct remote *remote, const json_t *problem,
                                 const struct supply *supply, cld_error *err)
{
    json_t *missing = json_object(), *digest;
    size_t i, count = 0;
    json_array_foreach (json_object_get(problem, "missing"), i, digest)
        json_object_set_new(missing, json_string_value(digest), json_null());
    cld_blob_use *uses = NULL;
    for (i = 0; i < supply->count; i++) {
        if (json_object_del(missing, supply->uses[i].blob.digest.hex) == 0) {
            total->bytes += supply->uses[i].blob.size;
            *CLD_PUSH(uses, count) = supply->uses[i];
        }
    }
    total->blobs += count;

    cld_status status = CLD_OK;
    if (json_object_size(missing) > 0)
        status = cld_fail(err, CLD_CORRUPT,
                          "the server has lost a jar of another loader; run classd verify");
    for (i = 0; status == CLD_OK && supply->source && i < count; i++)
        status = download_into(supply->store, supply->source, &uses[i], err);
    if (status == CLD_OK && count > 0)
        status = upload_blobs(total->warnings, remote, supply->store, uses, count, err);
    free(uses);
    json_decref(missing);
    return status;
}

static cld_status commit_with_uploads(json_t **report, struct total *total, struct remote *remote,
                                      struct call *commit, const struct supply *supply,
                                      cld_error *err)
{
    commit->wants_problem = true;
    for (int commits = 1;; commits++) {
        json_decref(commit->problem);
        commit->problem = NULL;
        cld_status status = remote_call(report, remote, commit, err);
        if (!json_object_get(commit->problem, "missing") || commits == MAX_COMMITS)
            return status;
        CLD_TRY(upload_missing(total, remote, commit->problem, supply, err));
    }
}

cld_status transfer(json_t **report, struct remote *remote, struct call *commit,
                    const struct supply *supply, cld_error *err)
{
    struct total total = {.warnings = json_array()};
    cld_status status = commit_with_uploads(report, &total, remote, commit, supply, err);
    if (status == CLD_OK) {
        json_array_extend(json_object_get(*report, "warnings"), total.warnings);
        json_object_set_new(*report, "uploaded",
                            json_pack("{s:I, s:I}", "blobs", (json_int_t)total.blobs, "bytes",
                                      (json_int_t)total.bytes));
    }
    json_decref(total.warnings);
    return status;
}
