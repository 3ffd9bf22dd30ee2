#include "client/start/entry_point.h"

#include "loader/archive/entry.h"
#include "loader/base/cursor.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/module_info.h"
#include "loader/format/names.h"
#include "loader/model/main_class.h"
#include "loader/model/resolve.h"

enum {
    MAJOR_VERSION_OFFSET = 6,
    MAJOR_VERSION_OF_JAVA_0 = 44,
};

bool names_class(const char *header, const char *main_class)
{
    char *name = cld_binary_name(header);
    bool is_same = name && main_class && strcmp(name, main_class) == 0;
    free(name);
    return is_same;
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

static void need_class(struct plan *plan, const cld_loader *loader, const char *written)
{
    char *name = cld_binary_name(written), *resource = cld_class_resource(name ? name : "");
    cld_hit hit;
    if (cld_resolve(&hit, loader, &(cld_query){.name = resource}, NULL))
        need_java_for(plan, hit.winner.source->jar, hit.winner.entry, name);
    free(resource);
    free(name);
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

    CLD_TRY(cld_choose_main_class(&plan->main_class, loader, asked_main, err));
    need_class(plan, loader, plan->main_class);
    return CLD_OK;
}
