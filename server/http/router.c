#include "server/http/router.h"

#include <string.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "server/http/guard.h"
#include "server/http/reply.h"

static void refuse(struct request *request, const struct route *routes, const char *path)
{
    cld_list methods = {0};
    for (const struct route *route = routes; route->method; route++)
        if (target_matches(route->pattern, path))
            cld_list_add(&methods, strcmp(route->method, "GET") == 0 ? "GET, HEAD" : route->method);
    cld_list_sort_unique(&methods);
    cld_buffer allowed = {0};
    for (size_t i = 0; i < methods.count; i++)
        cld_buffer_printf(&allowed, "%s%s", i ? ", " : "", methods.items[i]);

    if (allowed.data) {
        reply_problem(request, MHD_HTTP_METHOD_NOT_ALLOWED, "this path takes %s", allowed.data);
        reply_header(request, MHD_HTTP_HEADER_ALLOW, allowed.data);
    } else if (request->is_api && cld_ends_with(path, "/sources")) {
        reply_problem(request, MHD_HTTP_NOT_FOUND,
                      "add the jar's name, or for curl -T a final slash");
    } else if (request->is_api) {
        reply_problem(request, MHD_HTTP_NOT_FOUND, "no such route; start at /api/v1/namespaces");
    } else if (cld_starts_with(path, "/ns/") && !strstr(path, "/_jars/")) {
        reply_problem(request, MHD_HTTP_NOT_FOUND,
                      "the path needs a loader and a name, like /ns/shop/app.jar or "
                      "/ns/shop/app/com/acme/Cart.class");
    } else {
        reply_absent(request, "no such path");
    }
    cld_buffer_clear(&allowed);
    cld_list_clear(&methods);
}

static enum MHD_Result check_argument(void *context, enum MHD_ValueKind kind, const char *name,
                                      const char *value)
{
    struct request *request = context;
    const char *arguments = request->route->arguments;
    char *known = cld_format(" %s ", arguments), *given = cld_format(" %s ", name);
    if (!strstr(known, given))
        reply_problem(request, MHD_HTTP_BAD_REQUEST, "unknown argument \"%.80s\"; this takes: %s",
                      name, *arguments ? arguments : "none");
    else if (MHD_lookup_connection_value(request->connection, kind, name) != value)
        reply_problem(request, MHD_HTTP_BAD_REQUEST, "the argument %s is given twice", name);
    free(known);
    free(given);
    return request->response ? MHD_NO : MHD_YES;
}

/* A write that ignored part of its URL might do more than was meant. */
static void check_write(struct request *request)
{
    const struct target *target = &request->target;
    bool takes_pin = request->route->takes_pin;
    bool has_pin = cld_pin_in(target->selector) != NULL;
    cld_error err;
    if (!service_is_writable(request->service))
        reply_problem(request, MHD_HTTP_CONFLICT,
                      "this server has no data folder, so it could not keep a change; start it "
                      "with --data DIR");
    else if ((target->selector && !has_pin) || target->own || target->java)
        reply_problem(request, MHD_HTTP_BAD_REQUEST,
                      "a snapshot never changes; write to the plain names%s, without an id or ;",
                      takes_pin ? " or to a pin" : "");
    else if (has_pin && !takes_pin)
        reply_problem(request, MHD_HTTP_BAD_REQUEST,
                      "this is for the whole namespace, and not for a pin; leave out the @");
    else if (has_pin && cld_check_pin_name(target->selector, &err) != CLD_OK)
        reply_error(request, &err);
    else
        MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, check_argument,
                                  request);
}

void router_route(struct request *request, const struct route *routes, const char *method)
{
    if (request->is_head)
        method = MHD_HTTP_METHOD_GET;
    char *path = guard_take_path_token(request, request->path);
    const struct route *route = routes;
    while (route->method &&
           (strcmp(route->method, method) != 0 || !target_matches(route->pattern, path)))
        route++;

    cld_error err;
    request->route = route;
    request->meter = route->meter;
    if (!route->method && strcmp(method, MHD_HTTP_METHOD_OPTIONS) == 0 && strcmp(path, "*") == 0)
        reply_empty(request, MHD_HTTP_OK);
    else if (!route->method)
        refuse(request, routes, path);
    else if (target_bind(&request->target, route->pattern, path, &err) != CLD_OK)
        reply_error(request, &err);
    else if (guard_admit(request) && route->role == ROLE_PUBLISHER)
        check_write(request);
    if (request->response)
        request->route = NULL;
}
