/* What a table knows of packages and modules. */
#include <string.h>

#include "loader/archive/entry.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/check/class_table.h"

static size_t package_length(const char *name)
{
    const char *slash = strrchr(name, '/');
    return slash ? (size_t)(slash - name) : 0;
}

char *cld_package_of(const char *name)
{
    return cld_must(strndup(name, package_length(name)));
}

bool cld_in_same_runtime_package(const cld_class *a, const cld_class *b)
{
    size_t length = package_length(a->name);
    return a->loader == b->loader && length == package_length(b->name) &&
           memcmp(a->name, b->name, length) == 0;
}

static void add_package(void *packages, const char *name)
{
    if (cld_ends_with(name, ".class"))
        json_object_setn_new_nocheck(packages, name, package_length(name), json_null());
}

/* `loader` is NULL for the installed JDK. */
static bool has_own_package(cld_class_table *table, const cld_loader *loader, const char *name)
{
    const cld_snapshot *snapshot = table->snapshot;
    json_t **packages =
        &table->packages[loader ? (size_t)(loader - snapshot->loaders) : snapshot->loader_count];
    if (!*packages) {
        *packages = json_object();
        if (!loader)
            cld_platform_each(table->platform, add_package, *packages);
        for (uint32_t i = 1; loader && i <= loader->index.candidate_count; i++)
            add_package(*packages, cld_candidate_name(&loader->index.candidates[i]));
    }
    return json_object_getn(*packages, name, package_length(name)) != NULL;
}

bool cld_class_table_has_package(cld_class_table *table, const cld_loader *loader, const char *name)
{
    for (; loader; loader = loader->parent)
        if (has_own_package(table, loader, name))
            return true;
    return table->platform && has_own_package(table, NULL, name);
}

/* NULL for a jar of Java 8, which has no modules. */
static cld_bytes *read_module_info(const cld_class_table *table, const cld_class *type)
{
    cld_bytes *bytes = NULL;
    cld_error ignored;
    if (type->source) {
        const cld_entry *entry = cld_jar_find(type->source->jar, "module-info.class");
        if (entry)
            cld_entry_inflate(&bytes, type->source->jar, entry, CLD_MAX_DOCUMENT_BYTES, &ignored);
    } else if (table->platform) {
        char *name = cld_format("%s/module-info.class", type->origin);
        const cld_platform_class *found = cld_platform_find(table->platform, name);
        if (found)
            cld_platform_read(&bytes, table->platform, found, &ignored);
        free(name);
    }
    return bytes;
}

/* A set of packages, or null if all are open. */
static json_t *read_exports(const cld_class_table *table, const cld_class *type)
{
    cld_bytes *bytes = read_module_info(table, type);
    cld_class_file module = {0};
    cld_error ignored;
    json_t *exports = json_null();
    if (bytes && cld_class_file_parse(&module, bytes->data, bytes->size, false, &ignored) == CLD_OK)
        exports = json_object();
    for (size_t i = 0; i < module.permitted_count; i++)
        json_object_set_new_nocheck(exports, module.permitted[i], json_null());
    cld_class_file_clear(&module);
    cld_bytes_release(&bytes);
    return exports;
}

bool cld_class_table_is_exported(cld_class_table *table, const cld_class *type)
{
    /* Of java.*, only the peers of AWT are kept in. */
    if (!type->is_jdk ||
        (cld_starts_with(type->name, "java/") && !cld_starts_with(type->name, "java/awt/")))
        return true;
    json_t *exports = json_object_get(table->exports, type->origin);
    if (!exports)
        json_object_set_new_nocheck(table->exports, type->origin,
                                    exports = read_exports(table, type));
    return json_is_null(exports) ||
           json_object_getn(exports, type->name, package_length(type->name));
}
