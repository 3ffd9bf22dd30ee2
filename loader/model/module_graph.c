#include "loader/model/module_graph.h"

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/jvm_options.h"

struct resolution {
    cld_module_graph *graph;
    cld_module_start start;
    size_t *pending; /* Each position comes here once. */
    size_t pending_count;
    json_t *used; /* A set of services. */
    bool has_automatic;
};

static size_t position_of(const cld_module_graph *graph, const char *name)
{
    const json_t *position = name ? json_object_get(graph->by_name, name) : NULL;
    return position ? (size_t)json_integer_value(position) : graph->count;
}

const cld_module *cld_module_graph_find(const cld_module_graph *graph, const char *name)
{
    size_t position = position_of(graph, name);
    return position < graph->count ? graph->modules[position] : NULL;
}

bool cld_module_graph_has(const cld_module_graph *graph, const cld_module *module)
{
    size_t position = position_of(graph, module->info.name);
    return position < graph->count && graph->modules[position] == module &&
           graph->is_resolved[position];
}

bool cld_may_be_jdk_module(const char *name)
{
    return cld_starts_with(name, "java.") || cld_starts_with(name, "jdk.") ||
           cld_starts_with(name, "javafx.");
}

static void add(struct resolution *resolution, const char *name)
{
    cld_module_graph *graph = resolution->graph;
    size_t position = position_of(graph, name);
    if (position == graph->count || graph->is_resolved[position])
        return;
    graph->is_resolved[position] = true;
    resolution->pending[resolution->pending_count++] = position;
}

typedef bool selector(const struct resolution *resolution, const cld_module *module);

static void add_all(struct resolution *resolution, selector *select)
{
    const cld_module_graph *graph = resolution->graph;
    for (size_t i = 0; i < graph->count; i++)
        if (!graph->is_resolved[i] && position_of(graph, graph->modules[i]->info.name) == i &&
            select(resolution, graph->modules[i]))
            add(resolution, graph->modules[i]->info.name);
}

static bool is_on_path(const struct resolution *resolution, const cld_module *module)
{
    (void)resolution;
    return module->source != NULL;
}

static bool is_of_jdk(const struct resolution *resolution, const cld_module *module)
{
    return !is_on_path(resolution, module);
}

static bool is_automatic(const struct resolution *resolution, const cld_module *module)
{
    (void)resolution;
    return module->is_automatic;
}

static bool is_default_root(const struct resolution *resolution, const cld_module *module)
{
    bool has_api = false;
    for (size_t i = 0; i < module->info.export_count; i++)
        has_api |= !module->info.exports[i].only_opens && module->info.exports[i].list.count == 0;
    return has_api && is_of_jdk(resolution, module) &&
           !cld_starts_with(module->info.name, "jdk.incubator.");
}

static bool provides_what_is_used(const struct resolution *resolution, const cld_module *module)
{
    for (size_t i = 0; i < module->info.service_count; i++) {
        const cld_directive *service = &module->info.services[i];
        bool is_used = json_object_get(resolution->used, service->name) ||
                       (!resolution->start.jdk_count &&
                        !cld_module_with_package_of(resolution->start.loader, service->name, NULL));
        if (is_used && service->list.count > 0)
            return true;
    }
    return false;
}

static void follow_pending(struct resolution *resolution)
{
    while (resolution->pending_count > 0) {
        const cld_module *module =
            resolution->graph->modules[resolution->pending[--resolution->pending_count]];
        const cld_module_info *info = &module->info;
        for (size_t i = 0; i < info->requirement_count; i++)
            if (!info->requirements[i].is_static)
                add(resolution, info->requirements[i].module);
        for (size_t i = 0; i < info->uses.count; i++)
            json_object_set_new_nocheck(resolution->used, info->uses.items[i], json_null());
        /* One automatic module brings all the others. */
        if (module->is_automatic && !resolution->has_automatic) {
            resolution->has_automatic = true;
            add_all(resolution, is_automatic);
        }
    }
}

static void add_root(struct resolution *resolution, const char *name)
{
    if (strcmp(name, "ALL-MODULE-PATH") == 0) {
        add_all(resolution, is_on_path);
    } else if (strcmp(name, "ALL-SYSTEM") == 0) {
        add_all(resolution, is_of_jdk);
    } else if (strcmp(name, "ALL-DEFAULT") == 0) {
        add_all(resolution, is_default_root);
    } else {
        cld_list_add(&resolution->graph->roots, name);
        add(resolution, name);
    }
}

static void add_roots(struct resolution *resolution)
{
    const cld_loader *loader = resolution->start.loader;
    const char *module = loader->spec->module;
    cld_list names = {0};
    if (module)
        cld_list_adopt(&names, cld_must(strndup(module, strcspn(module, "/"))));
    for (const cld_loader *level = loader; level; level = level->parent) {
        cld_jvm_option_values(&names, &level->spec->jvm_options, "--add-modules", NULL);
        if (level->class_path_end < level->source_count)
            add(resolution, "java.instrument");
    }
    if (names.count == 0)
        cld_list_add(&names, "ALL-MODULE-PATH");
    if (!module || resolution->start.starts_class)
        cld_list_add(&names, "ALL-DEFAULT");
    add(resolution, "java.base");
    for (size_t i = 0; i < names.count; i++)
        add_root(resolution, names.items[i]);
    cld_list_clear(&names);
}

/* The JDK's module wins a name, and then the first on the path. */
static void name_modules(cld_module_graph *graph)
{
    for (size_t i = 0; i < graph->count; i++) {
        const cld_module *module = graph->modules[i];
        const char *name = module->info.name;
        if (name && (!module->source || !json_object_get(graph->by_name, name)))
            json_object_set_new_nocheck(graph->by_name, name, json_integer((json_int_t)i));
    }
}

cld_module_graph *cld_module_graph_resolve(cld_module_start start)
{
    size_t path_count = start.loader->module_path.lineage_count,
           count = path_count + start.jdk_count;
    cld_module_graph *graph = cld_alloc(sizeof *graph);
    *graph = (cld_module_graph){.modules = cld_alloc_zeroed(count, sizeof(const cld_module *)),
                                .is_resolved = cld_alloc_zeroed(count, sizeof(bool)),
                                .count = count,
                                .by_name = json_object()};
    for (const cld_loader *level = start.loader; level; level = level->parent)
        for (size_t i = 0; i < level->module_path.count; i++)
            graph->modules[level->module_path.modules[i].number] = &level->module_path.modules[i];
    for (size_t i = 0; i < start.jdk_count; i++)
        graph->modules[path_count + i] = &start.jdk[i];
    name_modules(graph);

    struct resolution resolution = {.graph = graph,
                                    .start = start,
                                    .pending = cld_alloc_zeroed(count, sizeof(size_t)),
                                    .used = json_object()};
    add_roots(&resolution);
    do {
        follow_pending(&resolution);
        add_all(&resolution, provides_what_is_used);
    } while (resolution.pending_count > 0);
    free(resolution.pending);
    json_decref(resolution.used);
    return graph;
}

void cld_module_graph_free(cld_module_graph *graph)
{
    if (!graph)
        return;
    free(graph->modules);
    free(graph->is_resolved);
    json_decref(graph->by_name);
    cld_list_clear(&graph->roots);
    free(graph);
}

char *cld_why_modules_hide(const cld_loader *loader, const cld_source *source, const char *name)
{
    const cld_module_graph *graph = loader->module_graph;
    const cld_loader *level = loader;
    while (level && level != source->loader)
        level = level->parent;
    if (!level || !graph)
        return NULL;
    const cld_module *own = cld_module_of(source);
    const cld_module *winner = own ? cld_module_graph_find(graph, own->info.name) : NULL;
    if (own && !winner)
        return cld_format("java refuses %s as a module: %s", cld_source_label(source), own->fault);
    if (own != winner)
        return cld_format("%s is the module %s too, and comes first",
                          cld_source_label(winner->source), own->info.name);
    if (own && !graph->is_resolved[own->number])
        return cld_format("nothing requires its module; add the JVM option --add-modules=%s",
                          own->info.name);
    if (!cld_ends_with(name, ".class"))
        return NULL;
    const cld_module *owner = cld_module_with_package_of(loader, name, graph->is_resolved);
    if (owner && owner != own)
        return cld_format("its package belongs to the module %s, in %s", owner->info.name,
                          cld_source_label(owner->source));
    return own && !owner ? cld_format("the module %s does not list its package", own->info.name)
                         : NULL;
}
