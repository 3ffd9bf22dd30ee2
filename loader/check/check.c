#include "loader/check/check.h"

#include <inttypes.h>
#include <malloc.h>
#include <string.h>

#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/check/checker.h"

struct run {
    cld_checker checker;
    cld_reach_walk walk;
    cld_class **classes; /* Those in scope that their own loader would define. */
    size_t class_count;
};

static bool is_class_to_check(const cld_loader *loader, const cld_candidate *candidate)
{
    const char *resource = cld_candidate_name(candidate);
    return candidate->source >= loader->jdk_count && cld_ends_with(resource, ".class") &&
           !cld_starts_with(resource, "META-INF/") &&
           !cld_ends_with(resource, "module-info.class") &&
           cld_index_is_last(&loader->index, candidate);
}

static void gather_classes(struct run *run, const cld_loader *loader)
{
    cld_list names = {0};
    cld_copy *copies = cld_alloc_zeroed(loader->index.candidate_count, sizeof *copies);
    for (cld_candidate candidate = {0}; cld_index_walk(&loader->index, &candidate);) {
        const char *resource = cld_candidate_name(&candidate);
        if (!is_class_to_check(loader, &candidate))
            continue;
        copies[names.count] = (cld_copy){&loader->sources[candidate.source], candidate.entry};
        cld_list_adopt(&names, cld_must(strndup(resource, strlen(resource) - strlen(".class"))));
    }
    cld_class_table_read_ahead(&run->checker.table, copies, &names);
    for (size_t i = 0; i < names.count; i++) {
        /* A module is there or not by what the start resolves. */
        bool is_in_module = copies[i].source->spec->role == CLD_ON_MODULE_PATH;
        const cld_loader *asked =
            is_in_module ? cld_start_of(&run->checker, loader)->loader : loader;
        cld_class *type = cld_class_table_find(&run->checker.table, asked, names.items[i]);
        if (type && !type->is_jdk && type->source->loader == loader)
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
    cld_find_main(&run->checker, &run->walk, loader);
}

static void visit_start(struct run *run, const cld_loader *loader)
{
    cld_find_agents(&run->checker, &run->walk, loader);
    if (cld_start_of(&run->checker, loader)->loader == loader)
        cld_check_modules(&run->checker, loader);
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
    const cld_arena *arena = &checker->table.arena;
    each_in_scope(run, visit_main);
    each_in_scope(run, gather_classes);
    each_in_scope(run, visit_start);
    for (size_t i = 0; i < run->class_count && !cld_arena_is_full(arena); i++)
        if (!cld_role_of(checker, run->classes[i]->source->loader)->start) {
            cld_reach_everything_in(&run->walk, run->classes[i]);
            cld_reach_follow_pending(&run->walk);
        }
    /* A provider may ask for further services. */
    cld_reach_follow_pending(&run->walk);
    do {
        for (size_t i = 0; i < run->class_count; i++)
            cld_find_service_loads(checker, run->classes[i]);
        each_in_scope(run, visit_services);
    } while (cld_reach_follow_pending(&run->walk));

    for (size_t i = 0; i < run->class_count && !cld_arena_is_full(arena); i++) {
        cld_check_declaration(checker, run->classes[i]);
        if (run->classes[i]->condition == CLD_SOUND) {
            cld_check_references(checker, run->classes[i]);
            cld_check_verification(checker, run->classes[i]);
            cld_check_service_loads(checker, run->classes[i]);
        }
        cld_list_clear(&checker->scratch);
    }
    if (!cld_arena_is_full(arena))
        each_in_scope(run, visit_files);
}

static json_t *describe_jdk(const struct run *run)
{
    const cld_class_table *table = &run->checker.table;
    if (!table->has_jdk)
        return json_null();
    return json_pack("{s:i, s:o}", "java", (int)table->jdk_java, "home",
                     cld_json_from_text(table->platform ? run->checker.options->jdk_home : NULL));
}

static json_t *make_report(const struct run *run)
{
    const cld_class_table *table = &run->checker.table;
    json_t *findings = cld_findings_sorted(&run->checker.findings), *finding;
    size_t i, errors = 0;
    json_array_foreach (findings, i, finding)
        errors += strcmp(cld_json_text_at(finding, "severity"), "error") == 0;
    const cld_loader *asked = run->checker.options->loader;
    return cld_must(
        json_pack("{s:s, s:s?, s:o, s:o, s:O, s:I, s:I, s:I, s:I, s:o}", "snapshot",
                  table->snapshot->id.hex, "asked", asked ? asked->spec->name : NULL, "java",
                  table->java ? json_integer(table->java) : json_null(), "jdk", describe_jdk(run),
                  "mains", run->checker.mains, "classes", (json_int_t)run->class_count, "errors",
                  (json_int_t)errors, "warnings", (json_int_t)(json_array_size(findings) - errors),
                  "ignored", (json_int_t)run->checker.findings.ignored, "findings", findings));
}

#define WAY_OUT "; check one loader at a time, or the files with classd check"

static cld_status check_class_count(const cld_snapshot *snapshot, const cld_loader_role *roles,
                                    cld_error *err)
{
    size_t count = 0;
    for (const cld_loader_role *role = roles; role < roles + snapshot->loader_count; role++)
        for (cld_candidate candidate = {0};
             role->is_in_scope && cld_index_walk(&role->loader->index, &candidate);)
            count += is_class_to_check(role->loader, &candidate);
    if (count <= CLD_MAX_CHECKED_CLASSES)
        return CLD_OK;
    return cld_fail(err, CLD_TOO_LARGE,
                    "these are %zu classes, and a server checks at most %d" WAY_OUT, count,
                    CLD_MAX_CHECKED_CLASSES);
}

/* Such a start resolves no module by name, so the JDK's are read only if a class needs them. */
static bool is_plain_class_path(const cld_snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->loader_count; i++) {
        const cld_loader *loader = &snapshot->loaders[i];
        if (loader->module_path.lineage_count > 0 || loader->spec->module ||
            loader->spec->jvm_options.count > 0 || loader->class_path_end < loader->source_count)
            return false;
    }
    return true;
}

/* The table, and so nearly all the memory, is gone again when this returns. */
static cld_status check_with_table(json_t **report, struct run *run, const cld_snapshot *snapshot,
                                   cld_error *err)
{
    const cld_check_options *options = run->checker.options;
    cld_class_table *table = run->walk.table = run->walk.probes.table = &run->checker.table;
    uint64_t limit = options->turn ? CLD_MAX_SHARED_CHECK_BYTES : CLD_MAX_CHECK_BYTES;
    cld_status status =
        cld_class_table_open(table, snapshot, options->jdk_home, options->java, limit, err);
    if (status == CLD_OK) {
        if (!is_plain_class_path(snapshot))
            cld_class_table_read_modules(table);
        find_faults(run);
        if (cld_arena_is_full(&table->arena))
            status =
                cld_fail(err, CLD_TOO_LARGE,
                         "these classes take more than the %" PRIu64 " MiB that a check may use%s",
                         limit / CLD_MIB, options->turn ? WAY_OUT : "");
        else
            *report = make_report(run);
    }
    cld_class_table_close(table);
    return status;
}

cld_status cld_check(json_t **report, const cld_snapshot *snapshot,
                     const cld_check_options *options, cld_error *err)
{
    struct run run = {.checker = {.options = options, .mains = json_object()}};
    cld_checker *checker = &run.checker;
    checker->findings = (cld_findings){.ignore = &options->ignore, .by_key = json_object()};
    checker->roles = cld_alloc_zeroed(snapshot->loader_count, sizeof *checker->roles);
    for (size_t i = 0; i < snapshot->loader_count; i++)
        checker->roles[i] =
            (cld_loader_role){.loader = &snapshot->loaders[i], .is_in_scope = !options->loader};
    for (const cld_loader *level = options->loader; level; level = level->parent)
        checker->roles[level - snapshot->loaders].is_in_scope = true;

    cld_status status = options->turn ? check_class_count(snapshot, checker->roles, err) : CLD_OK;
    if (status == CLD_OK) {
        if (options->turn)
            pthread_mutex_lock(options->turn);
        status = check_with_table(report, &run, snapshot, err);
        if (options->turn) {
            malloc_trim(0); /* Or each thread that has had a turn would keep what it freed. */
            pthread_mutex_unlock(options->turn);
        }
    }
    cld_list_clear(&checker->scratch);
    json_decref(checker->findings.by_key);
    json_decref(checker->mains);
    for (size_t i = 0; i < snapshot->loader_count; i++) {
        cld_module_graph_free(checker->roles[i].graph);
        json_decref(checker->roles[i].readable);
    }
    free(checker->roles);
    free(run.classes);
    return status;
}
