/* What is named by its own digest: a source, and a snapshot's description. */
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "server/http/conditions.h"
#include "server/http/lookup.h"
#include "server/namespace/retained.h"
#include "server/routes/routes.h"

/* A JVM would take a damaged jar for a missing class, and wait for the rest of a short one. */
static cld_status open_whole(int *fd, cld_store *store, const cld_blob *blob, cld_error *err)
{
    if (!cld_store_is_known_sound(store, &blob->digest))
        CLD_TRY(cld_store_check(store, &blob->digest, err));
    CLD_TRY(cld_store_open_blob(fd, store, &blob->digest, err));
    struct stat file;
    if (fstat(*fd, &file) == 0 && (uint64_t)file.st_size == blob->size)
        return CLD_OK;
    close(*fd);
    return cld_fail(err, CLD_CORRUPT, "its size has changed");
}

static enum need add_headers(struct request *request, const char *etag)
{
    char *name = cld_escape_source_name(request->target.name);
    reply_validity(request, etag, true);
    reply_header(request, "Classd-Source", name);
    reply_header(request, MHD_HTTP_HEADER_ACCEPT_RANGES, "bytes");
    reply_header(request, MHD_HTTP_HEADER_X_CONTENT_TYPE_OPTIONS, "nosniff");
    free(name);
    return NEEDS_NOTHING;
}

static enum need send_range(struct request *request, cld_store *store, const cld_blob *blob,
                            const char *etag)
{
    const char *if_range = request_header(request, MHD_HTTP_HEADER_IF_RANGE);
    const char *wanted = !if_range || strcmp(if_range, etag) == 0
                             ? request_header(request, MHD_HTTP_HEADER_RANGE)
                             : NULL;
    struct range range;
    enum range_verdict verdict = range_parse(&range, wanted, blob->size);
    char content_range[80];
    if (verdict == RANGE_UNSATISFIABLE) {
        reply_problem(request, MHD_HTTP_RANGE_NOT_SATISFIABLE, "the range begins past the end");
        snprintf(content_range, sizeof content_range, "bytes */%" PRIu64, blob->size);
        reply_header(request, MHD_HTTP_HEADER_CONTENT_RANGE, content_range);
        return NEEDS_NOTHING;
    }

    int fd;
    cld_error err;
    if (open_whole(&fd, store, blob, &err) != CLD_OK) {
        if (err.status == CLD_STARVED)
            return NEEDS_DESCRIPTOR;
        reply_problem(request, MHD_HTTP_INTERNAL_SERVER_ERROR,
                      "the stored copy of %s: %s; run classd verify", request->target.name,
                      err.message);
        return NEEDS_NOTHING;
    }
    reply_with(request, verdict == RANGE_PART ? MHD_HTTP_PARTIAL_CONTENT : MHD_HTTP_OK,
               MHD_create_response_from_fd_at_offset64(range.length, fd, range.start),
               range.length);
    reply_header(request, MHD_HTTP_HEADER_CONTENT_TYPE, "application/java-archive");
    if (verdict == RANGE_PART) {
        snprintf(content_range, sizeof content_range, "bytes %" PRIu64 "-%" PRIu64 "/%" PRIu64,
                 range.start, range.start + range.length - 1, blob->size);
        reply_header(request, MHD_HTTP_HEADER_CONTENT_RANGE, content_range);
    }
    return add_headers(request, etag);
}

static enum need send_source(struct request *request, struct namespace *ns, const cld_blob *blob)
{
    cld_store *store = ns->store;
    cld_error err;
    if (!cld_store_is_known_sound(store, &blob->digest)) {
        if (!request->may_block)
            return NEEDS_THREAD;
        if (fetch_blob(&ns->shelf, &blob->digest, &err) != CLD_OK)
            return reply_failure(request, &err);
    }
    char etag[sizeof blob->digest.hex + 2];
    snprintf(etag, sizeof etag, "\"%s\"", blob->digest.hex);
    if (reply_if_not_modified(request, etag, blob->size))
        return add_headers(request, etag);
    return send_range(request, store, blob, etag);
}

static enum retained_answer find_source(cld_blob *blob, struct request *request,
                                        struct namespace *ns, cld_error *err)
{
    const char *name = request->target.name;
    cld_snapshot *current = namespace_current(ns);
    const cld_source *source = current ? cld_snapshot_source(current, &blob->digest, name) : NULL;
    if (!source) {
        cld_snapshot_release(&current);
        return retained_find(blob, ns, name, request->may_block, err);
    }
    /* Holding the snapshot keeps collection from the blob until it is open. */
    cld_snapshot_release(&request->snapshot);
    request->snapshot = current;
    *blob = source->spec->blob;
    return RETAINED_YES;
}

/* The digest says which version is meant, so a pin that has moved or gone since does not matter. */
enum need get_source(struct request *request)
{
    struct namespace *ns = request->ns;
    cld_blob blob = {0};
    cld_error err;
    enum retained_answer answer = RETAINED_NO;
    if (cld_digest_parse(&blob.digest, request->target.sha256))
        answer = find_source(&blob, request, ns, &err);
    if (answer == RETAINED_YES)
        return send_source(request, ns, &blob);
    if (answer == RETAINED_WOULD_BLOCK)
        return NEEDS_THREAD;
    if (answer == RETAINED_NO && lookup_is_in_doubt(request))
        return NEEDS_BUCKET;
    if (answer == RETAINED_UNKNOWN && err.status == CLD_STARVED)
        return NEEDS_DESCRIPTOR;
    if (answer == RETAINED_UNKNOWN && err.status != CLD_UNAVAILABLE)
        reply_problem(request, MHD_HTTP_INTERNAL_SERVER_ERROR,
                      "%s may be in a snapshot whose description cannot be read; run classd verify",
                      request->target.name);
    else if (answer == RETAINED_UNKNOWN ||
             (!namespace_has_history(ns) && fail_no_namespace(ns->name, &err)))
        reply_error(request, &err);
    else
        reply_miss(request);
    return NEEDS_NOTHING;
}

enum need get_description(struct request *request)
{
    reply_document(request, "application/json", cld_bytes_acquire(request->snapshot->text));
    return NEEDS_NOTHING;
}
