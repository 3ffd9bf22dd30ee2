/* What a table knows of packages and modules. */
#include <string.h>

#include "loader/archive/entry.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/check/class_table.h"
#include "loader/format/descriptor.h"

bool cld_in_same_runtime_package(const cld_class *a, const cld_class *b)
{
    size_t length = cld_package_length(a->name);
    return a->loader == b->loader && length == cld_package_length(b->name) &&
           memcmp(a->name, b->name, length) == 0;
}

static void add_package(void *packages, const char *name)
{
    if (cld_ends_with(name, ".class"))
        json_object_setn_new_nocheck(packages, name, cld_package_length(name), json_null());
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
        for (cld_candidate candidate = {0}; loader && cld_index_walk(&loader->index, &candidate);)
            add_package(*packages, cld_candidate_name(&candidate));
    }
    return json_object_getn(*packages, name, cld_package_length(name)) != NULL;
}

bool cld_class_table_has_package(cld_class_table *table, const cld_loader *loader, const char *name)
{
    for (; loader; loader = loader->parent)
        if (has_own_package(table, loader, name))
            return true;
    return table->platform && has_own_package(table, NULL, name);
}

/* Takes over the bytes, which may be NULL. */
static void add_jdk_module(cld_class_table *table, cld_bytes *bytes)
{
    cld_module module = {0};
    cld_error ignored;
    if (bytes &&
        cld_module_info_parse(&module.info, bytes->data, bytes->size, &ignored) == CLD_OK) {
        /* A module that exports all its packages need not list them again. */
        for (size_t i = 0; i < module.info.export_count; i++)
            cld_list_add(&module.info.packages, module.info.exports[i].name);
        cld_list_sort_unique(&module.info.packages);
        json_object_set_new_nocheck(table->jdk_module_positions, module.info.name,
                                    json_integer((json_int_t)table->jdk_module_count));
        *CLD_PUSH(table->jdk_modules, table->jdk_module_count) = module;
    }
    cld_bytes_release(&bytes);
}

static void read_installed_module(void *context, const char *name)
{
    cld_class_table *table = context;
    if (!cld_ends_with(name, "/" CLD_MODULE_INFO_NAME))
        return;
    cld_bytes *bytes = NULL;
    cld_error ignored;
    cld_platform_read(&bytes, table->platform, cld_platform_find(table->platform, name), &ignored);
    add_jdk_module(table, bytes);
}

void cld_class_table_read_modules(cld_class_table *table)
{
    if (table->has_read_modules)
        return;
    table->has_read_modules = true;
    if (table->platform)
        cld_platform_each(table->platform, read_installed_module, table);
    for (size_t i = CLD_BOOTSTRAP; i <= CLD_APP; i++) {
        const cld_loader *loader = &table->snapshot->loaders[i];
        for (size_t j = 0; j < loader->jdk_count; j++) {
            const cld_jar *jar = loader->sources[j].jar;
            const cld_entry *entry = cld_jar_find(jar, CLD_MODULE_INFO_NAME);
            cld_bytes *bytes = NULL;
            cld_error ignored;
            if (entry)
                cld_entry_inflate(&bytes, jar, entry, CLD_MAX_DOCUMENT_BYTES, &ignored);
            add_jdk_module(table, bytes);
        }
    }
}

const cld_module *cld_class_table_module_of(const cld_class_table *table, const cld_class *type)
{
    if (!type->is_jdk)
        return cld_module_of(type->source);
    const json_t *position = json_object_get(table->jdk_module_positions, type->origin);
    return position ? &table->jdk_modules[json_integer_value(position)] : NULL;
}
