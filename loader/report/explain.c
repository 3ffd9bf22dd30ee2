#include "loader/report/explain.h"

#include "loader/base/memory.h"
#include "loader/model/compare.h"
#include "loader/model/joined.h"
#include "loader/model/module.h"
#include "loader/report/jdk_class.h"
#include "loader/report/suggestions.h"

static char *detail_of_sources(const cld_step *step)
{
    if (step->count == 0)
        return cld_copy_text("has no sources");
    const char *first = cld_source_label(step->source);
    const char *last = cld_source_label(&step->source[step->count - 1]);
    if (step->count == 1)
        return cld_format("not in %s", first);
    if (step->count == 2)
        return cld_format("not in %s or %s", first, last);
    return cld_format("not in the %zu sources from %s to %s", step->count, first, last);
}

static char *detail_of_hit(const cld_source *source)
{
    const char *where = "";
    if (source->spec->role == CLD_ON_MODULE_PATH)
        where = ", on the module path";
    else if (source->spec->role == CLD_AGENT)
        where = source->is_boot ? ", on an agent's Boot-Class-Path" : ", among the agents";
    return cld_format("found in %s%s", cld_source_label(source), where);
}

static char *detail_of(const cld_step *step)
{
    const char *parent = step->loader->spec->parent;
    switch (step->kind) {
    case CLD_STEP_TABLE:
        return cld_copy_text(step->hit ? "resolved before, by the steps that follow"
                                       : "not resolved before");
    case CLD_STEP_PARENT:
        return cld_format("asks its parent, %s", parent);
    case CLD_STEP_PARENT_FIRST:
        return cld_format("asks its parent, %s, since parent_first has %s", parent, step->reason);
    case CLD_STEP_PARENT_LAST:
        return cld_format("now asks its parent, %s", parent);
    case CLD_STEP_PLATFORM:
        return cld_copy_text("is child-first, but bootstrap and the JDK come before it");
    case CLD_STEP_SOURCES:
        return detail_of_sources(step);
    case CLD_STEP_SOURCE:
        return detail_of_hit(step->source);
    case CLD_STEP_MODULE:
        return cld_format("its package belongs to the module %s, so only %s is searched",
                          cld_module_of(step->source)->info.name, cld_source_label(step->source));
    case CLD_STEP_OUTSIDE:
        return cld_format("not in its %s", step->reason);
    case CLD_STEP_PROHIBITED:
        break;
    }
    return cld_copy_text("may not define a class in java.*");
}

static json_t *step_to_json(const cld_step *step)
{
    static const struct {
        const char *action;
        bool asks;
    } kinds[] = {
        [CLD_STEP_TABLE] = {"cache", false},        [CLD_STEP_PARENT] = {"parent", true},
        [CLD_STEP_PARENT_FIRST] = {"parent", true}, [CLD_STEP_PARENT_LAST] = {"parent", true},
        [CLD_STEP_PLATFORM] = {"platform", true},   [CLD_STEP_SOURCES] = {"sources", false},
        [CLD_STEP_SOURCE] = {"source", false},      [CLD_STEP_PROHIBITED] = {"prohibited", false},
        [CLD_STEP_MODULE] = {"module", true},       [CLD_STEP_OUTSIDE] = {"outside", false},
    };
    const char *outcome = step->hit ? "hit" : "miss";
    char *detail = detail_of(step);
    const cld_source *found = step->kind == CLD_STEP_SOURCE ? step->source : NULL;
    json_t *json =
        json_pack("{s:s, s:s, s:s, s:s*, s:s*, s:s}", "loader", step->loader->spec->name, "action",
                  kinds[step->kind].action, "result", kinds[step->kind].asks ? "asked" : outcome,
                  "source", found ? found->spec->name : NULL, "source_label",
                  found ? found->label : NULL, "detail", detail);
    free(detail);
    return json;
}

/* `jdk` is the winner if it is not NULL, and otherwise the first copy is. */
static json_t *shadowed_to_json(const cld_trace *trace, const cld_jdk_class *jdk)
{
    json_t *shadowed = json_array();
    for (size_t i = jdk ? 0 : 1; i < trace->copy_count; i++) {
        const cld_copy *copy = &trace->copies[i];
        json_array_append_new(
            shadowed,
            json_pack("{s:s, s:s, s:s*, s:s, s:b}", "loader", copy->source->loader->spec->name,
                      "source", copy->source->spec->name, "source_label", copy->source->label,
                      "entry", copy->entry->name, "identical",
                      jdk ? cld_jdk_class_equals(jdk, copy)
                          : cld_copies_identical(&trace->copies[0], copy)));
    }
    return shadowed;
}

/* The class view has only the class path. */
static bool is_joined(const cld_loader *loader, const cld_trace *trace, const char *name)
{
    return trace->copy_count > 1 && trace->copies[0].source->spec->role == CLD_ON_CLASS_PATH &&
           trace->copies[1].source->spec->role == CLD_ON_CLASS_PATH && cld_is_joined(loader, name);
}

/*
 * How many steps a JVM takes before it asks its own JDK for the class; SIZE_MAX if it never does.
 */
static size_t steps_before_jdk(const cld_trace *trace, const cld_jdk_class *jdk)
{
    for (size_t i = 0; i < trace->step_count; i++) {
        const cld_step *step = &trace->steps[i];
        bool is_search = step->kind == CLD_STEP_SOURCES || step->kind == CLD_STEP_SOURCE ||
                         step->kind == CLD_STEP_PROHIBITED;
        if (is_search && (jdk->is_boot || step->loader->parent))
            return i;
    }
    return SIZE_MAX;
}

static json_t *steps_to_json(const cld_trace *trace, size_t count)
{
    json_t *steps = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(steps, step_to_json(&trace->steps[i]));
    return steps;
}

static json_t *outcome_in_jdk(const cld_trace *trace, size_t step_count, const cld_jdk_class *jdk,
                              const char *name)
{
    const char *loader = jdk->is_boot ? "bootstrap" : "ext";
    json_t *steps = steps_to_json(trace, step_count), *module = cld_json_from_text(jdk->module);
    char *detail = cld_format(jdk->bytes ? "found in the JDK's %s"
                                         : "found in the JDK's %s, going by its package alone",
                              jdk->module);
    json_array_append_new(steps, json_pack("{s:s, s:s, s:s, s:O, s:o}", "loader", loader, "action",
                                           "source", "result", "hit", "source", module, "detail",
                                           cld_json_from_text(detail)));
    free(detail);
    return json_pack("{s:b, s:b, s:s, s:o, s:o, s:o, s:b, s:b, s:o, s:o}", "found", true, "jdk",
                     true, "loader", loader, "source", module, "entry", cld_json_from_text(name),
                     "size", jdk->bytes ? json_integer((json_int_t)jdk->bytes->size) : json_null(),
                     "versioned", false, "joined", false, "steps", steps, "shadowed",
                     shadowed_to_json(trace, jdk));
}

static json_t *outcome_in_snapshot(const cld_trace *trace, const cld_hit *hit, bool is_joined)
{
    const cld_source *source = hit->winner.source;
    return json_pack(
        "{s:b, s:b, s:s?, s:s?, s:s*, s:s?, s:o, s:b, s:b, s:o, s:o}", "found", source != NULL,
        "jdk", source && source->spec->jdk, "loader", source ? source->loader->spec->name : NULL,
        "source", source ? source->spec->name : NULL, "source_label", source ? source->label : NULL,
        "entry", source ? hit->winner.entry->name : NULL, "size",
        source ? json_integer(hit->winner.entry->size) : json_null(), "versioned", hit->varies,
        "joined", is_joined, "steps", steps_to_json(trace, trace->step_count), "shadowed",
        shadowed_to_json(trace, NULL));
}

json_t *cld_explain(const cld_loader *loader, const cld_query *query, const char *class_name,
                    const cld_platform *installed)
{
    const cld_snapshot *snapshot = loader->snapshot;
    cld_hit hit;
    cld_trace trace = {0};
    bool found = cld_resolve(&hit, loader, query, &trace);
    cld_jdk_class jdk = {0};
    size_t before_jdk = SIZE_MAX;
    if (!query->own && snapshot->loaders[CLD_BOOTSTRAP].jdk_count == 0 &&
        cld_jdk_class_find(&jdk, query->name, installed))
        before_jdk = steps_before_jdk(&trace, &jdk);
    bool is_in_jdk = before_jdk != SIZE_MAX;

    json_t *report = cld_must(json_pack("{s:o, s:o, s:s, s:s, s:o}", "name",
                                        cld_json_from_text(class_name ? class_name : query->name),
                                        "resource", cld_json_from_text(query->name), "snapshot",
                                        snapshot->id.hex, "asked", loader->spec->name, "java",
                                        query->java ? json_integer(query->java) : json_null()));
    json_object_update_new(
        report, cld_must(is_in_jdk ? outcome_in_jdk(&trace, before_jdk, &jdk, query->name)
                                   : outcome_in_snapshot(&trace, &hit,
                                                         is_joined(loader, &trace, query->name))));
    json_object_set_new(report, "near",
                        found || is_in_jdk ? json_array()
                                           : cld_suggest_names(loader, query, class_name));
    cld_jdk_class_clear(&jdk);
    cld_trace_clear(&trace);
    return report;
}
