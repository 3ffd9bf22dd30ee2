/* The console's files, the description of the API, and who the caller is. */
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "server/http/guard.h"
#include "server/routes/embedded.h"
#include "server/routes/routes.h"

/*
 * 'self' also covers what is served out of jars. That is safe only because all of it goes out as
 * a type that no browser runs, with sniffing forbidden.
 */
#define CONTENT_POLICY                                                                             \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "                    \
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "            \
    "require-trusted-types-for 'script'"

static void send_file(struct request *request, const char *name)
{
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".svg", "image/svg+xml"},
        {"", "application/json"},
    };
    size_t type = 0;
    while (!cld_ends_with(name, types[type][0]))
        type++;
    char *path = cld_format("www/%s", name);
    reply_embedded(request, path, types[type][1]);
    reply_header(request, MHD_HTTP_HEADER_CONTENT_SECURITY_POLICY, CONTENT_POLICY);
    reply_header(request, "Referrer-Policy", "no-referrer");
    free(path);
}

enum need get_console(struct request *request)
{
    send_file(request, request->target.name ? request->target.name : "index.html");
    return NEEDS_NOTHING;
}

enum need get_openapi(struct request *request)
{
    send_file(request, "openapi.json");
    return NEEDS_NOTHING;
}

enum need get_session(struct request *request)
{
    const cld_digest *token = guard_token(request);
    json_t *report = access_describe(&request->service->access, token, guard_is_trusted(request));
    if (token && json_is_null(json_object_get(report, "token"))) {
        json_decref(report);
        guard_refuse_token(request);
        return NEEDS_NOTHING;
    }
    json_object_set_new(report, "writable", json_boolean(service_is_writable(request->service)));
    json_object_set_new(report, "jdk", json_boolean(request->service->jdk_home));
    json_object_set_new(report, "version", json_string(CLASSD_VERSION));
    reply_json(request, MHD_HTTP_OK, report);
    return NEEDS_NOTHING;
}
