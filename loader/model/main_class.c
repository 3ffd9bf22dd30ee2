#include "loader/model/main_class.h"

#include <string.h>

#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/names.h"
#include "loader/model/module_graph.h"
#include "loader/model/resolve.h"

char *cld_binary_name(const char *written)
{
    char *name = cld_copy_trimmed(written);
    for (char *slash = name; slash && (slash = strchr(slash, '/'));)
        *slash = '.';
    return name;
}

const cld_source *cld_main_jar(const cld_loader *loader)
{
    const cld_source_spec *first = cld_loader_spec_first(loader->spec, CLD_ON_CLASS_PATH);
    return first ? &loader->sources[first - loader->spec->sources] : NULL;
}

static bool is_found_by_some_java(const cld_loader *loader, const char *name)
{
    char *resource = cld_class_resource(name);
    cld_query query = {.name = resource, .java = CLD_MAX_JAVA, .peek = true};
    bool is_found = cld_resolve(&(cld_hit){0}, loader, &query, NULL);
    free(resource);
    return is_found;
}

static bool may_be_the_jdks(const char *name)
{
    static const char *const packages[] = {"java.", "javax.", "jdk.", "sun.", "com.sun."};
    for (size_t i = 0; i < CLD_COUNT_OF(packages); i++)
        if (cld_starts_with(name, packages[i]))
            return true;
    return false;
}

cld_status cld_choose_main_class(char **out, const cld_loader *loader, const char *asked,
                                 cld_error *err)
{
    const cld_source *main_jar = cld_main_jar(loader);
    const char *named = asked ? asked : loader->spec->main;
    char *name = cld_binary_name(named || !main_jar ? named : cld_jar_main_class(main_jar->jar));
    if (!name)
        return cld_fail(err, CLD_INVALID,
                        "loader %s has no main class in its settings or its first manifest; use "
                        "--main",
                        loader->spec->name);
    if (name[0] == '-' || name[0] == '@') {
        cld_fail(err, CLD_INVALID, "the main class %.200s would pass for an option", name);
    } else if (!is_found_by_some_java(loader, name) && !may_be_the_jdks(name)) {
        cld_fail(err, CLD_INVALID,
                 "the snapshot has no main class %.200s; name another with --main, or ask classd "
                 "explain",
                 named ? named : name);
    } else {
        *out = name;
        return CLD_OK;
    }
    free(name);
    return CLD_INVALID;
}

cld_status cld_choose_class_of_module(char **out, const cld_loader *loader, cld_error *err)
{
    char *module_name = cld_copy_text(loader->spec->module), *named = module_name;
    strsep(&named, "/");
    const cld_module *module =
        loader->module_graph ? cld_module_graph_find(loader->module_graph, module_name) : NULL;
    char *name = cld_binary_name(named || !module ? named : module->info.main_class);
    cld_status status = CLD_OK;
    if (!module && !cld_may_be_jdk_module(module_name))
        status = cld_fail(err, CLD_INVALID, "the module path has no module %.200s", module_name);
    else if (module && !name)
        status = cld_fail(err, CLD_INVALID, "module %.200s names no main class; write MODULE/CLASS",
                          module_name);
    else if (module && !is_found_by_some_java(loader, name))
        status = cld_fail(err, CLD_INVALID, "module %.200s has no class %.200s", module_name, name);
    else
        *out = cld_copy_text(name);
    free(name);
    free(module_name);
    return status;
}
