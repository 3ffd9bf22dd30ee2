/* Reports that read many classes: check, diff, and a class's details. */

#include <string.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/report/details.h"
#include "loader/report/diff.h"
#include "server/http/lookup.h"
#include "server/routes/routes.h"

bool read_check_options(cld_check_options *out, struct request *request)
{
    const char *java = NULL, *ignore = "";
    uint64_t version = request->target.java;
    *out = (cld_check_options){.jdk_home = request->service->jdk_home};
    if (!request_argument(&out->main_class, request, "main") ||
        !request_argument(&java, request, "java") || !request_argument(&ignore, request, "ignore"))
        return false;
    if (java && !cld_parse_number(&version, java, CLD_MAX_JAVA)) {
        reply_problem(request, MHD_HTTP_BAD_REQUEST, "java takes a major version, like 17");
        return false;
    }
    out->java = (unsigned)version;
    cld_list_add_split(&out->ignore, ignore, ",");
    return true;
}

/* A report fails only when the server's own JDK cannot be read. */
static void reply_report(struct request *request, cld_status status, json_t *report,
                         const cld_error *err)
{
    if (status != CLD_OK) {
        reply_problem(request, MHD_HTTP_INTERNAL_SERVER_ERROR, "JAVA_HOME: %s", err->message);
        return;
    }
    reply_json(request, MHD_HTTP_OK, report);
    reply_header(request, "Classd-Snapshot", request->snapshot->id.hex);
}

/* The console asks for this one at every visit, and a snapshot never changes. */
static void reply_plain_check(struct request *request, const cld_check_options *options)
{
    const cld_digest *id = &request->snapshot->id;
    cld_bytes *text = check_cache_find(&request->ns->check_cache, id);
    json_t *report = text ? json_loadb(text->data, text->size, 0, NULL) : NULL;
    cld_error err;
    cld_status status = report ? CLD_OK : cld_check(&report, request->snapshot, options, &err);
    if (status == CLD_OK && !text) {
        char *dumped = cld_must(json_dumps(report, JSON_COMPACT));
        text = cld_bytes_copy(dumped, strlen(dumped));
        check_cache_keep(&request->ns->check_cache, id, text);
        free(dumped);
    }
    cld_bytes_release(&text);
    reply_report(request, status, report, &err);
}

enum need get_check(struct request *request)
{
    cld_check_options options;
    const cld_loader *loader = request->loader;
    if (!read_check_options(&options, request))
        return NEEDS_NOTHING;
    if (!loader && !options.main_class && !options.java && options.ignore.count == 0) {
        reply_plain_check(request, &options);
        return NEEDS_NOTHING;
    }
    options.loader = loader;
    json_t *report = NULL;
    cld_error err;
    cld_status status = cld_check(&report, request->snapshot, &options, &err);
    reply_report(request, status, report, &err);
    cld_list_clear(&options.ignore);
    return NEEDS_NOTHING;
}

static void diff_against(struct request *request, const cld_snapshot *old,
                         const cld_check_options *options)
{
    cld_side before = {old, NULL}, after = {request->snapshot, request->loader};
    const char *name = request->target.loader;
    cld_error err;
    if (name && cld_snapshot_require_loader(&before.loader, old, name, &err) != CLD_OK) {
        reply_error(request, &err);
        return;
    }
    json_t *report = NULL;
    cld_status status = cld_diff(&report, before, after, options, &err);
    reply_report(request, status, report, &err);
}

enum need get_diff(struct request *request)
{
    const char *from = NULL;
    cld_check_options options;
    if (!request_argument(&from, request, "from") || !read_check_options(&options, request))
        return NEEDS_NOTHING;
    cld_snapshot *old = NULL;
    cld_error err;
    enum need need = NEEDS_NOTHING;
    if (namespace_acquire(&old, request->ns, from, true, &err) != CLD_OK)
        need = lookup_failed(request, &err);
    else
        diff_against(request, old, &options);
    cld_snapshot_release(&old);
    cld_list_clear(&options.ignore);
    return need;
}

enum need get_class_details(struct request *request)
{
    json_t *report = NULL;
    cld_error err;
    if (cld_class_details(&report, request->loader, request->target.name, request->target.java,
                          request->service->jdk_home, &err) != CLD_OK)
        reply_error(request, &err);
    else
        reply_report(request, CLD_OK, report, &err);
    return NEEDS_NOTHING;
}
