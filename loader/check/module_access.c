/* Whether a class may use one of another module (JVM specification, 5.4.4). */
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/check/checker.h"
#include "loader/format/descriptor.h"
#include "loader/format/jvm_options.h"

enum {
    FIRST_ENCAPSULATING_JAVA = 16
};

/* A use of `type` at `site`. A NULL module is the unnamed one. */
struct access {
    cld_checker *checker;
    const cld_site *site;
    const cld_class *type;
    cld_loader_role *start;
    const cld_module *from, *to;
};

static const char *name_in_options(const cld_module *module)
{
    return module ? module->info.name : "ALL-UNNAMED";
}

static bool is_granted(const struct access *access, const char *option, const char *subject,
                       const cld_module *target)
{
    cld_list targets = {0};
    for (const cld_loader *level = access->start->loader; level; level = level->parent)
        cld_jvm_option_values(&targets, &level->spec->jvm_options, option, subject);
    bool granted = cld_list_contains(&targets, name_in_options(target));
    cld_list_clear(&targets);
    return granted;
}

/* What a module requires, and what those require transitively. "" stands for all automatic ones. */
static json_t *find_readable(const cld_module_graph *graph, const cld_module *reader)
{
    json_t *readable = json_object();
    const cld_module **pending = NULL;
    size_t count = 0;
    for (const cld_module *module = reader; module; module = count ? pending[--count] : NULL) {
        if (module->is_automatic)
            json_object_set_new(readable, "", json_null());
        for (size_t i = 0; i < module->info.requirement_count; i++) {
            const cld_requirement *requirement = &module->info.requirements[i];
            if ((module != reader && !requirement->is_transitive) ||
                json_object_get(readable, requirement->module))
                continue;
            json_object_set_new_nocheck(readable, requirement->module, json_null());
            const cld_module *next = cld_module_graph_find(graph, requirement->module);
            if (next && next != reader && cld_module_graph_has(graph, next))
                *CLD_PUSH(pending, count) = next;
        }
    }
    free(pending);
    return readable;
}

/* By the descriptors alone, as is the next. */
static bool declares_read(const cld_loader_role *start, const cld_module *from,
                          const cld_module *to)
{
    json_t *readable = json_object_get(start->readable, from->info.name);
    if (!readable)
        json_object_set_new_nocheck(start->readable, from->info.name,
                                    readable = find_readable(start->graph, from));
    return json_object_get(readable, to->info.name) ||
           (to->is_automatic && json_object_get(readable, ""));
}

static bool declares_export(const cld_module *to, const char *class_name, const cld_module *from,
                            bool or_opens)
{
    size_t length = (size_t)(cld_last_segment(class_name) - class_name);
    for (size_t i = 0; length > 0 && i < to->info.export_count; i++) {
        const cld_directive *export = &to->info.exports[i];
        if (strncmp(export->name, class_name, length - 1) == 0 && !export->name[length - 1] &&
            (or_opens || !export->only_opens) &&
            (export->list.count == 0 ||
             (from && cld_list_contains(&export->list, from->info.name))))
            return true;
    }
    return to->is_automatic || (or_opens && to->info.is_open);
}

bool cld_module_may_name(const cld_loader_role *start, const cld_module *module,
                         const char *class_name)
{
    const cld_module_graph *graph = start->graph;
    for (size_t i = 0; i < graph->count; i++) {
        const cld_module *other = graph->modules[i];
        if (graph->is_resolved[i] && cld_module_has_package_of(other, class_name) &&
            (other == module || (declares_read(start, module, other) &&
                                 declares_export(other, class_name, module, false))))
            return true;
    }
    return false;
}

static bool can_read(const struct access *access)
{
    const cld_module *from = access->from, *to = access->to;
    return !from || from->is_automatic || (to && declares_read(access->start, from, to)) ||
           is_granted(access, "--add-reads", from->info.name, to);
}

static bool header_lists(const char *header, const char *subject)
{
    cld_list listed = {0};
    cld_list_add_split(&listed, header ? header : "", " ");
    bool lists = cld_list_contains(&listed, subject);
    cld_list_clear(&listed);
    return lists;
}

static const char *dotted_package(const struct access *access)
{
    return cld_name_of(access->checker,
                       cld_scratch_text(access->checker, cld_package_of(access->type->name)));
}

static bool is_exported(const struct access *access)
{
    const cld_module *to = access->to;
    if (!to || declares_export(to, access->type->name, access->from, true))
        return true;
    const char *subject = cld_scratch_text(
        access->checker, cld_format("%s/%s", to->info.name, dotted_package(access)));
    const cld_manifest *manifest = access->from ? NULL : access->start->main_manifest;
    return is_granted(access, "--add-exports", subject, access->from) ||
           is_granted(access, "--add-opens", subject, access->from) ||
           (manifest && (header_lists(manifest->add_exports, subject) ||
                         header_lists(manifest->add_opens, subject)));
}

static json_t *add_fault(const struct access *access, cld_finding_kind kind, const char *group)
{
    const cld_site *site = access->site;
    return cld_findings_add(&access->checker->findings,
                            (cld_fault){kind, site->reach,
                                        cld_name_of(access->checker, access->type->name), group,
                                        site->from->source, site->from, site->method, NULL});
}

static void report_unresolved(const struct access *access)
{
    json_t *finding = add_fault(access, CLD_MISSING_CLASS, access->to->info.name);
    if (finding) {
        cld_finding_set(finding, "message", "the class %s is in %s, which nothing requires",
                        cld_name_of(access->checker, access->type->name), access->to->info.name);
        cld_finding_set(finding, "cure", "require that module, or run with --add-modules=%s",
                        access->to->info.name);
    }
}

static void report_unread(const struct access *access)
{
    const char *from = access->from->info.name, *to = name_in_options(access->to);
    json_t *finding = add_fault(access, CLD_MODULE_ACCESS, to);
    if (finding) {
        cld_finding_set(finding, "message", "the module %s does not read %s, which has %s", from,
                        access->to ? to : "the class path",
                        cld_name_of(access->checker, access->type->name));
        cld_finding_set(finding, "cure", "require its module, or run with --add-reads %s=%s", from,
                        to);
    }
}

static void report_unexported(const struct access *access)
{
    bool is_internal = access->type->is_jdk && !access->from;
    if (is_internal && access->checker->table.java < FIRST_ENCAPSULATING_JAVA)
        return;
    const char *package = dotted_package(access), *to = access->to->info.name;
    json_t *finding =
        add_fault(access, is_internal ? CLD_JDK_INTERNAL : CLD_MODULE_ACCESS, package);
    if (finding) {
        cld_finding_set(finding, "message", "%s does not export %s", to, package);
        cld_finding_set(finding, "cure", "run with --add-exports %s/%s=%s", to, package,
                        name_in_options(access->from));
    }
}

void cld_check_module_access(cld_checker *checker, const cld_site *site, const cld_class *type)
{
    cld_loader_role *start = cld_start_of(checker, site->from->loader);
    /* Most references of most programs end here. Of java.*, only the peers of AWT are kept in. */
    if (!start->loader->module_graph && !start->starts_module &&
        (!type->is_jdk ||
         (cld_starts_with(type->name, "java/") && !cld_starts_with(type->name, "java/awt/"))))
        return;
    cld_class_table_read_modules(&checker->table);
    const struct access access = {
        checker,
        site,
        type,
        start,
        cld_class_table_module_of(&checker->table, site->from),
        cld_class_table_module_of(&checker->table, type),
    };
    /* A JDK that has no modules, or is not at hand, cannot tell. */
    if (access.from == access.to || (type->is_jdk && !access.to))
        return;
    if (access.to && access.start->starts_module &&
        !cld_module_graph_has(access.start->graph, access.to))
        report_unresolved(&access);
    else if (!can_read(&access))
        report_unread(&access);
    else if (!is_exported(&access))
        report_unexported(&access);
}
