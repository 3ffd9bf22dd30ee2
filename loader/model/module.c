#include "loader/model/module.h"

#include "loader/archive/entry.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/descriptor.h"
#include "loader/format/providers.h"

struct cld_module_package {
    const char *name;
    const cld_module *module;
};

bool cld_module_has_package_of(const cld_module *module, const char *name)
{
    char *package = cld_package_of(name);
    bool has = cld_sorted_list_contains(&module->info.packages, package);
    free(package);
    return has;
}

/* In a multi-release jar, the one for the newest Java. */
static const cld_entry *find_descriptor(const cld_source *source)
{
    const cld_loader *loader = source->loader;
    const cld_index_key key = cld_index_key_of(CLD_MODULE_INFO_NAME);
    bool varies = false;
    for (cld_candidate cursor = cld_index_find(&loader->index, &key); cursor.entry;) {
        cld_candidate chosen =
            cld_index_choose(&loader->index, &cursor, &key, CLD_MAX_JAVA, &varies);
        if (chosen.entry && &loader->sources[chosen.source] == source)
            return chosen.entry;
    }
    return NULL;
}

static const char *base_name(const cld_jar *jar, const char *name)
{
    static const char versions[] = "META-INF/versions/";
    const char *slash = jar->manifest.multi_release && cld_starts_with(name, versions)
                            ? strchr(name + strlen(versions), '/')
                            : NULL;
    return slash ? slash + 1 : name;
}

/* Resources make packages too, but not in an automatic module. */
static cld_status find_packages(cld_module *module, cld_error *err)
{
    const cld_jar *jar = module->source->jar;
    cld_list folders = {0};
    const char *stray = NULL;
    for (const cld_entry *entry = jar->entries; entry < jar->entries + jar->entry_count; entry++) {
        const char *name = base_name(jar, entry->name);
        bool is_class = cld_ends_with(name, ".class");
        if (is_class && !strchr(name, '/') && strcmp(name, CLD_MODULE_INFO_NAME) != 0)
            stray = name;
        if (is_class || !(module->is_automatic || cld_entry_is_directory(entry)))
            cld_list_adopt(&folders, cld_package_of(name));
    }
    cld_list_sort_unique(&folders);
    for (size_t i = 0; i < folders.count; i++)
        if (cld_is_qualified_name(folders.items[i], '/'))
            cld_list_add(&module->info.packages, folders.items[i]);
    cld_list_clear(&folders);
    return stray ? cld_fail(err, CLD_INVALID, "%.200s is in no package", stray) : CLD_OK;
}

static cld_status read_services(cld_module_info *info, const cld_jar *jar, cld_error *err)
{
    for (const cld_entry *entry = jar->entries; entry < jar->entries + jar->entry_count; entry++) {
        if (!cld_starts_with(entry->name, CLD_SERVICES) ||
            !cld_is_qualified_name(entry->name + strlen(CLD_SERVICES), '.'))
            continue;
        cld_bytes *text = NULL;
        CLD_TRY(cld_entry_inflate(&text, jar, entry, CLD_MAX_DOCUMENT_BYTES, err));
        cld_directive service = {.name = cld_internal_name(entry->name + strlen(CLD_SERVICES))};
        char *rest = text->data;
        for (const char *provider; (provider = cld_next_provider(&rest));)
            cld_list_adopt(&service.list, cld_internal_name(provider));
        *CLD_PUSH(info->services, info->service_count) = service;
        cld_bytes_release(&text);
    }
    return CLD_OK;
}

static cld_status derive_automatic(cld_module *module, cld_error *err)
{
    const cld_jar *jar = module->source->jar;
    const char *stated = jar->manifest.module_name, *main_class = jar->manifest.main_class;
    cld_module_info *info = &module->info;
    module->is_automatic = true;
    info->name =
        stated ? cld_copy_text(stated) : cld_automatic_module_name(module->source->spec->name);
    if (!cld_is_qualified_name(info->name, '.'))
        return cld_fail(err, CLD_INVALID, "its %s gives \"%.200s\", which cannot name a module",
                        stated ? "Automatic-Module-Name" : "file's name", info->name);
    CLD_TRY(find_packages(module, err));
    char *name = main_class ? cld_internal_name(main_class) : NULL;
    if (name && cld_module_has_package_of(module, name))
        info->main_class = name;
    else
        free(name);
    return read_services(info, jar, err);
}

static cld_status read_explicit(cld_module *module, const cld_entry *descriptor, cld_error *err)
{
    cld_bytes *bytes = NULL;
    CLD_TRY(
        cld_entry_inflate(&bytes, module->source->jar, descriptor, CLD_MAX_DOCUMENT_BYTES, err));
    cld_status status = cld_module_info_parse(&module->info, bytes->data, bytes->size, err);
    cld_bytes_release(&bytes);
    if (status != CLD_OK)
        return cld_fail_in(err, CLD_MODULE_INFO_NAME);
    return module->info.packages.count ? CLD_OK : find_packages(module, err);
}

static cld_status require_own(const cld_module *module, const char *name, cld_error *err)
{
    if (!name || cld_module_has_package_of(module, name))
        return CLD_OK;
    char *dotted = cld_dotted(name);
    cld_fail(err, CLD_INVALID, "it names the class %.200s, whose package it lacks", dotted);
    free(dotted);
    return CLD_INVALID;
}

static cld_status describe(cld_module *module, cld_error *err)
{
    const cld_module_info *info = &module->info;
    if (!cld_ends_with(module->source->spec->name, ".jar"))
        return cld_fail(err, CLD_INVALID, "its name does not end in .jar");
    const cld_entry *descriptor = find_descriptor(module->source);
    CLD_TRY(descriptor ? read_explicit(module, descriptor, err) : derive_automatic(module, err));
    for (size_t i = 0; i < info->export_count; i++)
        if (!cld_sorted_list_contains(&info->packages, info->exports[i].name))
            return cld_fail(err, CLD_INVALID, "it exports or opens %.200s, which it lacks",
                            info->exports[i].name);
    for (size_t i = 0; i < info->service_count; i++)
        for (size_t j = 0; j < info->services[i].list.count; j++)
            CLD_TRY(require_own(module, info->services[i].list.items[j], err));
    return require_own(module, info->main_class, err);
}

static int by_name_and_number(const void *left, const void *right)
{
    const struct cld_module_package *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order
               ? order
               : (a->module->number > b->module->number) - (a->module->number < b->module->number);
}

cld_status cld_modules_read(cld_loader *loader, cld_error *err)
{
    cld_module_path *path = &loader->module_path;
    path->lineage_count = loader->parent ? loader->parent->module_path.lineage_count : 0;
    if (loader->class_path_start == loader->jdk_count)
        return CLD_OK;
    path->modules =
        cld_alloc_zeroed(loader->class_path_start - loader->jdk_count, sizeof *path->modules);
    for (size_t i = loader->jdk_count; i < loader->class_path_start; i++) {
        cld_module *module = &path->modules[path->count++];
        *module = (cld_module){.source = &loader->sources[i], .number = path->lineage_count++};
        cld_status status = describe(module, err);
        if (status == CLD_STARVED || status == CLD_IO)
            return cld_fail_in(err, "%s", module->source->spec->name);
        if (status != CLD_OK) {
            cld_module_info_clear(&module->info);
            module->fault = cld_copy_text(err->message);
        }
        for (size_t j = 0; j < module->info.packages.count; j++)
            *CLD_PUSH(path->packages, path->package_count) =
                (struct cld_module_package){module->info.packages.items[j], module};
    }
    if (path->packages)
        qsort(path->packages, path->package_count, sizeof *path->packages, by_name_and_number);
    return CLD_OK;
}

void cld_modules_clear(cld_loader *loader)
{
    cld_module_path *path = &loader->module_path;
    for (size_t i = 0; i < path->count; i++) {
        cld_module_info_clear(&path->modules[i].info);
        free(path->modules[i].fault);
    }
    free(path->modules);
    free(path->packages);
}

const cld_module *cld_module_of(const cld_source *source)
{
    const cld_loader *loader = source->loader;
    size_t position = (size_t)(source - loader->sources);
    return position >= loader->jdk_count && position < loader->class_path_start
               ? &loader->module_path.modules[position - loader->jdk_count]
               : NULL;
}

const cld_module *cld_module_with_package_of(const cld_loader *loader, const char *name,
                                             const bool *among)
{
    if (!loader || loader->module_path.lineage_count == 0)
        return NULL;
    const cld_module *found = cld_module_with_package_of(loader->parent, name, among);
    const cld_module_path *path = &loader->module_path;
    size_t length = cld_package_length(name), low = 0;
    for (size_t high = path->package_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strncmp(path->packages[middle].name, name, length) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; !found && low < path->package_count; low++) {
        const struct cld_module_package *package = &path->packages[low];
        if (strncmp(package->name, name, length) != 0 || package->name[length])
            break;
        if (!among || among[package->module->number])
            found = package->module;
    }
    return found;
}
