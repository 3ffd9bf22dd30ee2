/* What the server holds. */
#include "loader/model/main_class.h"
#include "server/http/guard.h"
#include "server/namespace/status.h"
#include "server/routes/routes.h"

/* The cause may name any namespace, so it is for those who may read them all. */
static json_t *config_error_for(struct request *request)
{
    char *error = service_config_error(request->service);
    bool hides_cause = error && !guard_may_read(request, EVERY_NAMESPACE);
    json_t *json = cld_json_from_text(
        hides_cause ? "the configuration could not be reloaded; the server's log says why" : error);
    free(error);
    return json;
}

bool shows_history(struct request *request, struct namespace *ns)
{
    return namespace_is_deleted(ns) ? guard_may_publish(request, ns->name)
                                    : namespace_has_history(ns);
}

/* A replica that has never been able to read a record knows only that there is one. */
static bool is_unreadable(struct namespace *ns)
{
    if (!ns->origin->kind->is_shared || namespace_has_history(ns))
        return false;
    cld_list warnings = {0};
    char *error = namespace_import_notes(&warnings, ns);
    bool has_error = error != NULL;
    free(error);
    cld_list_clear(&warnings);
    return has_error;
}

/* Otherwise one without a current snapshot has so far been published to only by its pins. */
static bool is_retired(struct namespace *ns)
{
    cld_record record = namespace_copy_record(ns);
    bool retired = cld_record_retirement(&record) || record.log.history_count > 0;
    cld_record_clear(&record);
    return retired;
}

/* The key of the list that it belongs in, or NULL. */
static const char *list_for(struct request *request, struct namespace *ns)
{
    if (!guard_may_read(request, ns->name))
        return NULL;
    if (shows_history(request, ns))
        return namespace_exists(ns) ? "namespaces" : is_retired(ns) ? "retired" : "staged";
    return is_unreadable(ns) ? "unreadable" : NULL;
}

enum need list_namespaces(struct request *request)
{
    if (!request->may_block)
        return NEEDS_THREAD;
    struct catalog *catalog = request->service->catalog;
    cld_list names = {0};
    catalog_names(&names, catalog);
    json_t *report = json_pack("{s:[]}", "namespaces"), *error = config_error_for(request);
    for (size_t i = 0; i < names.count; i++) {
        const char *key = list_for(request, catalog_find(catalog, names.items[i]));
        if (key && !json_object_get(report, key))
            json_object_set_new(report, key, json_array());
        if (key)
            json_array_append_new(json_object_get(report, key), json_string(names.items[i]));
    }
    cld_list_clear(&names);
    if (!json_is_null(error))
        json_object_set(report, "reload_error", error);
    json_decref(error);
    reply_json(request, MHD_HTTP_OK, report);
    return NEEDS_NOTHING;
}

/* The loader as its snapshot describes it, and what only an open snapshot knows. */
static json_t *loader_to_json(const cld_loader *loader)
{
    json_t *json = cld_loader_spec_to_json(loader->spec);
    size_t listed[CLD_ROLE_COUNT] = {0};
    for (size_t i = 0; i < loader->source_count; i++) {
        cld_source_role role = loader->sources[i].spec->role;
        json_object_set_new(
            json_array_get(json_object_get(json, cld_source_role_key(role)), listed[role]++),
            "entries", json_integer((json_int_t)loader->sources[i].jar->entry_count));
    }
    if (loader->flat.conflict)
        json_object_set_new(json, "jar_view_error", cld_json_from_text(loader->flat.conflict));
    return json;
}

enum need get_namespace(struct request *request)
{
    const cld_snapshot *snapshot = request->snapshot;
    json_t *loaders = json_array();
    for (size_t i = 0; i < snapshot->loader_count; i++)
        json_array_append_new(loaders, loader_to_json(&snapshot->loaders[i]));
    json_t *report = namespace_status(request->ns);
    json_object_set_new(report, "snapshot", json_string(snapshot->id.hex));
    json_object_set_new(report, "loaders", loaders);
    json_object_set_new(report, "archives", archives_to_json(request->ns, &snapshot->id));
    json_object_set_new(report, "signed_by", signers_to_json(request->ns, &snapshot->id, NULL));
    if (json_is_true(json_object_get(report, "configured")) &&
        json_is_null(json_object_get(report, "reload_error")))
        json_object_set_new(report, "reload_error", config_error_for(request));
    reply_json(request, MHD_HTTP_OK, report);
    reply_snapshot_tag(request, &snapshot->id);
    return NEEDS_NOTHING;
}

/* What the clients would start, or why they could not. */
static json_t *start_to_json(const cld_loader *loader)
{
    char *name = NULL;
    cld_error err;
    if ((loader->spec->module ? cld_choose_class_of_module(&name, loader, &err)
                              : cld_choose_main_class(&name, loader, NULL, &err)) != CLD_OK)
        return json_pack("{s:o}", "error", cld_json_from_text(err.message));
    if (!name)
        return json_object();
    char *resource = cld_class_resource(name);
    cld_query query = {.name = resource, .class_path_only = true, .peek = true};
    json_t *start = json_pack("{s:o, s:b}", "class", cld_json_from_text(name), "in_class_view",
                              cld_resolve(&(cld_hit){0}, loader, &query, NULL));
    free(resource);
    free(name);
    return start;
}

enum need get_loader(struct request *request)
{
    const cld_loader *loader = request->loader;
    json_t *report = loader_to_json(loader);
    json_object_set_new(report, "start", start_to_json(loader));
    reply_json(request, MHD_HTTP_OK, report);
    reply_header(request, "Classd-Snapshot", loader->snapshot->id.hex);
    return NEEDS_NOTHING;
}
