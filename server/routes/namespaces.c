/* What the server holds. */
#include "server/routes/routes.h"

void list_namespaces(struct request *request)
{
    struct catalog *catalog = request->service->catalog;
    cld_list names = {0};
    catalog_names(&names, catalog);
    json_t *visible = json_array();
    for (size_t i = 0; i < names.count; i++)
        if (namespace_exists(catalog_find(catalog, names.items[i])))
            json_array_append_new(visible, json_string(names.items[i]));
    cld_list_clear(&names);
    reply_json(request, MHD_HTTP_OK, json_pack("{s:o}", "namespaces", visible));
}

/* The loader as its snapshot describes it, and what only an open snapshot knows. */
static json_t *loader_to_json(const cld_loader *loader)
{
    json_t *json = cld_loader_spec_to_json(loader->spec);
    for (size_t i = 0; i < loader->source_count; i++)
        json_object_set_new(json_array_get(json_object_get(json, "sources"), i), "entries",
                            json_integer((json_int_t)loader->sources[i].jar->entry_count));
    if (loader->flat.conflict)
        json_object_set_new(json, "jar_view_error", cld_json_from_text(loader->flat.conflict));
    return json;
}

void get_namespace(struct request *request)
{
    const cld_snapshot *snapshot = request_snapshot(request);
    if (!snapshot)
        return;
    json_t *loaders = json_array();
    for (size_t i = 0; i < snapshot->loader_count; i++)
        json_array_append_new(loaders, loader_to_json(&snapshot->loaders[i]));
    reply_json(request, MHD_HTTP_OK,
               json_pack("{s:s, s:s, s:o, s:o}", "name", request->target.ns, "snapshot",
                         snapshot->id.hex, "loaders", loaders, "warnings",
                         namespace_warnings(request_namespace(request))));
    reply_header(request, "Classd-Snapshot", snapshot->id.hex);
}

void get_loader(struct request *request)
{
    const cld_loader *loader = request_loader(request);
    if (!loader)
        return;
    reply_json(request, MHD_HTTP_OK, loader_to_json(loader));
    reply_header(request, "Classd-Snapshot", loader->snapshot->id.hex);
}
