#include "server/http/reply.h"

#include <assert.h>
#include <stdarg.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/instance.h"
#include "server/http/conditions.h"
#include "server/runtime/log.h"

enum {
    TLS_RECORD_BYTES = 16 * 1024,
};

void reply_with(struct request *request, unsigned status, struct MHD_Response *response,
                uint64_t size)
{
    assert(!request->response);
    request->status = status;
    request->response = cld_must(response);
    request->body_bytes = request->is_head || status == MHD_HTTP_NOT_MODIFIED ? 0 : size;
}

void reply_header(struct request *request, const char *name, const char *value)
{
    assert(!request->prebuilt);
    MHD_add_response_header(request->response, name, value);
}

static void release_body(void *context)
{
    cld_bytes *body = context;
    cld_bytes_release(&body);
}

static void set_body(struct request *request, unsigned status, const char *content_type,
                     cld_bytes *body)
{
    reply_with(request, status,
               MHD_create_response_from_buffer_with_free_callback_cls(body->size, body->data,
                                                                      release_body, body),
               body->size);
    request->reply_body = body;
    reply_header(request, MHD_HTTP_HEADER_CONTENT_TYPE, content_type);
}

void reply_bytes(struct request *request, const char *content_type, cld_bytes *body)
{
    set_body(request, MHD_HTTP_OK, content_type, body);
}

struct file_part {
    int fd;
    uint64_t offset;
};

static ssize_t read_file_part(void *context, uint64_t position, char *block, size_t size)
{
    const struct file_part *part = context;
    ssize_t got = pread(part->fd, block, size, (off_t)(part->offset + position));
    return got > 0 ? got : MHD_CONTENT_READER_END_WITH_ERROR;
}

static void close_file_part(void *context)
{
    struct file_part *part = context;
    close(part->fd);
    free(part);
}

/* Where it cannot use sendfile, libmicrohttpd would send a file in records of only 4 KiB. */
void reply_file(struct request *request, unsigned status, int fd, uint64_t offset, uint64_t size)
{
    if (!request->service->uses_tls) {
        reply_with(request, status, MHD_create_response_from_fd_at_offset64(size, fd, offset),
                   size);
        return;
    }
    struct file_part *part = cld_alloc(sizeof *part);
    *part = (struct file_part){fd, offset};
    reply_with(request, status,
               MHD_create_response_from_callback(size, TLS_RECORD_BYTES, read_file_part, part,
                                                 close_file_part),
               size);
}

static cld_bytes *take_json(json_t *json)
{
    char *text = cld_must(json_dumps(json, JSON_COMPACT));
    cld_buffer body = {0};
    cld_buffer_printf(&body, "%s\n", text);
    free(text);
    json_decref(json);
    return cld_buffer_take_bytes(&body);
}

/*
 * The bytes never change, but who may have them does. So a shared cache must ask again twice a
 * minute, and may not serve what it could not confirm.
 */
#define IMMUTABLE "max-age=31536000, immutable"
#define IMMUTABLE_AND_SHARED IMMUTABLE ", s-maxage=30, proxy-revalidate"

static void allow_caching(struct request *request, bool immutable)
{
    /* A canary may begin at any time, and then each instance has an answer of its own. */
    bool is_chosen =
        request->route && request->route->subject == OF_START && !request->target.selector;
    if (is_chosen)
        reply_header(request, MHD_HTTP_HEADER_VARY, CLD_INSTANCE_HEADER);
    if (is_chosen && request->instance)
        reply_header(request, MHD_HTTP_HEADER_CACHE_CONTROL, "private, no-store");
    else if (request->is_private)
        reply_header(request, MHD_HTTP_HEADER_CACHE_CONTROL,
                     immutable ? "private, " IMMUTABLE : "private, no-cache");
    else
        reply_header(request, MHD_HTTP_HEADER_CACHE_CONTROL,
                     immutable ? IMMUTABLE_AND_SHARED : "no-cache");
    /*
     * nginx would let a token's holder renew, for everyone, what it cached while that was public.
     */
    if (request->is_private && request->status == MHD_HTTP_NOT_MODIFIED)
        reply_header(request, "X-Accel-Expires", "@1");
}

void reply_json(struct request *request, unsigned status, json_t *body)
{
    set_body(request, status, "application/json", take_json(body));
    allow_caching(request, false);
}

static ssize_t read_nothing(void *context, uint64_t position, char *block, size_t size)
{
    (void)context, (void)position, (void)block, (void)size;
    return MHD_CONTENT_READER_END_WITH_ERROR;
}

bool reply_if_not_modified(struct request *request, const char *etag, uint64_t size)
{
    if (!etag_is_listed(request_header(request, MHD_HTTP_HEADER_IF_NONE_MATCH), etag))
        return false;
    /* The body is never sent, but its length is, and a cache would believe a false one. */
    reply_with(request, MHD_HTTP_NOT_MODIFIED,
               MHD_create_response_from_callback(size, 1, read_nothing, NULL, NULL), size);
    return true;
}

struct tag_search {
    const char *etag;
    bool is_asked;
    bool is_found;
};

static enum MHD_Result search_if_match(void *context, enum MHD_ValueKind kind, const char *name,
                                       const char *value)
{
    (void)kind;
    struct tag_search *search = context;
    if (strcasecmp(name, MHD_HTTP_HEADER_IF_MATCH) == 0) {
        search->is_asked = true;
        search->is_found |= etag_is_listed_strongly(value, search->etag);
    }
    return MHD_YES;
}

/* NULL if the request's conditions hold for its reply. */
static const char *failed_precondition(const struct request *request)
{
    struct tag_search search = {
        .etag = MHD_get_response_header(request->response, MHD_HTTP_HEADER_ETAG)};
    MHD_get_connection_values(request->connection, MHD_HEADER_KIND, search_if_match, &search);
    if (search.is_asked)
        return search.is_found ? NULL : MHD_HTTP_HEADER_IF_MATCH;
    const char *modified =
        MHD_get_response_header(request->response, MHD_HTTP_HEADER_LAST_MODIFIED);
    return date_is_after(modified, request_header(request, MHD_HTTP_HEADER_IF_UNMODIFIED_SINCE))
               ? MHD_HTTP_HEADER_IF_UNMODIFIED_SINCE
               : NULL;
}

void reply_apply_preconditions(struct request *request)
{
    /* They come before If-None-Match and Range, and after every other refusal. */
    bool applies =
        request->status < MHD_HTTP_BAD_REQUEST || request->status == MHD_HTTP_RANGE_NOT_SATISFIABLE;
    const char *failed = applies ? failed_precondition(request) : NULL;
    if (!failed)
        return;
    request_drop_reply(request);
    reply_problem(request, MHD_HTTP_PRECONDITION_FAILED, "the answer does not meet %s", failed);
}

void reply_empty(struct request *request, unsigned status)
{
    reply_with(request, status, MHD_create_response_from_buffer(0, NULL, MHD_RESPMEM_PERSISTENT),
               0);
}

void reply_miss(struct request *request)
{
    request->is_miss = true;
    reply_empty(request, MHD_HTTP_NOT_FOUND);
    reply_header(request, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
}

void reply_absent(struct request *request, const char *cause)
{
    reply_miss(request);
    reply_header(request, "Classd-Error", cause);
}

static void set_problem_body(struct request *request, unsigned status, const char *detail,
                             json_t *members)
{
    if (request->is_api) {
        json_t *problem = json_pack("{s:s, s:s, s:i, s:o}", "type", "about:blank", "title",
                                    MHD_get_reason_phrase_for(status), "status", (int)status,
                                    "detail", cld_json_from_text(detail));
        json_object_update(problem, members);
        set_body(request, status, "application/problem+json", take_json(problem));
    } else if (status == MHD_HTTP_NOT_FOUND ||
               java_of_user_agent(request_header(request, MHD_HTTP_HEADER_USER_AGENT))) {
        /* A JVM abandons a connection, still open, rather than read an error's body. */
        reply_empty(request, status);
    } else {
        cld_buffer text = {0};
        cld_buffer_printf(&text, "%s\n", detail);
        set_body(request, status, "text/plain; charset=utf-8", cld_buffer_take_bytes(&text));
        reply_header(request, MHD_HTTP_HEADER_X_CONTENT_TYPE_OPTIONS, "nosniff");
    }
}

void reply_problem(struct request *request, unsigned status, const char *format, ...)
{
    char detail[sizeof((cld_error *)0)->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    reply_problem_with(request, status, detail, NULL);
}

void reply_problem_with(struct request *request, unsigned status, const char *detail,
                        json_t *members)
{
    /* An outage of the bucket is logged once, and not for each request that meets it. */
    if (status >= MHD_HTTP_INTERNAL_SERVER_ERROR && status != MHD_HTTP_BAD_GATEWAY)
        log_line("error", "%s: %s", request->target.ns ? request->target.ns : "server", detail);

    set_problem_body(request, status, detail, members);
    json_decref(members);
    cld_buffer header = {0};
    cld_percent_encode(&header, detail, CLD_PRINTABLE_PUNCTUATION);
    reply_header(request, "Classd-Error", header.data);
    reply_header(request, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
    cld_buffer_clear(&header);
}

void reply_error(struct request *request, const cld_error *err)
{
    static const unsigned statuses[] = {
        [CLD_NOT_FOUND] = MHD_HTTP_NOT_FOUND,
        [CLD_INVALID] = MHD_HTTP_BAD_REQUEST,
        [CLD_CORRUPT] = MHD_HTTP_INTERNAL_SERVER_ERROR,
        [CLD_TOO_LARGE] = MHD_HTTP_CONTENT_TOO_LARGE,
        [CLD_CONFLICT] = MHD_HTTP_CONFLICT,
        [CLD_STALE] = MHD_HTTP_PRECONDITION_FAILED,
        [CLD_NO_SPACE] = MHD_HTTP_INSUFFICIENT_STORAGE,
        [CLD_IO] = MHD_HTTP_INTERNAL_SERVER_ERROR,
        [CLD_STARVED] = MHD_HTTP_INTERNAL_SERVER_ERROR,
        [CLD_UNAVAILABLE] = MHD_HTTP_BAD_GATEWAY,
    };
    assert(err->status != CLD_OK);
    reply_problem(request, statuses[err->status], "%s", err->message);
}

enum need reply_failure(struct request *request, const cld_error *err)
{
    if (err->status == CLD_STARVED)
        return NEEDS_DESCRIPTOR;
    reply_error(request, err);
    return NEEDS_NOTHING;
}

void reply_time(struct request *request, const char *name, time_t time)
{
    /* The entries of a jar tend to share their time, and formatting one is not cheap. */
    static _Thread_local time_t formatted_time = -1;
    static _Thread_local char text[32];
    struct tm parts;
    if (time != formatted_time && gmtime_r(&time, &parts))
        strftime(text, sizeof text, "%a, %d %b %Y %H:%M:%S GMT", &parts);
    formatted_time = time;
    reply_header(request, name, text);
}

void reply_validity(struct request *request, const char *etag, bool immutable)
{
    reply_header(request, MHD_HTTP_HEADER_ETAG, etag);
    allow_caching(request, immutable);
}

void reply_from_snapshot(struct request *request, const char *etag)
{
    reply_validity(request, etag, request_is_immutable(request));
    reply_header(request, "Classd-Snapshot", request->snapshot->id.hex);
}

void reply_document(struct request *request, const char *content_type, cld_bytes *body)
{
    cld_digest digest = cld_digest_of(body->data, body->size);
    reply_hashed_document(request, content_type, body, &digest, request_is_immutable(request));
}

void reply_hashed_document(struct request *request, const char *content_type, cld_bytes *body,
                           const cld_digest *digest, bool immutable)
{
    char *etag = cld_format("\"%s\"", digest->hex);
    if (reply_if_not_modified(request, etag, body->size))
        cld_bytes_release(&body);
    else
        reply_bytes(request, content_type, body);
    reply_validity(request, etag, immutable);
    reply_header(request, "Classd-Snapshot", request->snapshot->id.hex);
    reply_header(request, MHD_HTTP_HEADER_X_CONTENT_TYPE_OPTIONS, "nosniff");
    free(etag);
}

void reply_snapshot_tag(struct request *request, const cld_digest *id)
{
    char *etag = cld_format("\"%s\"", id->hex);
    reply_header(request, MHD_HTTP_HEADER_ETAG, etag);
    reply_header(request, "Classd-Snapshot", id->hex);
    free(etag);
}
