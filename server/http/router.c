#include "server/http/router.h"

#include <string.h>

#include "server/http/reply.h"

static void refuse(struct request *request, const struct route *routes)
{
    cld_list methods = {0};
    for (const struct route *route = routes; route->method; route++)
        if (target_matches(route->pattern, request->path))
            cld_list_add(&methods, strcmp(route->method, "GET") == 0 ? "GET, HEAD" : route->method);
    cld_list_sort_unique(&methods);
    cld_buffer allowed = {0};
    for (size_t i = 0; i < methods.count; i++)
        cld_buffer_printf(&allowed, "%s%s", i ? ", " : "", methods.items[i]);

    if (allowed.data) {
        reply_problem(request, MHD_HTTP_METHOD_NOT_ALLOWED, "this path takes %s", allowed.data);
        reply_header(request, MHD_HTTP_HEADER_ALLOW, allowed.data);
    } else if (request->is_api) {
        reply_problem(request, MHD_HTTP_NOT_FOUND, "no such route; start at /api/v1/namespaces");
    } else {
        reply_miss(request);
    }
    cld_buffer_clear(&allowed);
    cld_list_clear(&methods);
}

void router_route(struct request *request, const struct route *routes, const char *method)
{
    if (strcmp(method, MHD_HTTP_METHOD_HEAD) == 0)
        method = MHD_HTTP_METHOD_GET;
    const struct route *route = routes;
    while (route->method &&
           (strcmp(route->method, method) != 0 || !target_matches(route->pattern, request->path)))
        route++;

    cld_error err;
    if (!route->method)
        refuse(request, routes);
    else if (target_bind(&request->target, route->pattern, request->path, &err) != CLD_OK)
        reply_error(request, &err);
    else
        request->route = route;
}
