#include "server/http/request.h"

#include <netdb.h>
#include <string.h>

#include "loader/base/clock.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "server/http/reply.h"

struct request *request_new(struct service *service, struct MHD_Connection *connection,
                            const char *path)
{
    size_t size = strlen(path) + 1;
    struct request *request = cld_alloc(sizeof *request + size);
    *request = (struct request){
        .service = service,
        .connection = connection,
        .is_api = cld_starts_with(path, "/api/"),
        .began = cld_nanoseconds(),
    };
    memcpy(request->path, path, size);
    return request;
}

void request_free(struct request *request)
{
    request_drop_reply(request);
    service_release_snapshot(request->service, &request->snapshot);
    cld_list_clear(&request->arguments);
    json_decref(request->log_entry);
    free(request);
}

void request_drop_reply(struct request *request)
{
    if (request->prebuilt)
        cld_derived_release(&request->prebuilt);
    else if (request->response)
        MHD_destroy_response(request->response);
    request->response = NULL;
    request->status = 0;
    request->body_bytes = 0;
    request->reply_body = NULL;
}

static enum outcome outcome_of(const struct request *request, bool completed)
{
    if (request->status >= MHD_HTTP_INTERNAL_SERVER_ERROR)
        return OUTCOME_ERROR;
    if (request->status >= MHD_HTTP_BAD_REQUEST)
        return request->is_miss ? OUTCOME_MISS : OUTCOME_REFUSED;
    return completed ? OUTCOME_OK : OUTCOME_ABANDONED;
}

void request_meter(const struct request *request, bool completed)
{
    meters_add(&request->service->meters, request->meter, outcome_of(request, completed),
               completed ? request->body_bytes : 0, cld_nanoseconds() - request->began);
}

const char *request_header(const struct request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

const char *request_client(struct request *request)
{
    char *text = request->caller.address;
    const struct sockaddr *peer =
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)
            ->client_addr;
    if (!*text)
        getnameinfo(peer,
                    peer->sa_family == AF_INET6 ? sizeof(struct sockaddr_in6)
                                                : sizeof(struct sockaddr_in),
                    text, sizeof request->caller.address, NULL, 0, NI_NUMERICHOST);
    return text;
}

bool request_argument(const char **out, struct request *request, const char *name)
{
    const char *raw = NULL;
    if (MHD_lookup_connection_value_n(request->connection, MHD_GET_ARGUMENT_KIND, name,
                                      strlen(name), &raw, NULL) == MHD_NO)
        return true;
    char *value = cld_copy_text(raw ? raw : "");
    cld_list_adopt(&request->arguments, value);
    if (!cld_percent_decode(value)) {
        reply_problem(request, MHD_HTTP_BAD_REQUEST, "%s has a malformed percent escape, or %%00",
                      name);
        return false;
    }
    *out = value;
    return true;
}

bool request_is_immutable(const struct request *request)
{
    const char *selector = request->target.selector;
    return selector && strlen(selector) == CLD_DIGEST_LENGTH;
}

bool request_varies(const struct request *request, const cld_hit *hit)
{
    return hit->varies && !request->target.java;
}

static bool read_number(size_t *out, struct request *request, const char *name, size_t max)
{
    const char *text = NULL;
    uint64_t number = *out;
    if (request_argument(&text, request, name) && text && !cld_parse_number(&number, text, max))
        reply_problem(request, MHD_HTTP_BAD_REQUEST, "%s takes a whole number up to %zu", name,
                      max);
    *out = (size_t)number;
    return !request->response;
}

bool request_page(size_t *offset, size_t *limit, struct request *request)
{
    enum {
        MAX_PAGE = 1000
    };
    return read_number(offset, request, "offset", INT32_MAX) &&
           read_number(limit, request, "limit", MAX_PAGE);
}
