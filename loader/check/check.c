#include "loader/check/check.h"

#include <string.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/check/checker.h"
#include "loader/format/descriptor.h"

struct run {
    cld_checker checker;
    cld_reach_walk walk;
    const cld_check_options *options;
    json_t *mains;
    cld_class **classes; /* Those in scope that their own loader would define. */
    size_t class_count;
};

/* As the launcher chooses it. */
static const char *main_class_of(const struct run *run, const cld_loader *loader)
{
    const cld_loader *asked = run->options->loader;
    if (run->options->main_class && loader == (asked ? asked : &loader->snapshot->loaders[CLD_APP]))
        return *run->options->main_class ? run->options->main_class : NULL;
    const cld_source_spec *first = cld_loader_spec_first(loader->spec, CLD_ON_CLASS_PATH);
    if (loader->spec->main || !first)
        return loader->spec->main;
    /* A shared library's Main-Class is a tool of its own, and says nothing of what is above it. */
    if (loader < &loader->snapshot->loaders[CLD_APP] && loader != asked)
        return NULL;
    return cld_jar_main_class(loader->sources[first - loader->spec->sources].jar);
}

static void report_main(struct run *run, const char *main_class, const cld_class *type)
{
    json_t *finding =
        cld_findings_add(&run->checker.findings,
                         (cld_fault){type ? CLD_MISSING_METHOD : CLD_MISSING_CLASS, CLD_REACHED,
                                     main_class, .source = type ? type->source : NULL});
    if (finding) {
        cld_finding_set(finding, "message", "the main class %s %s", main_class,
                        type ? "has no main method" : "is missing");
        cld_finding_set(finding, "cure", "correct its name; classd explain lists near matches");
    }
}

static void start_at_main(struct run *run, const cld_loader *loader, const char *main_class)
{
    cld_checker *checker = &run->checker;
    char *name = cld_internal_name(main_class);
    name[strcspn(name, " ")] = '\0'; /* A JVM trims a manifest's. */
    cld_class *type = cld_class_table_find(&checker->table, loader, name);
    free(name);
    json_object_set_new(run->mains, loader->spec->name, cld_json_from_text(main_class));
    for (const cld_loader *level = loader; level; level = level->parent)
        cld_role_of(checker, level)->main_decides_reach = true;
    if (!type || (type->is_complete && !cld_main_method(type).member))
        report_main(run, main_class, type);
    if (type) {
        cld_role_of(checker, loader)->main_source = type->source;
        cld_reach_main(&run->walk, type);
    }
}

static void gather_classes(struct run *run, const cld_loader *loader)
{
    cld_list names = {0};
    cld_copy *copies = cld_alloc_zeroed(loader->index.candidate_count, sizeof *copies);
    for (uint32_t i = loader->index.candidate_count; i > 0; i--) {
        const cld_candidate *candidate = &loader->index.candidates[i];
        const char *resource = cld_candidate_name(candidate);
        if (candidate->next || candidate->source < loader->jdk_count ||
            !cld_ends_with(resource, ".class") || cld_starts_with(resource, "META-INF/") ||
            cld_ends_with(resource, "module-info.class"))
            continue;
        copies[names.count] = (cld_copy){&loader->sources[candidate->source], candidate->entry};
        cld_list_adopt(&names, cld_must(strndup(resource, strlen(resource) - strlen(".class"))));
    }
    cld_class_table_read_ahead(&run->checker.table, copies, &names);
    for (size_t i = 0; i < names.count; i++) {
        cld_class *type = cld_class_table_find(&run->checker.table, loader, names.items[i]);
        if (type && type->loader == loader && !type->is_jdk)
            *CLD_PUSH(run->classes, run->class_count) = type;
    }
    cld_list_clear(&names);
    free(copies);
}

static void each_in_scope(struct run *run, void (*visit)(struct run *run, const cld_loader *loader))
{
    const cld_snapshot *snapshot = run->checker.table.snapshot;
    for (size_t i = 0; i < snapshot->loader_count; i++)
        if (run->checker.roles[i].is_in_scope)
            visit(run, &snapshot->loaders[i]);
}

static void visit_main(struct run *run, const cld_loader *loader)
{
    const char *main_class = main_class_of(run, loader);
    if (main_class)
        start_at_main(run, loader, main_class);
}

static void visit_services(struct run *run, const cld_loader *loader)
{
    cld_reach_services(&run->checker, &run->walk, loader);
}

static void visit_files(struct run *run, const cld_loader *loader)
{
    cld_check_services(&run->checker, loader);
    cld_check_conflicts(&run->checker, loader);
}

static void find_faults(struct run *run)
{
    cld_checker *checker = &run->checker;
    each_in_scope(run, gather_classes);
    each_in_scope(run, visit_main);
    for (size_t i = 0; i < run->class_count; i++)
        if (!cld_role_of(checker, run->classes[i]->loader)->main_decides_reach)
            cld_reach_everything_in(&run->walk, run->classes[i]);
    /* A provider may ask for further services. */
    cld_reach_follow_pending(&run->walk);
    do
        each_in_scope(run, visit_services);
    while (cld_reach_follow_pending(&run->walk));

    for (size_t i = 0; i < run->class_count; i++) {
        cld_check_declaration(checker, run->classes[i]);
        if (run->classes[i]->condition == CLD_SOUND)
            cld_check_references(checker, run->classes[i]);
        cld_list_clear(&checker->scratch);
    }
    each_in_scope(run, visit_files);
}

static json_t *describe_jdk(const struct run *run)
{
    const cld_class_table *table = &run->checker.table;
    if (!table->has_jdk)
        return json_null();
    return json_pack("{s:i, s:o}", "java", (int)table->jdk_java, "home",
                     cld_json_from_text(table->platform ? run->options->jdk_home : NULL));
}

static json_t *make_report(const struct run *run)
{
    const cld_class_table *table = &run->checker.table;
    json_t *findings = cld_findings_sorted(&run->checker.findings), *finding;
    size_t i, errors = 0;
    json_array_foreach (findings, i, finding)
        errors += strcmp(cld_json_text_at(finding, "severity"), "error") == 0;
    const cld_loader *asked = run->options->loader;
    return cld_must(
        json_pack("{s:s, s:s?, s:o, s:o, s:O, s:I, s:I, s:I, s:I, s:o}", "snapshot",
                  table->snapshot->id.hex, "asked", asked ? asked->spec->name : NULL, "java",
                  table->java ? json_integer(table->java) : json_null(), "jdk", describe_jdk(run),
                  "mains", run->mains, "classes", (json_int_t)run->class_count, "errors",
                  (json_int_t)errors, "warnings", (json_int_t)(json_array_size(findings) - errors),
                  "ignored", (json_int_t)run->checker.findings.ignored, "findings", findings));
}

cld_status cld_check(json_t **report, const cld_snapshot *snapshot,
                     const cld_check_options *options, cld_error *err)
{
    struct run run = {.options = options, .mains = json_object()};
    cld_checker *checker = &run.checker;
    run.walk.table = &checker->table;
    checker->findings = (cld_findings){.ignore = &options->ignore, .by_key = json_object()};
    checker->roles = cld_alloc_zeroed(snapshot->loader_count, sizeof *checker->roles);
    for (size_t i = 0; i < snapshot->loader_count; i++)
        checker->roles[i].is_in_scope = !options->loader;
    for (const cld_loader *level = options->loader; level; level = level->parent)
        checker->roles[level - snapshot->loaders].is_in_scope = true;

    cld_status status =
        cld_class_table_open(&checker->table, snapshot, options->jdk_home, options->java, err);
    if (status == CLD_OK) {
        find_faults(&run);
        *report = make_report(&run);
    }
    cld_class_table_close(&checker->table);
    cld_list_clear(&checker->scratch);
    json_decref(checker->findings.by_key);
    json_decref(run.mains);
    free(checker->roles);
    free(run.classes);
    return status;
}
