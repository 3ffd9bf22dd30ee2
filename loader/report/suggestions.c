#include "loader/report/suggestions.h"

#include <string.h>
#include <strings.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/model/module_graph.h"

enum {
    MAX_MATCHES = 10
};

/* From the likeliest cause to the least likely. */
enum reason {
    PROHIBITED,
    MODULE,
    VERSION,
    LOADER,
    RESOURCE,
    NESTED,
    CASE,
    PACKAGE,
    UNRELATED,
};

static const char *const reason_names[UNRELATED] = {"prohibited", "module", "version", "loader",
                                                    "resource",   "nested", "case",    "package"};

struct miss {
    const cld_loader *loader;
    const cld_query *query;
    const char *class_name;
    const char *simple_name;
};

static bool can_see(const struct miss *miss, const cld_loader *other)
{
    const cld_loader *level = miss->loader;
    while (level && level != other && !miss->query->own)
        level = level->parent;
    return level == other;
}

/* Source code writes Map.Entry where a class file has Map$Entry. */
static bool differs_by_nesting(const char *wanted, const char *name)
{
    for (; *wanted && (*wanted == *name || (*wanted == '/' && *name == '$')); wanted++)
        name++;
    return *wanted == *name;
}

static enum reason relate(const struct miss *miss, const cld_loader *owner,
                          const cld_candidate *candidate)
{
    const char *name = cld_candidate_name(candidate), *wanted = miss->query->name;
    if (strcmp(name, wanted) == 0) {
        if (owner->parent && candidate->source >= owner->jdk_count && cld_is_prohibited(name))
            return PROHIBITED;
        if (!can_see(miss, owner))
            return LOADER;
        char *why = cld_why_modules_hide(miss->loader, &owner->sources[candidate->source], name);
        enum reason reason = why ? MODULE : VERSION;
        free(why);
        return reason;
    }
    if (!candidate->version && cld_starts_with(name, "META-INF/versions/"))
        return UNRELATED; /* It is met again under its base name. */
    if (miss->class_name && strcmp(name, miss->class_name) == 0)
        return RESOURCE;
    if (differs_by_nesting(wanted, name))
        return NESTED;
    if (strcasecmp(name, wanted) == 0)
        return CASE;
    if (*miss->simple_name && strcmp(cld_last_segment(name), miss->simple_name) == 0)
        return PACKAGE;
    return UNRELATED;
}

static char *detail_of(enum reason reason, const struct miss *miss, const cld_loader *owner,
                       const cld_candidate *candidate)
{
    switch (reason) {
    case PROHIBITED:
        return cld_copy_text("only bootstrap and the JDK may define a class in java.*");
    case MODULE:
        return cld_why_modules_hide(miss->loader, &owner->sources[candidate->source],
                                    miss->query->name);
    case VERSION:
        return cld_format("only for Java %d and later", CLD_MAX(candidate->version, 9));
    case LOADER:
        return cld_format("%s cannot see %s", miss->loader->spec->name, owner->spec->name);
    case RESOURCE:
        return cld_copy_text("a resource, not a class");
    case NESTED:
        return cld_copy_text("a nested class, whose binary name has $");
    case CASE:
        return cld_copy_text("differs in case");
    default:
        return cld_copy_text("in another package");
    }
}

static void collect(json_t *by_reason[], const struct miss *miss, const cld_loader *owner)
{
    for (cld_candidate candidate = {0}; cld_index_walk(&owner->index, &candidate);) {
        enum reason reason = relate(miss, owner, &candidate);
        if (reason == UNRELATED || json_array_size(by_reason[reason]) == MAX_MATCHES)
            continue;
        const cld_source *source = &owner->sources[candidate.source];
        char *detail = detail_of(reason, miss, owner, &candidate);
        json_array_append_new(by_reason[reason],
                              json_pack("{s:s, s:s, s:s, s:s*, s:s, s:s}", "resource",
                                        cld_candidate_name(&candidate), "loader", owner->spec->name,
                                        "source", source->spec->name, "source_label", source->label,
                                        "reason", reason_names[reason], "detail", detail));
        free(detail);
    }
}

json_t *cld_suggest_names(const cld_loader *loader, const cld_query *query, const char *class_name)
{
    const struct miss miss = {loader, query, class_name, cld_last_segment(query->name)};
    json_t *by_reason[UNRELATED], *matches = json_array();
    for (size_t i = 0; i < UNRELATED; i++)
        by_reason[i] = json_array();
    for (size_t i = 0; i < loader->snapshot->loader_count; i++)
        collect(by_reason, &miss, &loader->snapshot->loaders[i]);
    for (size_t i = 0; i < UNRELATED; i++) {
        json_array_extend(matches, by_reason[i]);
        json_decref(by_reason[i]);
    }
    while (json_array_size(matches) > MAX_MATCHES)
        json_array_remove(matches, MAX_MATCHES);
    return matches;
}
