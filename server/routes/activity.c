/* What a server has counted of a namespace and its loaders. */
#include "loader/report/listing.h"
#include "server/http/guard.h"
#include "server/routes/routes.h"

enum {
    NAMES_PER_PAGE = 200,
};

/* Takes over `members`, and sends them with the figures of the whole namespace. */
static enum need reply_activity(struct request *request, json_t *members)
{
    struct namespace *ns = request->ns;
    json_t *report = traffic_to_json(&ns->traffic, guard_is_insider(request, ns->name));
    json_object_update_new(report, members);
    reply_json(request, MHD_HTTP_OK, report);
    reply_header(request, "Classd-Snapshot", request->snapshot->id.hex);
    return NEEDS_NOTHING;
}

static json_t *loaded_count(const cld_loader *loader)
{
    return json_integer((json_int_t)cld_resolved_count(&loader->resolved));
}

static json_t *misses_of(struct request *request, const cld_loader *loader)
{
    return traffic_misses_to_json(&request->ns->traffic, loader->spec->name);
}

enum need get_activity(struct request *request)
{
    json_t *loaders = json_array();
    for (size_t i = 0; i < request->snapshot->loader_count; i++) {
        const cld_loader *loader = &request->snapshot->loaders[i];
        json_array_append_new(loaders, json_pack("{s:s, s:o, s:o}", "name", loader->spec->name,
                                                 "loaded", loaded_count(loader), "misses",
                                                 misses_of(request, loader)));
    }
    return reply_activity(request, json_pack("{s:o}", "loaders", loaders));
}

/* It is one answer, since behind a balancer the parts would come from different replicas. */
enum need get_loader_activity(struct request *request)
{
    cld_page page = {
        .snapshot = request->snapshot, .loader = request->loader, .limit = NAMES_PER_PAGE};
    if (!request_page(&page.offset, &page.limit, request))
        return NEEDS_NOTHING;
    json_t *counts = json_object();
    for (size_t i = 0; i < page.snapshot->loader_count; i++) {
        const cld_loader *loader = &page.snapshot->loaders[i];
        json_object_set_new(counts, loader->spec->name, loaded_count(loader));
    }
    return reply_activity(request,
                          json_pack("{s:o, s:o, s:o}", "loaded", cld_list_resolved(&page), "misses",
                                    misses_of(request, page.loader), "loaded_counts", counts));
}
