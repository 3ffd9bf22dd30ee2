/* Where a JVM begins: at its agents, and at a main class or a module's. */
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/check/checker.h"
#include "loader/format/descriptor.h"

enum {
    FIRST_JAVA_TO_PREVIEW_OTHER_MAINS = 21,
    FIRST_JAVA_WITH_OTHER_MAINS = 25,
};

/* What the caller asks for in place of the loader's own; or NULL. */
static const char *asked_main(const cld_check_options *options, const cld_loader *loader)
{
    const cld_loader *asked = options->loader;
    return loader == (asked ? asked : &loader->snapshot->loaders[CLD_APP]) ? options->main_class
                                                                           : NULL;
}

static const cld_jar *first_jar(const cld_loader *loader)
{
    return cld_is_on_class_path(loader, loader->class_path_start)
               ? loader->sources[loader->class_path_start].jar
               : NULL;
}

/* As the clients choose it. */
static const char *main_class_of(const cld_check_options *options, const cld_loader *loader)
{
    const char *asked = asked_main(options, loader);
    if (asked)
        return *asked ? asked : NULL;
    if (loader->spec->main || !first_jar(loader))
        return loader->spec->main;
    /* A shared library's Main-Class is a tool of its own, and says nothing of what is above it. */
    if (loader < &loader->snapshot->loaders[CLD_APP] && loader != options->loader)
        return NULL;
    return cld_jar_main_class(first_jar(loader));
}

static cld_class *find_class(cld_checker *checker, const cld_loader *loader, const char *written)
{
    char *name = cld_internal_name(written);
    name[strcspn(name, " ")] = '\0'; /* A JVM trims a manifest's. */
    cld_class *type = cld_class_table_find(&checker->table, loader, name);
    free(name);
    return type;
}

static void govern(cld_checker *checker, const cld_loader *loader)
{
    cld_role_of(checker, loader)->start = cld_role_of(checker, loader);
    for (const cld_loader *level = loader; level; level = level->parent) {
        cld_loader_role *role = cld_role_of(checker, level);
        if (!role->start)
            role->start = cld_role_of(checker, loader);
    }
}

static void report_main(cld_checker *checker, const char *main_class, const cld_class *type,
                        const char *fault)
{
    json_t *finding = cld_findings_add(
        &checker->findings, (cld_fault){type ? CLD_MISSING_METHOD : CLD_MISSING_CLASS, CLD_REACHED,
                                        main_class, .source = type ? type->source : NULL});
    if (finding) {
        cld_finding_set(finding, "message", "the main class %s %s", main_class, fault);
        cld_finding_set(finding, "cure",
                        type ? "name another class, or declare public static void main(String[])"
                             : "correct its name; classd explain lists near matches");
    }
}

/* Those that are not public, not static or without parameters. */
static bool allows_other_mains(const cld_checker *checker, const cld_loader *loader)
{
    unsigned java = checker->table.java;
    bool has_preview = false;
    for (const cld_loader *level = loader; level; level = level->parent)
        has_preview |= cld_list_contains(&level->spec->jvm_options, "--enable-preview");
    return !java || java >= FIRST_JAVA_WITH_OTHER_MAINS ||
           (has_preview && java >= FIRST_JAVA_TO_PREVIEW_OTHER_MAINS);
}

/* Sets `*out` to what a JVM would call, or would refuse; and returns why it refuses, or NULL. */
static const char *find_main_method(cld_found *out, cld_checker *checker, const cld_loader *loader,
                                    cld_class *type)
{
    const unsigned classic = CLD_ACC_PUBLIC | CLD_ACC_STATIC;
    cld_member with = cld_member_key(&checker->table, "main", "([Ljava/lang/String;)V"),
               without = cld_member_key(&checker->table, "main", "()V"),
               plain = cld_member_key(&checker->table, "<init>", "()V");
    *out = cld_resolve_method(type, &with);
    if (out->member && (out->member->access & classic) == classic)
        return NULL;
    if (!out->member || out->member->access & CLD_ACC_PRIVATE)
        *out = cld_resolve_method(type, &without);
    if (!out->member || out->member->access & CLD_ACC_PRIVATE)
        *out = (cld_found){0};
    if (!out->member)
        return "has no main method";
    if (!allows_other_mains(checker, loader))
        return "has a main method that is not public static void main(String[]), as it must be "
               "before Java 25";
    const cld_member *constructor = cld_declared_method(type, &plain);
    bool can_be_made = constructor && !(constructor->access & CLD_ACC_PRIVATE) &&
                       !(type->file.access & CLD_ACC_ABSTRACT);
    return out->member->access & CLD_ACC_STATIC || can_be_made
               ? NULL
               : "has a main method that is not static, and cannot be made without arguments";
}

static void report_refused_main(cld_checker *checker, const char *main_class, const cld_class *type,
                                const char *fault)
{
    json_t *finding =
        cld_findings_add(&checker->findings, (cld_fault){CLD_CANNOT_START, CLD_REACHED, main_class,
                                                         .source = type->source});
    if (finding) {
        cld_finding_set(finding, "message", "the main class %s %s", main_class, fault);
        cld_finding_set(finding, "cure", "declare public static void main(String[])");
    }
}

/* `module` is the one that must hold the class; or NULL. */
static void start_at_main(cld_checker *checker, cld_reach_walk *walk, const cld_loader *loader,
                          const char *main_class, const cld_module *module)
{
    cld_class *type = find_class(checker, loader, main_class);
    json_object_set_new(checker->mains, loader->spec->name, cld_json_from_text(main_class));
    if (!type || (module && cld_class_table_module_of(&checker->table, type) != module)) {
        report_main(checker, main_class, NULL, type ? "is not in its module" : "is missing");
        return;
    }
    cld_found method;
    const char *fault = find_main_method(&method, checker, loader, type);
    if (fault && type->is_complete)
        (method.member ? report_refused_main : report_main)(checker, main_class, type, fault);
    cld_role_of(checker, loader)->main_source = type->source;
    cld_reach_main(walk, type, method);
}

static void start_module(cld_checker *checker, cld_reach_walk *walk, const cld_loader *loader)
{
    const cld_module_graph *graph = cld_role_of(checker, loader)->graph;
    const cld_module *module = cld_module_graph_find(graph, graph->roots.items[0]);
    if (!module)
        return; /* That is a finding of its own. */
    const char *slash = strchr(loader->spec->module, '/'), *name = module->info.name;
    const char *main_class = slash ? slash + 1 : module->info.main_class;
    if (main_class) {
        start_at_main(checker, walk, loader, cld_name_of(checker, main_class), module);
        return;
    }
    json_t *finding =
        cld_findings_add(&checker->findings, (cld_fault){CLD_CANNOT_START, CLD_REACHED, name,
                                                         .source = module->source});
    if (finding) {
        cld_finding_set(finding, "message", "the module %s names no main class", name);
        cld_finding_set(finding, "cure", "write the module as %s/CLASS", name);
    }
}

/* `method` is premain or agentmain. */
static void start_agent(cld_checker *checker, cld_reach_walk *walk, const cld_loader *loader,
                        const cld_source *source, const char *class_name, const char *method)
{
    cld_class *type = class_name ? find_class(checker, loader, class_name) : NULL;
    if (type && (cld_reach_agent(walk, type, method) || !type->is_complete))
        return;
    const char *jar = cld_source_label(source);
    json_t *finding = cld_findings_add(&checker->findings,
                                       (cld_fault){CLD_CANNOT_START, CLD_REACHED,
                                                   class_name ? class_name : source->spec->name,
                                                   .source = source});
    if (!finding)
        return;
    if (type)
        cld_finding_set(finding, "message", "the agent %s has no %s method", class_name, method);
    else if (class_name)
        cld_finding_set(finding, "message", "the agent's class %s is missing", class_name);
    else
        cld_finding_set(finding, "message", "the agent %s has no Premain-Class", jar);
    cld_finding_set(finding, "cure", "correct the manifest of %s", jar);
}

/* Only java -jar honours a manifest, and clients use it to start the class that it names. */
static void honour_manifest(cld_checker *checker, cld_reach_walk *walk, const cld_loader *loader,
                            const char *main_class)
{
    const cld_jar *jar = first_jar(loader);
    const char *own = jar && jar->manifest.has_start_headers ? cld_jar_main_class(jar) : NULL;
    if (!own || find_class(checker, loader, own) != find_class(checker, loader, main_class))
        return;
    cld_role_of(checker, loader)->main_manifest = &jar->manifest;
    if (jar->manifest.launcher_agent_class && checker->table.java != 8)
        start_agent(checker, walk, loader, &loader->sources[loader->class_path_start],
                    jar->manifest.launcher_agent_class, "agentmain");
}

void cld_find_main(cld_checker *checker, cld_reach_walk *walk, const cld_loader *loader)
{
    cld_loader_role *role = cld_role_of(checker, loader);
    const char *asked = asked_main(checker->options, loader);
    const char *main_class = main_class_of(checker->options, loader);
    role->starts_module = loader->spec->module && !asked;
    role->graph = cld_module_graph_resolve((cld_module_start){
        loader, !role->starts_module, checker->table.jdk_modules, checker->table.jdk_module_count});
    role->readable = json_object();
    if (role->starts_module) {
        govern(checker, loader);
        start_module(checker, walk, loader);
    } else if (main_class) {
        govern(checker, loader);
        start_at_main(checker, walk, loader, main_class, NULL);
        honour_manifest(checker, walk, loader, main_class);
    }
}

cld_loader_role *cld_start_of(const cld_checker *checker, const cld_loader *loader)
{
    cld_loader_role *role = cld_role_of(checker, loader);
    cld_loader_role *app = &checker->roles[CLD_APP];
    if (role->start)
        return role->start;
    /* What bootstrap and ext hold starts with app, unless the check leaves app out. */
    if (role < app && app->is_in_scope)
        return app;
    return role->is_in_scope ? role : cld_role_of(checker, checker->options->loader);
}

void cld_find_agents(cld_checker *checker, cld_reach_walk *walk, const cld_loader *loader)
{
    for (size_t i = loader->class_path_end; i < loader->source_count; i++) {
        const cld_source *source = &loader->sources[i];
        if (!source->spec->via)
            start_agent(checker, walk, cld_start_of(checker, loader)->loader, source,
                        source->jar->manifest.premain_class, "premain");
    }
}
