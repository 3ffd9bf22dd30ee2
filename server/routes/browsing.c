/* Looking around in a namespace: its names, and what is being asked of it. */
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/report/listing.h"
#include "server/routes/routes.h"

enum {
    MATCHES_PER_PAGE = 50,
    ITEMS_PER_PAGE = 200,
};

static bool read_page(cld_page *page, struct request *request, size_t usual_limit)
{
    *page = (cld_page){.snapshot = request->snapshot,
                       .loader = request->loader,
                       .jdk = service_jdk(request->service),
                       .limit = usual_limit};
    return request_page(&page->offset, &page->limit, request);
}

static void reply_page(struct request *request, json_t *report)
{
    reply_json(request, MHD_HTTP_OK, report);
    reply_header(request, "Classd-Snapshot", request->snapshot->id.hex);
}

enum need get_search(struct request *request)
{
    cld_page page;
    const char *text = "";
    if (read_page(&page, request, MATCHES_PER_PAGE) && request_argument(&text, request, "q"))
        reply_page(request, cld_search(&page, text));
    return NEEDS_NOTHING;
}

enum need get_directory(struct request *request)
{
    cld_page page;
    const char *given = "";
    if (!read_page(&page, request, ITEMS_PER_PAGE) || !request_argument(&given, request, "path"))
        return NEEDS_NOTHING;
    char *path = cld_format("%s%s", given, !*given || cld_ends_with(given, "/") ? "" : "/");
    reply_page(request, cld_browse(&page, path));
    free(path);
    return NEEDS_NOTHING;
}

enum need get_loaded(struct request *request)
{
    cld_page page;
    if (read_page(&page, request, ITEMS_PER_PAGE))
        reply_page(request, cld_list_resolved(&page));
    return NEEDS_NOTHING;
}

enum need get_activity(struct request *request)
{
    const cld_snapshot *snapshot = request->snapshot;
    struct traffic *traffic = &request->ns->traffic;
    json_t *report = traffic_to_json(traffic), *loaders = json_array();
    for (size_t i = 0; i < snapshot->loader_count; i++) {
        const cld_loader *loader = &snapshot->loaders[i];
        json_array_append_new(loaders,
                              json_pack("{s:s, s:I, s:o}", "name", loader->spec->name, "loaded",
                                        (json_int_t)cld_resolved_count(&loader->resolved), "misses",
                                        traffic_misses_to_json(traffic, loader->spec->name)));
    }
    json_object_set_new(report, "loaders", loaders);
    reply_page(request, report);
    return NEEDS_NOTHING;
}
