/*
 * All that a server has counted of one loader and its namespace. It is one answer, since behind a
 * balancer the parts would come from different replicas.
 */
#include "loader/report/listing.h"
#include "server/routes/routes.h"

enum {
    NAMES_PER_PAGE = 200,
};

static json_t *loaded_counts(const cld_snapshot *snapshot)
{
    json_t *counts = json_object();
    for (size_t i = 0; i < snapshot->loader_count; i++) {
        const cld_loader *loader = &snapshot->loaders[i];
        json_object_set_new(counts, loader->spec->name,
                            json_integer((json_int_t)cld_resolved_count(&loader->resolved)));
    }
    return counts;
}

enum need get_loader_activity(struct request *request)
{
    cld_page page = {
        .snapshot = request->snapshot, .loader = request->loader, .limit = NAMES_PER_PAGE};
    if (!request_page(&page.offset, &page.limit, request))
        return NEEDS_NOTHING;
    struct traffic *traffic = &request->ns->traffic;
    json_t *report = traffic_to_json(traffic);
    json_object_set_new(report, "loaded", cld_list_resolved(&page));
    json_object_set_new(report, "misses", traffic_misses_to_json(traffic, page.loader->spec->name));
    json_object_set_new(report, "loaded_counts", loaded_counts(page.snapshot));
    reply_json(request, MHD_HTTP_OK, report);
    reply_header(request, "Classd-Snapshot", page.snapshot->id.hex);
    return NEEDS_NOTHING;
}
