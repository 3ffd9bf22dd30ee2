#include "loader/import/nested.h"

#include <string.h>
#include <strings.h>

#include "loader/archive/entry.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

struct layout {
    const char *root;
    const char *classes;
    const char *order_file;
    const char *libraries[2];
    bool sees_outer_metadata; /* `java -jar` has the archive's own META-INF on the class path. */
};

static const struct layout boot_jar = {
    "BOOT-INF/", "BOOT-INF/classes/", "BOOT-INF/classpath.idx", {"BOOT-INF/lib/"}, true};
static const struct layout war = {"WEB-INF/",
                                  "WEB-INF/classes/",
                                  "WEB-INF/classpath.idx",
                                  {"WEB-INF/lib/", "WEB-INF/lib-provided/"},
                                  false};

static bool has_extension(const char *name, const char *extension)
{
    const char *dot = strrchr(name, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

static bool has_entry_under(const cld_jar *jar, const char *prefix)
{
    for (size_t i = 0; i < jar->entry_count; i++)
        if (cld_starts_with(jar->entries[i].name, prefix))
            return true;
    return false;
}

/* Unpacking keeps only what lies under the layout's root, and so would drop these. */
static bool has_outer_classes(const cld_jar *jar, const struct layout *layout)
{
    for (size_t i = 0; i < jar->entry_count; i++) {
        const char *name = jar->entries[i].name;
        if (cld_ends_with(name, ".class") && !cld_starts_with(name, layout->root) &&
            !cld_starts_with(name, "org/springframework/boot/loader/") &&
            !cld_ends_with(name, "module-info.class"))
            return true;
    }
    return false;
}

/* These only run Start-Class on the nested class path. Boot's PropertiesLauncher does more. */
static bool is_plain_boot_launcher(const char *main_class)
{
    return cld_starts_with(main_class, CLD_BOOT_LAUNCHER_PACKAGE) &&
           (strstr(main_class, ".JarLauncher") || strstr(main_class, ".WarLauncher"));
}

static bool has_nested_class(const cld_jar *jar, const struct layout *layout, const char *name)
{
    char *nested = cld_format("%s%s", layout->classes, name + strspn(name, " "));
    bool found = cld_jar_has_class(jar, nested);
    free(nested);
    return found;
}

/* Whether java -jar runs code of the archive's own, which knows what to do with the rest. */
static bool starts_itself(const cld_jar *jar, const struct layout *layout)
{
    const char *main_class = jar->manifest.main_class;
    if (!main_class)
        return false;
    if (is_plain_boot_launcher(main_class) && jar->manifest.start_class)
        return has_outer_classes(jar, layout);
    return cld_jar_has_class(jar, main_class) ||
           (jar->manifest.class_path && !has_nested_class(jar, layout, main_class));
}

/* A plain jar may carry a WEB-INF for an embedded server, so a war must also be called one. */
static bool is_war(const cld_jar *jar, const char *name)
{
    if (!has_extension(name, ".war") || !has_entry_under(jar, war.root))
        return false;
    return has_entry_under(jar, war.classes) || has_entry_under(jar, war.libraries[0]) ||
           !has_outer_classes(jar, &war);
}

static bool is_boot_jar(const cld_jar *jar)
{
    return (has_entry_under(jar, boot_jar.classes) ||
            (jar->manifest.start_class && has_entry_under(jar, boot_jar.libraries[0]))) &&
           !has_outer_classes(jar, &boot_jar);
}

static const struct layout *layout_of(const cld_jar *jar, const char *name)
{
    const struct layout *layout = NULL;
    if (is_war(jar, name))
        layout = &war;
    else if (is_boot_jar(jar))
        layout = &boot_jar;
    return layout && !starts_itself(jar, layout) ? layout : NULL;
}

bool cld_is_nested_archive(const cld_jar *jar, const char *name)
{
    return layout_of(jar, name) != NULL;
}

/* Signatures would not match the repacked jar, and the provider is Boot's own launcher's. */
static bool is_application_metadata(const char *name)
{
    static const char *const signatures[] = {".SF", ".RSA", ".DSA", ".EC"};
    for (size_t i = 0; i < CLD_COUNT_OF(signatures); i++)
        if (has_extension(name, signatures[i]))
            return false;
    return cld_starts_with(name, "META-INF/") &&
           strcmp(name, "META-INF/services/java.nio.file.spi.FileSystemProvider") != 0;
}

static cld_status import_classes(cld_import *import, cld_loader_spec *loader, const cld_jar *jar,
                                 const struct layout *layout, const char *name, cld_error *err)
{
    cld_jar_writer writer = {0};

    for (const cld_entry *entry = jar->entries; entry < jar->entries + jar->entry_count; entry++)
        if (entry == jar->manifest_entry ||
            (layout->sees_outer_metadata && is_application_metadata(entry->name)))
            cld_jar_writer_add_entry(&writer, entry->name, jar, entry);

    size_t prefix = strlen(layout->classes);
    for (const cld_entry *entry = jar->entries; entry < jar->entries + jar->entry_count; entry++)
        if (cld_starts_with(entry->name, layout->classes) && entry->name[prefix])
            cld_jar_writer_add_entry(&writer, entry->name + prefix, jar, entry);

    cld_blob blob;
    cld_status status = cld_store_add_jar(&blob, import->store, &writer, err);
    cld_jar_writer_clear(&writer);
    return status == CLD_OK ? cld_import_add(loader, name, blob, NULL, err) : status;
}

/* jansson keeps keys in the order in which they were first set, and that is the search order. */
static void place_library(json_t *libraries, const char *name, json_t *position)
{
    json_object_set_new_nocheck(libraries, name, position);
}

/* Its lines look like: - "BOOT-INF/lib/guava.jar" */
static cld_status read_order_file(json_t *libraries, const cld_jar *jar, const char *file,
                                  cld_error *err)
{
    const cld_entry *entry = cld_jar_find(jar, file);
    if (!entry)
        return CLD_OK;
    cld_bytes *text = NULL;
    CLD_TRY(cld_entry_inflate(&text, jar, entry, CLD_MAX_DOCUMENT_BYTES, err));
    for (char *rest = text->data; strsep(&rest, "\"") && rest;)
        place_library(libraries, strsep(&rest, "\""), json_null());
    cld_bytes_release(&text);
    return CLD_OK;
}

static void find_libraries(json_t *libraries, const cld_jar *jar, const char *directory)
{
    for (size_t i = 0; i < jar->entry_count; i++) {
        const char *name = jar->entries[i].name;
        if (cld_starts_with(name, directory) && !strchr(name + strlen(directory), '/') &&
            has_extension(name, ".jar"))
            place_library(libraries, name, json_integer((json_int_t)i));
    }
}

static cld_status import_library(cld_import *import, cld_loader_spec *loader, const cld_jar *outer,
                                 const cld_entry *entry, const char *via, cld_error *err)
{
    cld_blob blob;
    const cld_jar *library;
    CLD_TRY(cld_store_add_entry(&blob, import->store, outer, entry, err));
    CLD_TRY(cld_import_open(&library, import, &blob, err));
    CLD_TRY(cld_import_add(loader, cld_last_segment(entry->name), blob, via, err));
    loader->sources[loader->source_count - 1].nested = true;
    return CLD_OK;
}

cld_status cld_import_nested(cld_import *import, cld_loader_spec *loader, const cld_jar *jar,
                             const char *name, cld_error *err)
{
    const struct layout *layout = layout_of(jar, name);
    CLD_TRY(import_classes(import, loader, jar, layout, name, err));
    if (has_outer_classes(jar, layout))
        cld_import_warn(
            import, loader,
            "%s is a war, so its classes outside %s are left out; to use it as a jar, name it .jar",
            name, layout->classes);

    json_t *libraries = json_object(), *position;
    cld_status status = read_order_file(libraries, jar, layout->order_file, err);
    for (size_t i = 0; i < CLD_COUNT_OF(layout->libraries) && layout->libraries[i]; i++)
        find_libraries(libraries, jar, layout->libraries[i]);
    const char *library;
    json_object_foreach (libraries, library, position) {
        if (status != CLD_OK || json_is_null(position))
            continue;
        const cld_entry *entry = &jar->entries[json_integer_value(position)];
        if (import_library(import, loader, jar, entry, name, err) != CLD_OK)
            status = cld_fail_in(err, "%s", library);
    }
    json_decref(libraries);
    return status;
}
