#include "loader/model/resolve.h"

#include <string.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/model/module_graph.h"

/* The functions that take a search return true when it is over, which a traced one never is. */
struct search {
    const cld_query *query;
    cld_index_key key;
    cld_trace *trace;
    const cld_loader *start; /* The loader asked, if its modules and agents count; or NULL. */
    bool searched_bootstrap;
    bool searched_jdk;
    bool varies;
    const cld_loader *definer;
    cld_candidate winner;
};

bool cld_is_prohibited(const char *name)
{
    return cld_starts_with(name, "java/") && cld_ends_with(name, ".class");
}

static bool is_in_package(const char *name, const char *package)
{
    for (; *package; name++, package++)
        if (*name != (*package == '.' ? '/' : *package))
            return false;
    return *name == '/';
}

const char *cld_parent_first_package(const cld_loader *loader, const char *name)
{
    const cld_list *packages = &loader->spec->parent_first;
    for (size_t i = 0; i < packages->count; i++)
        if (is_in_package(name, packages->items[i]))
            return packages->items[i];
    return NULL;
}

static void note(const struct search *search, cld_step step)
{
    if (search->trace && !search->winner.entry)
        *CLD_PUSH(search->trace->steps, search->trace->step_count) = step;
}

static bool find_resolved(struct search *search, const cld_loader *loader)
{
    cld_memory memory;
    for (unsigned way = 0; way < CLD_RESOLVED_WAYS; way++) {
        if (!cld_resolved_get(&memory, &loader->resolved, search->key.hash, way) ||
            (memory.java != CLD_ANY_JAVA && memory.java != search->query->java))
            continue;
        const cld_loader *definer = &loader->snapshot->loaders[memory.loader];
        cld_candidate candidate = cld_index_at(&definer->index, memory.candidate);
        if (strcmp(cld_candidate_name(&candidate), search->query->name) != 0)
            continue;
        note(search, (cld_step){.kind = CLD_STEP_TABLE, .loader = loader, .hit = true});
        if (search->trace)
            return false;
        search->definer = definer;
        search->winner = candidate;
        search->varies |= memory.java != CLD_ANY_JAVA;
        return true;
    }
    note(search, (cld_step){.kind = CLD_STEP_TABLE, .loader = loader});
    return false;
}

static void remember(const struct search *search, const cld_loader *loader)
{
    /* "d" and "d/" share a hash and may have different winners, so neither is remembered. */
    if (cld_entry_is_directory(search->winner.entry))
        return;
    cld_memory memory = {
        .loader = (unsigned)(search->definer - loader->snapshot->loaders),
        .candidate = search->winner.number,
        .java = search->varies ? search->query->java : CLD_ANY_JAVA,
    };
    cld_resolved_put(&loader->resolved, search->key.hash, memory);
}

static void note_missed(const struct search *search, const cld_loader *loader, size_t first,
                        size_t end)
{
    note(search, (cld_step){.kind = CLD_STEP_SOURCES,
                            .loader = loader,
                            .count = end - first,
                            .source = first < end ? &loader->sources[first] : NULL});
}

static bool accept(struct search *search, const cld_loader *loader, const cld_candidate *candidate)
{
    const cld_source *source = &loader->sources[candidate->source];
    if (search->trace) {
        note(search,
             (cld_step){.kind = CLD_STEP_SOURCE, .loader = loader, .hit = true, .source = source});
        *CLD_PUSH(search->trace->copies, search->trace->copy_count) =
            (cld_copy){source, candidate->entry};
    }
    if (!search->winner.entry) {
        search->definer = loader;
        search->winner = *candidate;
    }
    return !search->trace;
}

/* The loader's sources from position `first` up to `end`. */
static bool search_range(struct search *search, const cld_loader *loader, size_t first, size_t end)
{
    cld_candidate cursor =
        first < end ? cld_index_find(&loader->index, &search->key) : (cld_candidate){0};
    while (cursor.entry && cursor.source < end) {
        cld_candidate chosen = cld_index_choose(&loader->index, &cursor, &search->key,
                                                search->query->java, &search->varies);
        if (!chosen.entry || chosen.source < first)
            continue;
        if (chosen.source > first)
            note_missed(search, loader, first, chosen.source);
        if (accept(search, loader, &chosen))
            return true;
    }
    note_missed(search, loader, first, end);
    return false;
}

static bool search_jdk_part(struct search *search, const cld_loader *loader)
{
    return loader->jdk_count && search_range(search, loader, 0, loader->jdk_count);
}

/* What a JVM has beside its class path. Each is one list for the whole lineage, root first. */
enum outside {
    MODULES,
    BOOT_CLASS_PATH,
    AGENTS
};

static bool is_among(const struct search *search, const cld_loader *loader, size_t position,
                     enum outside part)
{
    const cld_source *source = &loader->sources[position];
    if (part != MODULES)
        return position >= loader->class_path_end && source->is_boot == (part == BOOT_CLASS_PATH);
    const cld_module *module = cld_module_of(source);
    const cld_module_graph *graph = search->start->module_graph;
    return module && graph && graph->is_resolved[module->number];
}

/* With `only`, every other source is passed over. */
static bool search_among(struct search *search, const cld_loader *loader, enum outside part,
                         const cld_source *only)
{
    for (cld_candidate cursor = cld_index_find(&loader->index, &search->key); cursor.entry;) {
        cld_candidate chosen = cld_index_choose(&loader->index, &cursor, &search->key,
                                                search->query->java, &search->varies);
        if (chosen.entry && is_among(search, loader, chosen.source, part) &&
            (!only || only == &loader->sources[chosen.source]) && accept(search, loader, &chosen))
            return true;
    }
    return false;
}

static bool search_outside(struct search *search, const cld_loader *loader, enum outside part)
{
    if (!loader)
        return false;
    if ((!search->query->own && search_outside(search, loader->parent, part)) ||
        search_among(search, loader, part, NULL))
        return true;
    if (part == MODULES ? loader->module_path.count > 0
                        : part == AGENTS && loader->class_path_end < loader->source_count)
        note(search, (cld_step){.kind = CLD_STEP_OUTSIDE,
                                .loader = loader,
                                .reason = part == MODULES ? "modules" : "agents"});
    return false;
}

static bool search_bootstrap(struct search *search, const cld_loader *bootstrap)
{
    if (search->searched_bootstrap)
        return false;
    search->searched_bootstrap = true;
    bool is_over = bootstrap->class_path_start == bootstrap->jdk_count
                       ? search_range(search, bootstrap, 0, bootstrap->class_path_end)
                       : search_jdk_part(search, bootstrap) ||
                             search_range(search, bootstrap, bootstrap->class_path_start,
                                          bootstrap->class_path_end);
    return is_over ||
           (!search->query->own && search_outside(search, search->start, BOOT_CLASS_PATH));
}

/* What a JVM's platform loader adds to bootstrap: its own modules, and those of app as well. */
static bool search_jdk(struct search *search, const cld_snapshot *snapshot)
{
    if (search->searched_jdk)
        return false;
    search->searched_jdk = true;
    /* While a snapshot is being built, later loaders are still zeroed, and so have no JDK. */
    return search_jdk_part(search, &snapshot->loaders[CLD_EXT]) ||
           search_jdk_part(search, &snapshot->loaders[CLD_APP]);
}

static bool search_sources(struct search *search, const cld_loader *loader)
{
    if (!loader->parent)
        return search_bootstrap(search, loader);
    if (search->query->own
            ? search_jdk_part(search, loader)
            : loader == &loader->snapshot->loaders[CLD_EXT] && search_jdk(search, loader->snapshot))
        return true;
    if (cld_is_prohibited(search->query->name)) {
        note(search, (cld_step){.kind = CLD_STEP_PROHIBITED, .loader = loader});
        return false;
    }
    if (loader->jdk_count && loader->jdk_count == loader->source_count)
        return false;
    return search_range(search, loader, loader->class_path_start, loader->class_path_end);
}

static bool search_platform(struct search *search, const cld_loader *loader)
{
    const cld_snapshot *snapshot = loader->snapshot;
    if (search->searched_bootstrap)
        return false;
    note(search, (cld_step){.kind = CLD_STEP_PLATFORM, .loader = loader});
    while (loader && loader != &snapshot->loaders[CLD_EXT])
        loader = loader->parent;
    return search_bootstrap(search, &snapshot->loaders[CLD_BOOTSTRAP]) ||
           (loader && search_jdk(search, snapshot));
}

static bool load(struct search *search, const cld_loader *loader);

static bool ask_parent(struct search *search, const cld_loader *loader, cld_step_kind kind,
                       const char *reason)
{
    note(search, (cld_step){.kind = kind, .loader = loader, .reason = reason});
    return load(search, loader->parent);
}

static bool delegate(struct search *search, const cld_loader *loader)
{
    if (!loader->parent)
        return search_sources(search, loader);
    if (!loader->spec->child_first)
        return ask_parent(search, loader, CLD_STEP_PARENT, NULL) || search_sources(search, loader);

    const char *package = cld_parent_first_package(loader, search->query->name);
    if (package)
        return ask_parent(search, loader, CLD_STEP_PARENT_FIRST, package) ||
               search_sources(search, loader);
    return search_platform(search, loader) || search_sources(search, loader) ||
           ask_parent(search, loader, CLD_STEP_PARENT_LAST, NULL);
}

/* ClassLoader.loadClass. */
static bool load(struct search *search, const cld_loader *loader)
{
    if (search->query->peek || search->start)
        return delegate(search, loader);
    if (find_resolved(search, loader))
        return true;
    if (!delegate(search, loader))
        return false;
    remember(search, loader);
    return true;
}

static bool search_class_path(struct search *search, const cld_loader *loader)
{
    return search->query->own ? search_sources(search, loader) : load(search, loader);
}

static const cld_module *owner_of_class(const cld_loader *loader, const cld_query *query)
{
    if (!loader->module_graph || cld_is_prohibited(query->name))
        return NULL;
    const cld_module *owner =
        cld_module_with_package_of(loader, query->name, loader->module_graph->is_resolved);
    return owner && (!query->own || owner->source->loader == loader) ? owner : NULL;
}

/* The system class loader. A package that a module has is looked for nowhere else. */
static void search_everything(struct search *search, const cld_loader *loader)
{
    const cld_query *query = search->query;
    bool is_class =
        cld_ends_with(query->name, ".class") && !cld_ends_with(query->name, CLD_MODULE_INFO_NAME);
    const cld_module *owner = is_class ? owner_of_class(loader, query) : NULL;
    search->start = loader;
    if (owner) {
        const cld_source *source = owner->source;
        note(search,
             (cld_step){.kind = CLD_STEP_MODULE, .loader = source->loader, .source = source});
        /* Only a trace goes on, for the copies that are shadowed. */
        if (search_among(search, source->loader, MODULES, source) || !search->winner.entry)
            return;
    } else if (!is_class && search_outside(search, loader, MODULES)) {
        return;
    }
    if ((query->own && search_outside(search, loader, BOOT_CLASS_PATH)) ||
        search_class_path(search, loader) || cld_is_prohibited(query->name))
        return;
    search_outside(search, loader, AGENTS);
}

bool cld_resolve(cld_hit *hit, const cld_loader *loader, const cld_query *query, cld_trace *trace)
{
    struct search search = {.query = query, .key = cld_index_key_of(query->name), .trace = trace};
    if (!query->class_path_only && (loader->module_graph || loader->lineage_has_agents))
        search_everything(&search, loader);
    else
        search_class_path(&search, loader);

    *hit = (cld_hit){.varies = search.varies};
    if (search.winner.entry)
        hit->winner =
            (cld_copy){&search.definer->sources[search.winner.source], search.winner.entry};
    return search.winner.entry != NULL;
}

static void resolve_again(const cld_loader *loader, const cld_loader *earlier)
{
    size_t count;
    cld_memory *memories = cld_resolved_list(&count, &earlier->resolved);
    for (size_t i = 0; i < count; i++) {
        const cld_loader *definer = &earlier->snapshot->loaders[memories[i].loader];
        cld_candidate candidate = cld_index_at(&definer->index, memories[i].candidate);
        cld_query query = {.name = cld_candidate_name(&candidate),
                           .java = memories[i].java == CLD_ANY_JAVA ? 0 : memories[i].java,
                           .class_path_only = true};
        cld_resolve(&(cld_hit){0}, loader, &query, NULL);
    }
    free(memories);
}

void cld_resolve_again(const cld_snapshot *snapshot, const cld_snapshot *earlier)
{
    for (size_t i = 0; i < earlier->loader_count; i++) {
        const cld_loader *loader = cld_snapshot_loader(snapshot, earlier->loaders[i].spec->name);
        if (loader)
            resolve_again(loader, &earlier->loaders[i]);
    }
}

void cld_trace_clear(cld_trace *trace)
{
    free(trace->steps);
    free(trace->copies);
    *trace = (cld_trace){0};
}

void cld_trace_drop_jdk(cld_trace *trace)
{
    size_t kept = 0;
    for (size_t i = 0; i < trace->copy_count; i++)
        if (!trace->copies[i].source->spec->jdk)
            trace->copies[kept++] = trace->copies[i];
    trace->copy_count = kept;
}
