#include "loader/model/resolve.h"

#include <string.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"

/* The functions that take a search return true when it is over, which a traced one never is. */
struct search {
    const cld_query *query;
    cld_key key;
    cld_trace *trace;
    bool searched_bootstrap;
    bool varies;
    const cld_loader *definer;
    const cld_candidate *winner;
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
    if (search->trace && !search->winner)
        *CLD_PUSH(search->trace->steps, search->trace->step_count) = step;
}

static bool recall(struct search *search, const cld_loader *loader)
{
    cld_memory memory;
    for (unsigned way = 0; way < CLD_RESOLVED_WAYS; way++) {
        if (!cld_resolved_get(&memory, &loader->resolved, search->key.hash, way) ||
            (memory.java != CLD_ANY_JAVA && memory.java != search->query->java))
            continue;
        const cld_loader *definer = &loader->snapshot->loaders[memory.loader];
        const cld_candidate *candidate = &definer->index.candidates[memory.candidate];
        if (strcmp(cld_candidate_name(candidate), search->query->name) != 0)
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
    if (cld_entry_is_directory(search->winner->entry))
        return;
    cld_memory memory = {
        .loader = (unsigned)(search->definer - loader->snapshot->loaders),
        .candidate = (uint32_t)(search->winner - search->definer->index.candidates),
        .java = search->varies ? search->query->java : CLD_ANY_JAVA,
    };
    cld_resolved_put(&loader->resolved, search->key.hash, memory);
}

static void note_sources_missed(const struct search *search, const cld_loader *loader, size_t count)
{
    note(search, (cld_step){.kind = CLD_STEP_SOURCES, .loader = loader, .count = count});
}

static bool accept(struct search *search, const cld_loader *loader, const cld_candidate *candidate)
{
    const cld_source *source = &loader->sources[candidate->source];
    if (search->trace) {
        if (candidate->source > 0)
            note_sources_missed(search, loader, candidate->source);
        note(search,
             (cld_step){.kind = CLD_STEP_SOURCE, .loader = loader, .hit = true, .source = source});
        *CLD_PUSH(search->trace->copies, search->trace->copy_count) =
            (cld_copy){source, candidate->entry};
    }
    if (!search->winner) {
        search->definer = loader;
        search->winner = candidate;
    }
    return !search->trace;
}

static bool search_sources(struct search *search, const cld_loader *loader)
{
    if (!loader->parent) {
        if (search->searched_bootstrap)
            return false;
        search->searched_bootstrap = true;
    } else if (cld_is_prohibited(search->query->name)) {
        note(search, (cld_step){.kind = CLD_STEP_PROHIBITED, .loader = loader});
        return false;
    }
    for (const cld_candidate *cursor = cld_index_find(&loader->index, &search->key); cursor;) {
        const cld_candidate *chosen = cld_index_choose(&loader->index, &cursor, &search->key,
                                                       search->query->java, &search->varies);
        if (chosen && accept(search, loader, chosen))
            return true;
    }
    note_sources_missed(search, loader, loader->source_count);
    return false;
}

static bool search_platform(struct search *search, const cld_loader *loader)
{
    if (search->searched_bootstrap)
        return false;
    note(search, (cld_step){.kind = CLD_STEP_PLATFORM, .loader = loader});
    return search_sources(search, &loader->snapshot->loaders[0]);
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
    if (recall(search, loader))
        return true;
    if (!delegate(search, loader))
        return false;
    remember(search, loader);
    return true;
}

bool cld_resolve(cld_hit *hit, const cld_loader *loader, const cld_query *query, cld_trace *trace)
{
    struct search search = {.query = query, .key = cld_key_of(query->name), .trace = trace};
    if (query->own)
        search_sources(&search, loader);
    else
        load(&search, loader);

    *hit = (cld_hit){.varies = search.varies};
    if (search.winner)
        hit->winner =
            (cld_copy){&search.definer->sources[search.winner->source], search.winner->entry};
    return search.winner != NULL;
}

void cld_trace_clear(cld_trace *trace)
{
    free(trace->steps);
    free(trace->copies);
    *trace = (cld_trace){0};
}
