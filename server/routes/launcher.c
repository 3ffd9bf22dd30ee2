/* What only the launcher asks for: itself, and start-up packs. */
#include "loader/pack/pack.h"
#include "server/routes/embedded.h"
#include "server/routes/routes.h"

enum need get_launcher(struct request *request)
{
    reply_embedded(request, "launcher.jar", "application/java-archive");
    return NEEDS_NOTHING;
}

enum need get_pack(struct request *request)
{
    const cld_loader *loader = request->loader;
    if (!loader->pack) {
        request->is_miss = true; /* A cold launcher asks before it knows. */
        reply_problem(request, MHD_HTTP_NOT_FOUND, "%s has no start-up list", loader->spec->name);
        return NEEDS_NOTHING;
    }
    cld_bytes *pack = cld_pack_cached(loader);
    cld_error err;
    if (!pack && !request->may_block)
        return NEEDS_THREAD;
    if (!pack && cld_pack_read(&pack, loader, &err) != CLD_OK) {
        cld_fail_as(&err, CLD_IO); /* The pack exists, so this must not look like a miss. */
        return reply_failure(request, &err);
    }
    /* With the size, since another version of the compressor may give other bytes. */
    char etag[CLD_DIGEST_LENGTH + 24];
    snprintf(etag, sizeof etag, "\"%s-%zx\"", loader->spec->startup.index.hex, pack->size);
    if (!reply_if_not_modified(request, etag, pack->size))
        reply_bytes(request, "application/gzip", cld_bytes_acquire(pack));
    reply_from_snapshot(request, etag);
    reply_header(request, "Classd-Loader", loader->spec->name);
    reply_header(request, MHD_HTTP_HEADER_X_CONTENT_TYPE_OPTIONS, "nosniff");
    cld_bytes_release(&pack);
    return NEEDS_NOTHING;
}
