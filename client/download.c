#include "client/download.h"

#include "loader/base/memory.h"
#include "loader/pack/build.h"

/* Takes over `path`. */
static cld_status download(cld_draft *out, struct remote *remote, char *path,
                           const cld_folder *folder, const cld_blob *blob, cld_error *err)
{
    cld_status status = cld_draft_open(out, folder, err);
    if (status == CLD_OK)
        status = remote_call(NULL, remote,
                             &(struct call){.path = path, .is_view = true, .download = out}, err);
    if (status == CLD_OK)
        status = cld_draft_finish(out, err);
    if (status == CLD_OK && !cld_digest_equal(&out->digest, &blob->digest))
        status = cld_fail(err, CLD_CORRUPT, "it arrived with other bytes than its digest says");
    if (status != CLD_OK)
        cld_draft_discard(out);
    free(path);
    return status;
}

cld_status download_blob(cld_draft *out, struct remote *remote, const cld_folder *folder,
                         const cld_blob *blob, cld_error *err)
{
    return download(out, remote, path_with("/_blobs/", blob->digest.hex), folder, blob, err);
}

static char *path_of(const cld_blob_use *use)
{
    if (use->kind != CLD_BLOB_JAR)
        return path_with("/_blobs/", use->blob.digest.hex);
    char *start = cld_format("/_jars/%s/", use->blob.digest.hex);
    char *path = path_with(start, use->name);
    free(start);
    return path;
}

cld_status download_into(cld_store *store, struct remote *remote, const cld_blob_use *use,
                         cld_error *err)
{
    if (cld_store_has(store, &use->blob))
        return CLD_OK;
    cld_draft draft = {0};
    cld_status status =
        download(&draft, remote, path_of(use), cld_store_folder(store), &use->blob, err);
    cld_blob blob;
    if (status == CLD_OK)
        status = cld_store_keep(&blob, store, &draft, err);
    cld_draft_discard(&draft);
    return status == CLD_OK ? CLD_OK : cld_fail_in(err, "%s", use->name);
}

cld_status download_needs(cld_store *store, struct remote *remote,
                          const cld_description *description, cld_error *err)
{
    size_t count;
    cld_blob_use *uses = cld_description_uses(&count, description);
    cld_status status = CLD_OK;
    for (size_t i = 0; status == CLD_OK && i < count; i++)
        status = download_into(store, remote, &uses[i], err);
    free(uses);
    return status;
}

cld_status download_description(cld_description *out, cld_digest *id, struct remote *remote,
                                cld_error *err)
{
    json_t *json = NULL;
    CLD_TRY(remote_call(&json, remote, &(struct call){.path = "/_snapshot", .is_view = true}, err));
    cld_bytes *text = cld_json_canonical(json);
    *id = cld_digest_of(text->data, text->size);
    cld_status status = cld_description_parse(out, text->data, text->size, err);
    cld_bytes_release(&text);
    json_decref(json);
    return status;
}

/* No report reads a start-up list, so it is left out of the build. A diff needs only its digest. */
cld_status download_and_build(cld_snapshot **out, cld_description *description,
                              struct remote *remote, cld_store *store, cld_error *err)
{
    size_t count = description->loader_count;
    cld_blob *lists = cld_alloc_zeroed(count, sizeof *lists);
    for (size_t i = 0; i < count; i++) {
        lists[i] = description->loaders[i].startup.list;
        description->loaders[i].startup.list.size = 0;
    }
    cld_status status = download_needs(store, remote, description, err);
    if (status == CLD_OK)
        status = cld_snapshot_build(out, description, store, err);
    for (size_t i = 0; status == CLD_OK && i < count; i++)
        (*out)->description.loaders[i].startup.list = lists[i];
    free(lists);
    return status;
}

cld_status download_snapshot(cld_snapshot **out, struct remote *remote, cld_store *store,
                             cld_error *err)
{
    cld_description description = {0};
    cld_digest id;
    cld_status status = download_description(&description, &id, remote, err);
    if (status == CLD_OK)
        status = download_and_build(out, &description, remote, store, err);
    /* Reports should name it as the server does. */
    if (status == CLD_OK)
        (*out)->id = id;
    cld_description_clear(&description);
    return status;
}
