#include "client/train/exchange.h"

#include <fcntl.h>
#include <zstd.h>

#include "client/download.h"
#include "client/uploads.h"
#include "loader/base/file.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/startup_list.h"

#define ARCHIVES "/snapshots/%s/archives"

enum {
    /* Level 19 is 8% smaller, and takes ten times as long. */
    COMPRESSION_LEVEL = 12,
    /* A start waits for the inflating. These cost 4% more bytes, and save a quarter of its time. */
    WINDOW_BITS = 19,
    SHORTEST_MATCH = 6,
};

cld_status exchange_check_token(struct remote *remote, cld_error *err)
{
    json_t *session = NULL;
    CLD_TRY(remote_call(&session, remote, &(struct call){.path = "/session", .is_of_server = true},
                        err));
    cld_list grants = {0};
    cld_status status = cld_json_read_list(&grants, session, "publish", err);
    if (status == CLD_OK && !cld_list_contains(&grants, "*") &&
        !cld_list_contains(&grants, remote->ns))
        status = cld_fail(err, CLD_CONFLICT,
                          "an archive is code, so CLASSD_TOKEN must be a token that may publish "
                          "to %s",
                          remote->ns);
    else if (status == CLD_OK && !json_is_true(json_object_get(session, "writable")))
        status = cld_fail(err, CLD_CONFLICT,
                          "%s has no data folder to keep an archive in; start it with --data DIR",
                          remote->server);
    cld_list_clear(&grants);
    json_decref(session);
    return status;
}

cld_status exchange_check_key(struct remote *remote, const cld_key *key, cld_error *err)
{
    json_t *namespace = NULL;
    CLD_TRY(remote_call(&namespace, remote, &(struct call){0}, err));
    cld_list trusted = {0};
    cld_status status = cld_json_read_list(&trusted, namespace, "trusted_keys", err);
    if (trusted.count > 0 && !(key && cld_list_contains(&trusted, cld_key_id(key).hex)))
        status = cld_fail(err, CLD_CONFLICT,
                          "%s takes only what one of its trusted keys has signed; use --sign, with "
                          "a key such as %.12s",
                          remote->ns, trusted.items[0]);
    cld_list_clear(&trusted);
    json_decref(namespace);
    return status;
}

/* Which kind it will be may show only after the run, so one of either kind to replace will do. */
cld_status exchange_check_room(const struct prepared *start, cld_error *err)
{
    if (start->archives.count < CLD_MAX_STARTUP_ARCHIVES)
        return CLD_OK;
    for (enum archive_kind kind = 0; kind < ARCHIVE_KIND_COUNT; kind++)
        if (start->fit.names[kind] &&
            cld_archive_list_find(&start->archives, start->fit.names[kind]))
            return CLD_OK;
    return cld_fail_archive_limit(err);
}

static cld_status fetch_list(cld_list *out, struct remote *remote, const cld_blob *list,
                             const cld_folder *work, cld_error *err)
{
    cld_draft draft = {0};
    cld_bytes *text = NULL;
    CLD_TRY(download_blob(&draft, remote, work, list, err));
    cld_status status = cld_file_read(&text, draft.path, CLD_MAX_DOCUMENT_BYTES, err);
    if (status == CLD_OK)
        status = cld_startup_list_parse(out, text->data, text->size, err);
    cld_bytes_release(&text);
    cld_draft_discard(&draft);
    return status;
}

cld_status exchange_fetch_startup_lists(cld_list *out, struct remote *remote,
                                        const struct prepared *start, const cld_folder *work,
                                        cld_error *err)
{
    cld_description whole = {0}; /* A lineage has no lists. */
    CLD_TRY(
        cld_description_parse(&whole, start->version.text->data, start->version.text->size, err));
    cld_status status = CLD_OK;
    for (size_t i = 0; status == CLD_OK && i < whole.loader_count; i++) {
        const cld_loader_spec *loader = &whole.loaders[i];
        if (loader->startup.list.size > 0 && cld_description_find(&start->lineage, loader->name))
            status = fetch_list(out, remote, &loader->startup.list, work, err);
    }
    cld_description_clear(&whole);
    if (status == CLD_OK && out->count == 0)
        return cld_fail(err, CLD_CONFLICT,
                        "the snapshot has no start-up list; publish one with --startup, or leave "
                        "out --from-list");
    return status;
}

static cld_status compress_into(cld_draft *draft, const char *path, cld_error *err)
{
    cld_bytes *plain = NULL;
    CLD_TRY(cld_file_read(&plain, path, CLD_MAX_STARTUP_ARCHIVE_BYTES, err));
    size_t room = ZSTD_compressBound(plain->size);
    void *packed = cld_alloc(room);
    ZSTD_CCtx *context = cld_must(ZSTD_createCCtx());
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, WINDOW_BITS);
    ZSTD_CCtx_setParameter(context, ZSTD_c_minMatch, SHORTEST_MATCH);
    size_t size = ZSTD_compress2(context, packed, room, plain->data, plain->size);
    ZSTD_freeCCtx(context);
    cld_status status =
        ZSTD_isError(size)
            ? cld_fail(err, CLD_IO, "cannot compress the archive: %s", ZSTD_getErrorName(size))
            : cld_draft_write(draft, packed, size, err);
    free(packed);
    cld_bytes_release(&plain);
    return status == CLD_OK ? cld_draft_finish(draft, err) : status;
}

static cld_status upload(struct remote remote, const cld_digest *snapshot, const char *name,
                         const cld_draft *draft, const cld_key *key, cld_error *err)
{
    int fd = open(draft->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return cld_fail_errno(err, "cannot read %s", draft->path);
    char *path = cld_format(ARCHIVES "/%s?digest=%s", snapshot->hex, name, draft->digest.hex);
    cld_blob_use use = {{draft->digest, draft->size}, CLD_BLOB_ATTACHMENT, "the archive"};
    json_t *signature =
        key ? cld_signature_make(key, &(cld_statement){remote.ns, *snapshot, name, draft->digest})
            : NULL;
    cld_status status = upload_file(&remote, path, signature, &use, fd, err);
    json_decref(signature);
    free(path);
    return status;
}

cld_status exchange_attach(uint64_t *size, struct remote *remote, const cld_digest *snapshot,
                           const char *path, const cld_key *key, const cld_folder *work,
                           cld_error *err)
{
    cld_draft draft = {0};
    CLD_TRY(cld_draft_open(&draft, work, err));
    cld_status status = compress_into(&draft, path, err);
    if (status == CLD_OK)
        status =
            upload(remote_at(remote, NULL), snapshot, cld_last_segment(path), &draft, key, err);
    *size = draft.size;
    cld_draft_discard(&draft);
    return status;
}

cld_status exchange_remove_archives(json_t **report, struct remote *remote, cld_error *err)
{
    cld_description description = {0};
    cld_digest id;
    CLD_TRY(download_description(&description, &id, remote, err));
    cld_description_clear(&description);
    char *path = cld_format(ARCHIVES, id.hex);
    struct remote plain = remote_at(remote, NULL);
    cld_status status =
        remote_call(report, &plain, &(struct call){.method = "DELETE", .path = path}, err);
    free(path);
    return status;
}
