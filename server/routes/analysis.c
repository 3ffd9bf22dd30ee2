/* Reports that read many classes: check, diff, and a class's details. */

#include <string.h>

#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/report/details.h"
#include "loader/report/diff.h"
#include "server/http/lookup.h"
#include "server/routes/routes.h"

/* Reports and publishes run on different threads, and memory is for one check at a time. */
static pthread_mutex_t check_turn = PTHREAD_MUTEX_INITIALIZER;

bool read_check_options(cld_check_options *out, struct request *request)
{
    const char *java = NULL, *ignore = "";
    uint64_t version = request->target.java;
    *out = (cld_check_options){.jdk_home = request->service->jdk_home, .turn = &check_turn};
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

/* A report can be large, and a buffer that grows would hold it up to three times. */
cld_bytes *take_report_text(json_t *report)
{
    size_t size = json_dumpb(report, NULL, 0, JSON_COMPACT);
    cld_bytes *text = cld_bytes_new(size + 1);
    json_dumpb(report, text->data, size, JSON_COMPACT);
    text->data[size] = '\n';
    json_decref(report);
    return text;
}

/* Takes over the text. */
static void reply_text(struct request *request, cld_bytes *text)
{
    reply_bytes(request, "application/json", text);
    reply_header(request, MHD_HTTP_HEADER_CACHE_CONTROL,
                 request->is_private ? "private, no-cache" : "no-cache");
    reply_header(request, "Classd-Snapshot", request->snapshot->id.hex);
}

static void reply_report(struct request *request, cld_status status, json_t *report,
                         const cld_error *err)
{
    if (status == CLD_OK)
        reply_text(request, take_report_text(report));
    else
        reply_error(request, err);
}

/* The console asks for this one at every visit, and a snapshot never changes. */
static void reply_plain_check(struct request *request, const cld_check_options *options)
{
    const cld_digest *id = &request->snapshot->id;
    cld_bytes *text = check_cache_find(&request->ns->check_cache, id);
    if (!text) {
        json_t *report = NULL;
        cld_error err;
        if (cld_check(&report, request->snapshot, options, &err) != CLD_OK) {
            reply_error(request, &err);
            return;
        }
        text = take_report_text(report);
        check_cache_keep(&request->ns->check_cache, id, text);
    }
    reply_text(request, text);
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
    if (namespace_acquire(&old, request->ns, (struct wish){.selector = from}, true, &err) != CLD_OK)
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
    cld_query query = query_of(request, request->target.name);
    if (cld_class_details(&report, request->loader, query.name, query.java,
                          request->service->jdk_home, &err) != CLD_OK) {
        reply_error(request, &err);
        return NEEDS_NOTHING;
    }
    reply_json(request, MHD_HTTP_OK, report);
    reply_header(request, "Classd-Snapshot", request->snapshot->id.hex);
    if (!request->target.java)
        reply_header(request, MHD_HTTP_HEADER_VARY, MHD_HTTP_HEADER_USER_AGENT);
    return NEEDS_NOTHING;
}
