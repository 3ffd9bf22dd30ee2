/* One class or resource, resolved. */
#include <string.h>

#include "loader/archive/entry.h"
#include "loader/archive/survey.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/names.h"
#include "loader/model/joined.h"
#include "server/http/prebuilt.h"
#include "server/routes/routes.h"
#include "server/runtime/log.h"

enum {
    STREAM_BLOCK_BYTES = 64 * 1024,
    ETAG_DIGITS = 32,
};

typedef struct {
    char text[64];
} entity_tag;

struct transfer {
    struct service *service;
    cld_snapshot *snapshot; /* A response can outlive its request. */
    const cld_source *source;
    cld_stream *stream;
};

cld_query query_of(const struct request *request, const char *name)
{
    unsigned java = request->target.java;
    if (!java)
        java = java_of_user_agent(request_header(request, MHD_HTTP_HEADER_USER_AGENT));
    return (cld_query){.name = name,
                       .java = java,
                       .own = request->target.own,
                       .class_path_only = !request->is_api};
}

/* The jar's digest and the entry's place in it: the same in every snapshot that has the jar. */
static entity_tag tag_of(const cld_digest *digest, size_t position)
{
    entity_tag tag = {"\""};
    char *end = mempcpy(tag.text + 1, digest->hex, ETAG_DIGITS);
    *end++ = '-';
    for (int shift = 20; shift >= 0; shift -= 4)
        *end++ = "0123456789abcdef"[position >> shift & 15];
    *end = '"';
    return tag;
}

static entity_tag tag_of_copy(const cld_copy *copy)
{
    const cld_source *source = copy->source;
    return tag_of(&source->spec->blob.digest, (size_t)(copy->entry - source->jar->entries));
}

/* Never a type that a browser would run, whatever the name suggests. */
static const char *content_type_of(const cld_entry *entry)
{
    return cld_ends_with(entry->name, ".class") ? "application/java-vm"
                                                : "application/octet-stream";
}

static void add_headers(struct request *request, const cld_hit *hit, const char *etag)
{
    const cld_source *source = hit->winner.source;
    reply_from_snapshot(request, etag);
    reply_header(request, "Classd-Loader", source->loader->spec->name);
    reply_header(request, "Classd-Source", source->escaped_name);
    reply_time(request, MHD_HTTP_HEADER_LAST_MODIFIED, hit->winner.entry->modified);
    reply_header(request, MHD_HTTP_HEADER_X_CONTENT_TYPE_OPTIONS, "nosniff");
    if (request_varies(request, hit))
        reply_header(request, MHD_HTTP_HEADER_VARY, MHD_HTTP_HEADER_USER_AGENT);
}

static ssize_t send_block(void *context, uint64_t position, char *block, size_t size)
{
    (void)position;
    struct transfer *transfer = context;
    size_t got = 0;
    cld_error err;
    if (cld_stream_read(&got, transfer->stream, block, size, &err) == CLD_OK)
        return got ? (ssize_t)got : (ssize_t)MHD_CONTENT_READER_END_OF_STREAM;
    log_line("error", "%s: %s", transfer->source->spec->name, err.message);
    return MHD_CONTENT_READER_END_WITH_ERROR;
}

static void end_transfer(void *context)
{
    struct transfer *transfer = context;
    cld_stream_close(transfer->stream);
    service_release_snapshot(transfer->service, &transfer->snapshot);
    free(transfer);
}

/* A JVM takes a short resource for a whole one, so the entry is checked before any of it goes. */
static cld_status send_streamed(struct request *request, const cld_copy *copy, cld_error *err)
{
    cld_stream *stream = NULL;
    CLD_TRY(cld_stream_open(&stream, copy->source->jar, copy->entry, err));
    uint32_t size = cld_entry_size(copy->source->jar, copy->entry);
    struct transfer *transfer = cld_alloc(sizeof *transfer);
    *transfer = (struct transfer){request->service, cld_snapshot_acquire(request->snapshot),
                                  copy->source, stream};
    reply_with(request, MHD_HTTP_OK,
               MHD_create_response_from_callback(size, STREAM_BLOCK_BYTES, send_block, transfer,
                                                 end_transfer),
               size);
    reply_header(request, MHD_HTTP_HEADER_CONTENT_TYPE, content_type_of(copy->entry));
    return CLD_OK;
}

static void count_lookup(const struct request *request, bool was_cached)
{
    if (!request->is_api)
        traffic_count(&request->ns->traffic, was_cached ? TRAFFIC_CACHE_HITS : TRAFFIC_CACHE_MISSES,
                      1);
}

/* The name resolved, so whatever went wrong, it must not look like a miss. */
static enum need fail_to_send(struct request *request, cld_error *err)
{
    cld_fail_as(err, CLD_IO);
    return reply_failure(request, err);
}

/* Takes over `bytes`, if they have been read. */
static cld_status send_body(struct request *request, const cld_copy *copy, cld_bytes *bytes,
                            cld_error *err)
{
    if (!bytes && cld_entry_size(copy->source->jar, copy->entry) > CLD_MAX_CACHED_ENTRY_BYTES)
        return send_streamed(request, copy, err);
    if (!bytes)
        CLD_TRY(cld_entry_read(&bytes, copy->source->jar, copy->entry, err));
    reply_bytes(request, content_type_of(copy->entry), bytes);
    return CLD_OK;
}

static void report_misstated(const cld_source *source)
{
    const cld_entry *entry = cld_survey_take_news(source->jar);
    if (entry)
        log_line("warning", "%s: " CLD_MISSTATED_ENTRY, source->spec->name, entry->name);
}

static enum need send_copy(struct request *request, const cld_hit *hit)
{
    const cld_copy *copy = &hit->winner;
    entity_tag tag = tag_of_copy(copy);
    if (reply_if_not_modified(request, tag.text, cld_entry_size(copy->source->jar, copy->entry))) {
        add_headers(request, hit, tag.text);
        return NEEDS_NOTHING;
    }
    if (prebuilt_send(request, hit)) {
        count_lookup(request, true);
        return NEEDS_NOTHING;
    }
    cld_bytes *bytes = cld_entry_cached(copy->source->jar, copy->entry);
    bool cached = bytes != NULL;
    if (!cached && !request->may_block &&
        !cld_entry_read_if_quick(&bytes, copy->source->jar, copy->entry))
        return NEEDS_THREAD;
    count_lookup(request, cached);
    cld_error err;
    if (send_body(request, copy, bytes, &err) != CLD_OK) {
        cld_fail_in(&err, "%s", copy->source->spec->name);
        return fail_to_send(request, &err);
    }
    add_headers(request, hit, tag.text);
    if (cached)
        prebuilt_keep(request, hit);
    else
        report_misstated(copy->source);
    return NEEDS_NOTHING;
}

static enum need send_joined(struct request *request, const cld_hit *hit, const cld_trace *trace)
{
    if (!request->may_block)
        return NEEDS_THREAD;
    cld_bytes *bytes = NULL;
    cld_error err;
    if (cld_join(&bytes, trace->copies, trace->copy_count, &err) != CLD_OK)
        return fail_to_send(request, &err);
    cld_digest digest = cld_digest_of(bytes->data, bytes->size);
    entity_tag tag = tag_of(&digest, 0);
    if (!reply_if_not_modified(request, tag.text, bytes->size))
        reply_bytes(request, content_type_of(hit->winner.entry), cld_bytes_acquire(bytes));
    add_headers(request, hit, tag.text);
    cld_bytes_release(&bytes);
    return NEEDS_NOTHING;
}

static enum need send_miss(struct request *request, const char *name)
{
    const char *loader = request->loader->spec->name;
    if (request->is_api) {
        reply_problem(request, MHD_HTTP_NOT_FOUND, "%s cannot find %s; explain says why", loader,
                      name);
    } else {
        traffic_note_miss(&request->ns->traffic, loader, name);
        prebuilt_miss(request);
    }
    return NEEDS_NOTHING;
}

static enum need serve(struct request *request, const char *name)
{
    const cld_loader *loader = request->loader;
    cld_query query = query_of(request, name);
    cld_hit hit;
    if (!cld_resolve(&hit, loader, &query, NULL))
        return send_miss(request, name);
    if (!cld_is_joined(loader, name))
        return send_copy(request, &hit);

    /* The client's own JDK names its own providers. */
    cld_trace trace = {0};
    cld_resolve(&hit, loader, &query, &trace);
    cld_trace_drop_jdk(&trace);
    enum need need;
    if (trace.copy_count == 0) {
        need = send_miss(request, name);
    } else {
        hit.winner = trace.copies[0];
        need =
            trace.copy_count == 1 ? send_copy(request, &hit) : send_joined(request, &hit, &trace);
    }
    cld_trace_clear(&trace);
    return need;
}

enum need get_resource(struct request *request)
{
    return serve(request, request->target.name);
}

enum need get_class(struct request *request)
{
    char *resource = cld_class_resource(request->target.name);
    enum need need = serve(request, resource);
    free(resource);
    return need;
}
