#include "server/http/head.h"

#include <string.h>
#include <strings.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "server/http/reply.h"
#include "server/net/connection.h"

/* What one pass over the headers finds, beside `head`. */
struct survey {
    struct head *head;
    size_t bytes;
    size_t cookie_bytes;
    unsigned hosts;
    unsigned framings; /* Headers that say where the body ends. */
    bool has_bad_name;
};

#define IS_NAMED(text) (name_size == strlen(text) && strcasecmp(name, text) == 0)
#define BEGINS(text) (strncasecmp(name, text, strlen(text)) == 0)

static enum MHD_Result note_header(void *context, enum MHD_ValueKind kind, const char *name,
                                   size_t name_size, const char *value, size_t value_size)
{
    (void)kind;
    struct survey *survey = context;
    struct head *head = survey->head;
    survey->bytes += name_size + value_size + strlen(":\n");
    survey->has_bad_name |= name_size == 0 || (unsigned char)name[name_size - 1] <= ' ';
    /* Every request comes through here, and most headers are ruled out by their first letter. */
    switch (name[0] | 0x20) {
    case 'c':
        survey->cookie_bytes += IS_NAMED("Cookie") ? value_size : 0;
        survey->framings += IS_NAMED("Content-Length");
        break;
    case 'f':
        head->names_proxy |= IS_NAMED("Forwarded");
        break;
    case 'h':
        if (IS_NAMED("Host")) {
            survey->hosts++;
            head->host = value;
            head->host_size = value_size;
        }
        break;
    case 'i':
        head->has_precondition |= IS_NAMED("If-Match") || IS_NAMED("If-Unmodified-Since");
        break;
    case 't':
        survey->framings += IS_NAMED("Transfer-Encoding");
        break;
    case 'v':
        head->names_proxy |= IS_NAMED("Via");
        break;
    case 'x':
        head->names_proxy |= BEGINS("X-Forwarded-") || IS_NAMED("X-Real-IP");
        break;
    default:
        break;
    }
    return MHD_YES;
}

/* NULL unless the target is a whole URL. */
static const char *authority_of(const char *target)
{
    if (*target == '/')
        return NULL;
    if (strncasecmp(target, "http://", strlen("http://")) == 0)
        return target + strlen("http://");
    return strncasecmp(target, "https://", strlen("https://")) == 0 ? target + strlen("https://")
                                                                    : NULL;
}

const char *head_path_of(const char *target)
{
    const char *authority = authority_of(target);
    const char *path = authority ? strchr(authority, '/') : target;
    return path ? path : "/";
}

static bool is_host(const char *text, size_t size)
{
    return strcspn(text, " \t,/?#@\\") >= size;
}

static bool fits(struct request *request, const struct survey *survey)
{
    size_t size =
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)
            ->header_size;
    if (size <= MAX_HEAD_FIELDS)
        return true;
    size_t fields = (size_t)MHD_get_connection_values(
        request->connection, MHD_HEADER_KIND | MHD_COOKIE_KIND | MHD_GET_ARGUMENT_KIND, NULL, NULL);
    bool leaves_room = size + survey->cookie_bytes + fields * FIELD_BYTES <=
                       CONNECTION_MEMORY_BYTES - REPLY_HEAD_BYTES;
    if (leaves_room && size <= MAX_HEAD_BYTES)
        return true;
    unsigned status =
        survey->bytes < size / 2 ? MHD_HTTP_URI_TOO_LONG : MHD_HTTP_REQUEST_HEADER_FIELDS_TOO_LARGE;
    if (!leaves_room)
        connection_refuse_head(request->connection, request->service->uses_tls, status);
    reply_problem(request, status, HEAD_LIMITS, MAX_HEAD_BYTES / 1024, MAX_HEAD_FIELDS);
    return false;
}

bool head_read(struct request *request, const char *target, const char *version)
{
    struct head *head = &request->head;
    struct survey survey = {.head = head};
    MHD_get_connection_values_n(request->connection, MHD_HEADER_KIND, note_header, &survey);
    if (!fits(request, &survey))
        return false;
    head->is_http_1_0 = strcmp(version, MHD_HTTP_VERSION_1_0) == 0;

    const char *fault = NULL, *authority = authority_of(target);
    if (survey.hosts > 1 ||
        (head->host ? !is_host(head->host, head->host_size) : !head->is_http_1_0))
        fault = "a request needs one Host header, with one host in it";
    else if (survey.has_bad_name)
        fault = "a header's name must come directly before its colon";
    else if (survey.framings > 1) /* A proxy in front may have believed the other. */
        fault = "a request may have only one Content-Length or Transfer-Encoding";
    if (authority) {
        head->host = authority;
        head->host_size = strcspn(authority, "/");
        if (head->host_size == 0 || !is_host(authority, head->host_size))
            fault = "the URL needs a host, and must have no user's name before it";
    }
    if (fault)
        reply_problem(request, MHD_HTTP_BAD_REQUEST, "%s", fault);
    return !fault;
}

static bool is_same(const char *text, size_t size, const char *name)
{
    return size == strlen(name) && strncasecmp(text, name, size) == 0;
}

/* Whoever owns any other name can point it at 127.0.0.1, and have a browser here read for them. */
static bool is_own_name(const char *host, size_t size, const char *listened_on)
{
    if (*host == '[')
        return cld_starts_with(host, "[::1]");
    const char *port = memchr(host, ':', size);
    size = port ? (size_t)(port - host) : size;
    if (cld_starts_with(host, "127.") && strspn(host, "0123456789.") >= size)
        return true;
    size -= size > 0 && host[size - 1] == '.';
    const char *dot = memrchr(host, '.', size), *last = dot ? dot + 1 : host;
    return is_same(last, size - (size_t)(last - host), "localhost") ||
           is_same(host, size, listened_on);
}

const char *head_why_foreign(const struct request *request)
{
    const struct head *head = &request->head;
    if (head->names_proxy)
        return "has a proxy's header (Forwarded, Via, X-Forwarded-* or X-Real-IP)";
    /* With only proxy_pass, nginx gives no other sign. No JVM, browser or curl speaks it. */
    if (head->is_http_1_0)
        return "is in HTTP/1.0, as a proxy sends it";
    if (!is_own_name(head->host, head->host_size, request->service->address.host))
        return "names a Host other than localhost or a loopback address";
    return NULL;
}
