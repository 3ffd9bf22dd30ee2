/* What keeps a JVM from building its boot layer, before it loads any class. */
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/check/checker.h"

static json_t *add_fault(cld_checker *checker, cld_finding_kind kind, const char *target,
                         const char *group, const cld_module *module)
{
    return cld_findings_add(
        &checker->findings,
        (cld_fault){kind, CLD_REACHED, target, group, .source = module ? module->source : NULL});
}

/* `module` is NULL where the command asks for it. Returns whether it is known to be there. */
static bool check_presence(cld_checker *checker, const cld_module_graph *graph, const char *name,
                           const cld_module *module)
{
    if (cld_module_graph_find(graph, name))
        return true;
    if (!checker->table.jdk_module_count && cld_may_be_jdk_module(name))
        return false;
    json_t *finding = add_fault(checker, CLD_MISSING_MODULE, name, NULL, module);
    if (finding) {
        cld_finding_set(finding, "message", "the module %s, which %s requires, is missing", name,
                        module ? module->info.name : "the start");
        cld_finding_set(finding, "cure", "correct its name, or put its jar on the module path");
    }
    return false;
}

static void check_service(cld_checker *checker, const cld_loader_role *start,
                          const cld_module *module, const char *service)
{
    if (cld_module_may_name(start, module, service))
        return;
    const char *dotted = cld_name_of(checker, service);
    json_t *finding = add_fault(checker, CLD_MODULE_ACCESS, dotted, NULL, module);
    if (finding) {
        cld_finding_set(finding, "error", "ResolutionException");
        cld_finding_set(finding, "message", "the module %s reads none that exports its service %s",
                        module->info.name, dotted);
        cld_finding_set(finding, "cure", "use versions of the modules that match");
    }
}

static void check_descriptor(cld_checker *checker, const cld_loader_role *start,
                             const cld_module *module)
{
    const cld_module_info *info = &module->info;
    bool is_complete = !module->is_automatic;
    for (size_t i = 0; i < info->requirement_count; i++)
        if (!info->requirements[i].is_static)
            is_complete &=
                check_presence(checker, start->graph, info->requirements[i].module, module);
    for (size_t i = 0; is_complete && i < info->uses.count; i++)
        check_service(checker, start, module, info->uses.items[i]);
    for (size_t i = 0; is_complete && i < info->service_count; i++)
        check_service(checker, start, module, info->services[i].name);
}

/* `visits` is true for each module on the way here, and false for those that are done. */
static void check_cycles(cld_checker *checker, const cld_module_graph *graph,
                         const cld_module *module, json_t *visits)
{
    const char *name = module->info.name;
    const json_t *visit = json_object_get(visits, name);
    json_t *finding =
        json_is_true(visit) ? add_fault(checker, CLD_CIRCULAR_CLASS, name, NULL, module) : NULL;
    if (finding) {
        cld_finding_set(finding, "error", "ResolutionException");
        cld_finding_set(finding, "message", "the module %s requires itself, through others", name);
        cld_finding_set(finding, "cure", "use versions of the modules that match");
    }
    if (visit)
        return;
    json_object_set_new_nocheck(visits, name, json_true());
    for (size_t i = 0; i < module->info.requirement_count; i++) {
        const cld_module *next = cld_module_graph_find(graph, module->info.requirements[i].module);
        if (next && cld_module_graph_has(graph, next))
            check_cycles(checker, graph, next, visits);
    }
    json_object_set_new_nocheck(visits, name, json_false());
}

static const char *origin_of(const cld_module *module)
{
    return module->source ? cld_source_label(module->source) : "the JDK";
}

/* `owners` has the position of the first module for each package so far. */
static void check_packages(cld_checker *checker, const cld_module_graph *graph, size_t position,
                           json_t *owners)
{
    const cld_module *module = graph->modules[position];
    for (size_t i = 0; i < module->info.packages.count; i++) {
        const char *package = module->info.packages.items[i];
        const json_t *owner = json_object_get(owners, package);
        if (!owner) {
            json_object_set_new_nocheck(owners, package, json_integer((json_int_t)position));
            continue;
        }
        const cld_module *other = graph->modules[json_integer_value(owner)];
        const char *dotted = cld_name_of(checker, package);
        json_t *finding = add_fault(checker, CLD_SPLIT_PACKAGE, dotted, module->info.name, other);
        if (finding) {
            cld_finding_set(finding, "message", "the package %s is in both %s (%s) and %s (%s)",
                            dotted, other->info.name, origin_of(other), module->info.name,
                            origin_of(module));
            if (module->source && other->source)
                cld_finding_set(finding, "cure", "remove one, or put both on the class path");
            else
                cld_finding_set(finding, "cure",
                                "the JDK has this package, so take %s off the module path",
                                origin_of(module->source ? module : other));
        }
    }
}

static void report_left_out(cld_checker *checker, const cld_module_graph *graph,
                            const cld_module *module)
{
    const char *jar = cld_source_label(module->source), *name = module->info.name;
    const cld_module *winner = cld_module_graph_find(graph, name);
    json_t *finding = add_fault(checker, winner ? CLD_UNUSED_MODULE : CLD_INVALID_MODULE,
                                winner ? name : module->source->spec->name, NULL, module);
    if (finding && !winner) {
        cld_finding_set(finding, "message", "%s cannot be a module: %s", jar, module->fault);
        cld_finding_set(finding, "cure", "mend it, or put it on the class path");
    } else if (finding && winner != module) {
        cld_finding_set(finding, "message", "the module %s is also in %s, which wins", name,
                        origin_of(winner));
        cld_finding_set(finding, "cure",
                        winner->source
                            ? "remove %s, or put it first if it is the one to use"
                            : "remove %s, since a module path cannot replace a module of the JDK",
                        jar);
    } else if (finding) {
        cld_finding_set(finding, "message", "nothing requires the module %s", name);
        cld_finding_set(finding, "cure", "remove it, or run with --add-modules=%s", name);
    }
}

static void report_old_java(cld_checker *checker, const cld_loader *loader)
{
    json_t *finding = add_fault(checker, CLD_TOO_NEW, loader->spec->name, NULL, NULL);
    if (finding) {
        json_object_set_new(finding, "error", json_null());
        cld_finding_set(finding, "message", "%s has modules, and the target is Java %u",
                        loader->spec->name, checker->table.java);
        cld_finding_set(finding, "cure", "run on Java %d or later", CLD_FIRST_JAVA_WITH_MODULES);
    }
}

void cld_check_modules(cld_checker *checker, const cld_loader *loader)
{
    const cld_module_graph *graph = cld_role_of(checker, loader)->graph;
    bool has_path = loader->module_path.lineage_count > 0;
    if ((has_path || loader->spec->module) && checker->table.java &&
        checker->table.java < CLD_FIRST_JAVA_WITH_MODULES)
        report_old_java(checker, loader);
    for (size_t i = 0; i < graph->roots.count; i++)
        check_presence(checker, graph, graph->roots.items[i], NULL);
    json_t *owners = json_object(), *visits = json_object();
    for (size_t i = 0; has_path && i < graph->count; i++) {
        const cld_module *module = graph->modules[i];
        if (!graph->is_resolved[i]) {
            if (module->source)
                report_left_out(checker, graph, module);
            continue;
        }
        check_packages(checker, graph, i, owners);
        if (module->source) {
            check_descriptor(checker, cld_role_of(checker, loader), module);
            check_cycles(checker, graph, module, visits);
        }
        cld_list_clear(&checker->scratch);
    }
    json_decref(visits);
    json_decref(owners);
}
