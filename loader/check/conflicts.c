/* Names that a loader can see more than once. */
#include <fnmatch.h>
#include <string.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/check/checker.h"
#include "loader/format/descriptor.h"
#include "loader/model/compare.h"
#include "loader/model/joined.h"

/* Every jar has these, and no program asks for all of them. */
static bool is_boilerplate(const char *name)
{
    static const char *const patterns[] = {
        "*module-info.class",
        "META-INF/versions/*",
        "META-INF/maven/*",
        "META-INF/native-image/*",
        "META-INF/@(MANIFEST.MF|INDEX.LIST|DEPENDENCIES*|*.SF|*.RSA|*.DSA|*.EC)",
        "?(*/)@(LICEN[CS]E|NOTICE|README|COPYING|COPYRIGHT|CHANGE|ASL2|AL2|LGPL|THIRD?PARTY)*",
        "?(*/)@(about|package|overview).html",
    };
    for (size_t i = 0; i < CLD_COUNT_OF(patterns); i++)
        if ((i == 0 || !cld_ends_with(name, ".class") || cld_starts_with(name, "META-INF/")) &&
            fnmatch(patterns[i], name, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
            return true;
    return false;
}

static const char *class_name_of(cld_checker *checker, const char *resource)
{
    return cld_name_of(
        checker, cld_scratch_text(
                     checker, cld_must(strndup(resource, strlen(resource) - strlen(".class")))));
}

/* Returns the finding, if there is one that needs a cure. */
static json_t *report_duplicate(cld_checker *checker, const char *name, const char *winner,
                                const cld_source *loser, cld_finding_kind kind, const char *remark)
{
    const char *target = class_name_of(checker, name);
    json_t *finding = cld_findings_add(
        &checker->findings, (cld_fault){kind, CLD_UNREACHED, target, winner, .source = loser});
    if (finding) {
        cld_finding_set(finding, "winner", "%s", winner);
        cld_finding_set(finding, "message", "%s is also in %s, which wins%s", target, winner,
                        remark);
    }
    return finding;
}

static void cure_clash_with_jdk(json_t *finding, const cld_source *loser)
{
    cld_finding_set(finding, "cure",
                    "the JDK's copy always wins; leave out %s, unless an older Java needs it or it "
                    "has other classes in use",
                    cld_source_label(loser));
}

static void cure_within_loader(json_t *finding, const cld_source *winner, const cld_source *loser,
                               bool identical)
{
    const char *first = cld_source_label(winner), *second = cld_source_label(loser);
    if (identical)
        cld_finding_set(
            finding, "cure",
            "none is needed while the bytes are the same; remove %s if %s has all that it has",
            second, first);
    else if (loser->spec->role == CLD_AGENT && !loser->is_boot)
        cld_finding_set(
            finding, "cure",
            "an agent's jars come last; if %s needs its own version, shade it into another package",
            second);
    else if (winner->spec->role != loser->spec->role)
        cld_finding_set(finding, "cure",
                        "%s comes before the class path in any order; keep only the version to use",
                        first);
    else
        cld_finding_set(finding, "cure",
                        "keep only the version to use; if both jars are needed, put the one with "
                        "that version first");
}

static void cure_between_loaders(cld_checker *checker, json_t *finding, const char *name,
                                 const cld_source *winner, const cld_source *loser)
{
    const char *first = winner->loader->spec->name, *second = loser->loader->spec->name;
    const char *jar = cld_source_label(loser);
    const char *package = cld_parent_first_package(loser->loader, name);
    if (winner->loader->spec->depth > loser->loader->spec->depth)
        cld_finding_set(finding, "cure",
                        "none, if %s is meant to have its own version; to share that of %s, remove "
                        "%s from %s, or add %s to its parent_first",
                        first, second, cld_source_label(winner), first,
                        cld_name_of(checker, cld_scratch_text(checker, cld_package_of(name))));
    else if (!winner->loader->parent || loser->spec->role != CLD_ON_CLASS_PATH)
        cld_finding_set(finding, "cure", "%s always comes first; keep only the version to use",
                        first);
    else if (loser->loader->spec->child_first && package)
        cld_finding_set(finding, "cure",
                        "none, if %s is meant to share the version of %s; to use %s, take %s out "
                        "of its parent_first",
                        second, first, jar, package);
    else
        cld_finding_set(finding, "cure",
                        "%s asks %s first; remove %s from %s, or make %s child-first if it needs "
                        "its own version",
                        second, first, jar, second, second);
}

static void report_hidden_class(cld_checker *checker, const char *name, const char *place,
                                const cld_source *winner, const cld_source *loser, bool identical)
{
    json_t *finding = identical ? report_duplicate(checker, name, place, loser,
                                                   CLD_IDENTICAL_DUPLICATE, ", with the same bytes")
                                : report_duplicate(checker, name, place, loser, CLD_DUPLICATE,
                                                   ", with other bytes");
    if (!finding)
        return;
    if (winner->spec->jdk)
        cure_clash_with_jdk(finding, loser);
    else if (winner->loader == loser->loader)
        cure_within_loader(finding, winner, loser, identical);
    else
        cure_between_loaders(checker, finding, name, winner, loser);
}

static void report_hidden(cld_checker *checker, const char *name, const cld_copy *winner,
                          const cld_copy *loser)
{
    bool identical = cld_copies_identical(winner, loser);
    const cld_source *source = winner->source;
    const char *place =
        source->loader == loser->source->loader
            ? cld_source_label(source)
            : cld_scratch_text(checker, cld_format("%s (%s)", cld_source_label(source),
                                                   source->loader->spec->name));
    if (cld_ends_with(name, ".class")) {
        report_hidden_class(checker, name, place, source, loser->source, identical);
        return;
    }
    json_t *finding = identical
                          ? NULL
                          : cld_findings_add(&checker->findings,
                                             (cld_fault){CLD_LOST_RESOURCE, CLD_UNREACHED, name,
                                                         place, .source = loser->source});
    if (finding) {
        cld_finding_set(finding, "winner", "%s", place);
        cld_finding_set(finding, "message",
                        "%s is also in %s, and the class view serves only that one", name, place);
        cld_finding_set(
            finding, "cure",
            "none, if that one is meant to override it; if the program reads every copy, "
            "use the jar view or the launcher, or add the name to \"merge\"");
    }
}

/* The JDK is not the snapshot's, so its bytes say nothing of those that a client has. */
static void report_in_installed_jdk(cld_checker *checker, const char *name,
                                    const cld_platform_class *winner, const cld_source *loser)
{
    const char *place =
        cld_scratch_text(checker, cld_format("%s (the JDK)", cld_platform_origin(winner)));
    json_t *finding = report_duplicate(checker, name, place, loser, CLD_DUPLICATE, "");
    if (finding)
        cure_clash_with_jdk(finding, loser);
}

static void report_prohibited(cld_checker *checker, const char *name, const cld_source *source)
{
    const char *target = class_name_of(checker, name);
    json_t *finding =
        cld_findings_add(&checker->findings, (cld_fault){CLD_PROHIBITED_CLASS, CLD_UNREACHED,
                                                         target, "", .source = source});
    if (finding) {
        cld_finding_set(finding, "message",
                        "%s is never loaded, since only a JDK may define java.*", target);
        cld_finding_set(finding, "cure", "leave such classes out of %s", cld_source_label(source));
    }
}

static void report_in_module_package(cld_checker *checker, const char *name,
                                     const cld_source *source)
{
    char *why = cld_module_of(source) ? NULL : cld_why_modules_hide(source->loader, source, name);
    if (!why)
        return;
    const char *target = class_name_of(checker, name);
    json_t *finding =
        cld_findings_add(&checker->findings, (cld_fault){CLD_HIDDEN_CLASS, CLD_UNREACHED, target,
                                                         why, .source = source});
    if (finding) {
        cld_finding_set(finding, "message", "%s is never loaded, since %s", target, why);
        cld_finding_set(finding, "cure", "put both jars on the class path");
    }
    free(why);
}

/* Each pair of copies is reported by the lower of their two loaders. */
static void check_name(cld_checker *checker, const cld_loader *loader, const char *name,
                       const cld_source *first)
{
    const cld_platform *platform = checker->table.platform;
    const cld_platform_class *in_jdk = platform ? cld_platform_find(platform, name) : NULL;
    cld_hit hit;
    cld_trace trace = {0};
    /* A resource is lost only in the class view, and each module finds its own. */
    bool is_class = cld_ends_with(name, ".class");
    const cld_query query = {
        .name = name, .java = checker->table.java, .class_path_only = !is_class};
    bool is_found = cld_resolve(&hit, loader, &query, &trace);
    if (loader->parent && !first->is_boot && cld_is_prohibited(name))
        report_prohibited(checker, name, first);
    else if (in_jdk)
        report_in_installed_jdk(checker, name, in_jdk, first);
    else if (is_class && !is_found)
        report_in_module_package(checker, name, first);
    else if (trace.copy_count > 1 && !is_boilerplate(name) && !cld_is_joined(loader, name))
        for (size_t i = 1; i < trace.copy_count; i++)
            if (trace.copies[0].source->loader == loader ||
                trace.copies[i].source->loader == loader)
                report_hidden(checker, name, &trace.copies[0], &trace.copies[i]);
    cld_trace_clear(&trace);
    cld_list_clear(&checker->scratch);
}

void cld_check_conflicts(cld_checker *checker, const cld_loader *loader)
{
    for (cld_candidate candidate = {0}; cld_index_walk(&loader->index, &candidate);) {
        if (candidate.source >= loader->jdk_count && !cld_entry_is_directory(candidate.entry) &&
            cld_index_is_last(&loader->index, &candidate))
            check_name(checker, loader, cld_candidate_name(&candidate),
                       &loader->sources[candidate.source]);
    }
}
