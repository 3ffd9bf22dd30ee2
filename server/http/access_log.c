#include "server/http/access_log.h"

#include <string.h>

#include "loader/base/clock.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "server/runtime/log.h"

/* A mistyped URL may have its token elsewhere than at the start. Queries are never logged. */
static json_t *path_without_secrets(const struct request *request, const char *path)
{
    const char *mark = strstr(path, "/t/");
    if (!mark || (mark != path && request->route))
        return cld_json_from_text(path);
    const char *token = mark + strlen("/t/");
    token += strspn(token, "/");
    char *clean = cld_format("%.*s/t/-%s", (int)(mark - path), path, strchrnul(token, '/'));
    json_t *json = cld_json_from_text(clean);
    free(clean);
    return json;
}

void access_log_begin(struct request *request, const char *method, const char *path)
{
    if (!request->service->has_access_log)
        return;
    const char *agent = request_header(request, MHD_HTTP_HEADER_USER_AGENT);
    request->log_entry = json_pack(
        "{s:s, s:s, s:s?, s:o, s:o, s:o}", "time", timestamp_of(time(NULL)).text, "client",
        request_client(request), "actor", *request->caller.name ? request->caller.name : NULL,
        "method", cld_json_from_text(method), "path", path_without_secrets(request, path),
        "user_agent", cld_json_from_text(agent));
}

void access_log_end(struct request *request, bool completed)
{
    if (!request->log_entry)
        return;
    double milliseconds = (double)(cld_nanoseconds() - request->began) / 1e6;

    json_object_update_new(request->log_entry,
                           json_pack("{s:i, s:I, s:b, s:f, s:s?}", "status", (int)request->status,
                                     "bytes", (json_int_t)request->body_bytes, "completed",
                                     completed, "duration_ms", milliseconds, "snapshot",
                                     request->snapshot ? request->snapshot->id.hex : NULL));

    char *text = cld_must(json_dumps(request->log_entry, JSON_COMPACT | JSON_REAL_PRECISION(6)));
    size_t length = strlen(text);
    text[length] = '\n';
    outlet_put(request->service->access_log, text, length + 1);
    free(text);
}
