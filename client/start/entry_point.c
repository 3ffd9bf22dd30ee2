#include "client/start/entry_point.h"

#include "loader/archive/entry.h"
#include "loader/base/cursor.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/module_info.h"
#include "loader/format/names.h"
#include "loader/model/resolve.h"

enum {
    MAJOR_VERSION_OFFSET = 6,
    MAJOR_VERSION_OF_JAVA_0 = 44,
};

/* As java reads it: without blanks around it, and with dots for slashes. NULL if there is none. */
static char *binary_name(const char *written)
{
    char *name = cld_copy_trimmed(written);
    for (char *slash = name; slash && (slash = strchr(slash, '/'));)
        *slash = '.';
    return name;
}

bool names_class(const char *header, const char *main_class)
{
    char *name = binary_name(header);
    bool is_same = name && main_class && strcmp(name, main_class) == 0;
    free(name);
    return is_same;
}

const cld_source *main_jar_of(const cld_loader *loader)
{
    const cld_source_spec *first = cld_loader_spec_first(loader->spec, CLD_ON_CLASS_PATH);
    return first ? &loader->sources[first - loader->spec->sources] : NULL;
}

static void need_java(struct plan *plan, unsigned java, const char *cause)
{
    if (java <= plan->java)
        return;
    plan->java = java;
    free(plan->java_cause);
    plan->java_cause = cld_copy_text(cause);
}

/* A class that cannot be read is left for java to complain of. */
static void need_java_for(struct plan *plan, const cld_jar *jar, const cld_entry *entry,
                          const char *cause)
{
    cld_bytes *bytes = NULL;
    cld_error ignored;
    if (!entry || cld_entry_inflate(&bytes, jar, entry, CLD_MAX_DOCUMENT_BYTES, &ignored) != CLD_OK)
        return;
    cld_cursor cursor = cld_cursor_at(bytes->data, bytes->size, MAJOR_VERSION_OFFSET);
    unsigned major = (unsigned)cld_cursor_big_endian(&cursor, 2);
    if (cld_starts_with(bytes->data, "\xca\xfe\xba\xbe") && major > MAJOR_VERSION_OF_JAVA_0)
        need_java(plan, major - MAJOR_VERSION_OF_JAVA_0, cause);
    cld_bytes_release(&bytes);
}

/* Returns whether some Java finds the class. */
static bool need_class(struct plan *plan, const cld_loader *loader, const char *written)
{
    char *name = binary_name(written), *resource = cld_class_resource(name ? name : "");
    cld_hit hit;
    bool is_found = cld_resolve(&hit, loader, &(cld_query){.name = resource}, NULL);
    if (is_found)
        need_java_for(plan, hit.winner.source->jar, hit.winner.entry, name);
    else
        is_found =
            cld_resolve(&hit, loader, &(cld_query){.name = resource, .java = CLD_MAX_JAVA}, NULL);
    free(resource);
    free(name);
    return is_found;
}

/* A JVM reads every module's descriptor and each agent's class before the main class. */
static void need_modules_and_agents(struct plan *plan, const cld_loader *loader)
{
    for (const cld_loader *level = loader; level; level = level->parent) {
        for (size_t i = 0; i < level->source_count; i++) {
            const cld_source_spec *spec = level->sources[i].spec;
            const cld_jar *jar = level->sources[i].jar;
            if (spec->role == CLD_AGENT && !spec->via)
                need_class(plan, loader, jar->manifest.premain_class);
            if (spec->role != CLD_ON_MODULE_PATH)
                continue;
            need_java(plan, CLD_FIRST_JAVA_WITH_MODULES, "a module path");
            need_java_for(plan, jar, cld_jar_find(jar, CLD_MODULE_INFO_NAME), spec->name);
        }
    }
}

static bool may_be_the_jdks(const char *name)
{
    static const char *const packages[] = {"java.", "javax.", "jdk.", "sun.", "com.sun."};
    for (size_t i = 0; i < CLD_COUNT_OF(packages); i++)
        if (cld_starts_with(name, packages[i]))
            return true;
    return false;
}

cld_status entry_point_find(struct plan *plan, const cld_loader *loader, const char *asked_main,
                            cld_error *err)
{
    need_modules_and_agents(plan, loader);
    const cld_loader_spec *spec = loader->spec;
    if (spec->module && !asked_main) {
        const char *slash = strchr(spec->module, '/');
        need_class(plan, loader, slash ? slash + 1 : NULL);
        return CLD_OK;
    }

    const cld_source *main_jar = main_jar_of(loader);
    const char *named = asked_main ? asked_main : spec->main;
    char *name = binary_name(named || !main_jar ? named : cld_jar_main_class(main_jar->jar));
    plan->main_class = name;
    if (!name)
        return cld_fail(err, CLD_INVALID,
                        "loader %s has no main class in its settings or its first manifest; use "
                        "--main",
                        spec->name);
    if (name[0] == '-' || name[0] == '@')
        return cld_fail(err, CLD_INVALID, "the main class %.200s would pass for an option", name);
    if (!need_class(plan, loader, name) && !may_be_the_jdks(name))
        return cld_fail(err, CLD_INVALID,
                        "the snapshot has no main class %.200s; name another with --main, or ask "
                        "classd explain",
                        named ? named : name);
    return CLD_OK;
}
