/* The patch between two retained jars. One thread makes them all, so a crowd causes one making. */
#include <unistd.h>

#include "loader/base/clock.h"
#include "loader/base/memory.h"
#include "loader/patch/patch.h"
#include "server/http/lookup.h"
#include "server/routes/routes.h"

/* No making begins for a request that has waited this long. The whole jar would have been quicker,
 * and so the patcher's queue drains at once behind the making that is under way. */
#define PATIENCE_SECONDS 2

struct pair {
    cld_blob base, result;
};

static enum need send_patch(struct request *request, struct patch patch)
{
    if (!patch.bytes) {
        reply_absent(request, "these jars have too little in common for a patch");
        return NEEDS_NOTHING;
    }
    /* Another version of zstd, on another replica, may make other bytes of the same two jars. */
    char etag[sizeof patch.digest.hex + 2];
    snprintf(etag, sizeof etag, "\"%s\"", patch.digest.hex);
    if (reply_if_not_modified(request, etag, patch.bytes->size))
        cld_bytes_release(&patch.bytes);
    else
        reply_bytes(request, "application/zstd", patch.bytes);
    reply_validity(request, etag, true);
    reply_header(request, MHD_HTTP_HEADER_X_CONTENT_TYPE_OPTIONS, "nosniff");
    return NEEDS_NOTHING;
}

static enum need decline(struct request *request, const char *cause)
{
    reply_problem(request, MHD_HTTP_TOO_MANY_REQUESTS, "%s; fetch the whole jar", cause);
    return NEEDS_NOTHING;
}

static cld_status fail_in_copy(const cld_blob *blob, cld_error *err)
{
    return cld_fail_in(err, "the stored copy of %s", blob->digest.hex);
}

static cld_status make_sound(struct namespace *ns, const cld_blob *blob, cld_error *err)
{
    if (cld_store_is_known_sound(ns->store, &blob->digest))
        return CLD_OK;
    CLD_TRY(origin_fetch_one(ns->origin, &blob->digest, err));
    if (cld_store_is_known_sound(ns->store, &blob->digest) ||
        cld_store_check(ns->store, &blob->digest, err) == CLD_OK)
        return CLD_OK;
    return fail_in_copy(blob, err);
}

/* The caller closes the mapping in any case. */
static cld_status load(cld_mapping *out, cld_store *store, const cld_blob *blob, cld_error *err)
{
    int fd;
    CLD_TRY(cld_store_open_blob(&fd, store, &blob->digest, err));
    cld_status status = cld_mapping_open(out, fd, blob->size, err);
    close(fd);
    if (status == CLD_TOO_LARGE || (status == CLD_OK && out->size != blob->size))
        status = cld_fail(err, CLD_CORRUPT, "its size has changed; run classd verify");
    if (status == CLD_OK)
        status = cld_mapping_load(out, err);
    return status == CLD_OK ? CLD_OK : fail_in_copy(blob, err);
}

static cld_status make(struct patch *out, cld_store *store, const struct pair *pair, cld_error *err)
{
    cld_mapping base = {0}, result = {0};
    cld_status status = load(&base, store, &pair->base, err);
    if (status == CLD_OK)
        status = load(&result, store, &pair->result, err);
    if (status == CLD_OK)
        status = cld_patch_make(&out->bytes, &base, &result, err);
    if (status == CLD_OK && out->bytes)
        out->digest = cld_digest_of(out->bytes->data, out->bytes->size);
    cld_mapping_close(&result);
    cld_mapping_close(&base);
    return status;
}

static enum need make_and_send(struct request *request, const struct pair *pair, const char *key)
{
    struct patches *patches = request->service->patches;
    struct patch patch = {0};
    cld_error err;
    patches_charge(patches, pair->base.size + pair->result.size, cld_milliseconds());
    if (make(&patch, request->ns->store, pair, &err) != CLD_OK)
        return reply_failure(request, &err);
    if (patches_keep(patches, key, &patch))
        return send_patch(request, patch);
    cld_bytes_release(&patch.bytes);
    return decline(request, "the memory for patches is taken by those that are being sent");
}

static enum need answer(struct request *request, const struct pair *pair, const char *key)
{
    struct namespace *ns = request->ns;
    struct patch patch;
    if (patches_find(&patch, request->service->patches, key))
        return send_patch(request, patch);
    if (!patches_has_budget(request->service->patches, cld_milliseconds()))
        return decline(request, "this minute's budget for making patches is spent");

    /* As for a whole jar, and on the same threads, so that the patcher never waits for a bucket. */
    cld_error err;
    if (!cld_store_is_known_sound(ns->store, &pair->base.digest) ||
        !cld_store_is_known_sound(ns->store, &pair->result.digest)) {
        if (!request->may_block)
            return NEEDS_THREAD;
        if (make_sound(ns, &pair->base, &err) != CLD_OK ||
            make_sound(ns, &pair->result, &err) != CLD_OK)
            return reply_failure(request, &err);
    }
    if (!request->may_patch)
        return NEEDS_PATCHER;
    if (cld_nanoseconds() - request->began > PATIENCE_SECONDS * CLD_NANOSECONDS_PER_SECOND)
        return decline(request, "the request has waited too long for its turn");
    return make_and_send(request, pair, key);
}

/* Replies, or returns a need, unless the namespace retains it. */
static enum need find(cld_blob *out, struct request *request, const char *digest,
                      retained_finder *finder)
{
    cld_blob_use use = {0};
    cld_error err;
    enum retained_answer found = cld_digest_parse(&use.blob.digest, digest)
                                     ? finder(&use, request->ns, request->may_block, &err)
                                     : RETAINED_NO;
    *out = use.blob;
    return found == RETAINED_YES ? NEEDS_NOTHING : lookup_blob_failed(request, found, digest, &err);
}

enum need get_patch(struct request *request)
{
    /* The client is leaving the base behind, which is no reason to retain it for longer. */
    struct pair pair;
    enum need need = find(&pair.base, request, request->target.name, retained_peek);
    if (need == NEEDS_NOTHING && !request->response)
        need = find(&pair.result, request, request->target.sha256, retained_find);
    if (need != NEEDS_NOTHING || request->response)
        return need;
    if (CLD_MAX(pair.base.size, pair.result.size) > CLD_MAX_PATCHED_BYTES) {
        reply_absent(request, "one of these jars is too large for a patch");
        return NEEDS_NOTHING;
    }

    /* With the namespace in it, not even the time of an answer tells what another one has. */
    char *key =
        cld_format("%s/%s/%s", request->ns->name, pair.base.digest.hex, pair.result.digest.hex);
    need = answer(request, &pair, key);
    free(key);
    return need;
}
