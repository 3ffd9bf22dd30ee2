#include "loader/import/nested_layout.h"

#include <string.h>
#include <strings.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"

static const cld_nested_layout boot_jar = {
    "BOOT-INF/", "BOOT-INF/classes/", {"BOOT-INF/lib/"}, true};
static const cld_nested_layout war = {
    "WEB-INF/", "WEB-INF/classes/", {"WEB-INF/lib/", "WEB-INF/lib-provided/"}, false};

bool cld_has_extension(const char *name, const char *extension)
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

bool cld_has_outer_classes(const cld_jar *jar, const cld_nested_layout *layout)
{
    for (size_t i = 0; i < jar->entry_count; i++) {
        const char *name = jar->entries[i].name;
        if (cld_ends_with(name, ".class") && !cld_starts_with(name, layout->root) &&
            !cld_starts_with(name, CLD_BOOT_LOADER_FOLDER) &&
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

static bool has_nested_class(const cld_jar *jar, const cld_nested_layout *layout, const char *name)
{
    char *nested = cld_format("%s%s", layout->classes, name + strspn(name, " "));
    bool found = cld_jar_has_class(jar, nested);
    free(nested);
    return found;
}

/* Whether java -jar runs code of the archive's own, which knows what to do with the rest. */
static bool starts_itself(const cld_jar *jar, const cld_nested_layout *layout)
{
    const char *main_class = jar->manifest.main_class;
    if (!main_class)
        return false;
    if (is_plain_boot_launcher(main_class) && jar->manifest.start_class)
        return cld_has_outer_classes(jar, layout);
    return cld_jar_has_class(jar, main_class) ||
           (jar->manifest.class_path && !has_nested_class(jar, layout, main_class));
}

/* A plain jar may carry a WEB-INF for an embedded server, so a war must also be called one. */
static bool is_war(const cld_jar *jar, const char *name)
{
    if (!cld_has_extension(name, ".war") || !has_entry_under(jar, war.root))
        return false;
    return has_entry_under(jar, war.classes) || has_entry_under(jar, war.libraries[0]) ||
           !cld_has_outer_classes(jar, &war);
}

static bool is_boot_jar(const cld_jar *jar)
{
    return (has_entry_under(jar, boot_jar.classes) ||
            (jar->manifest.start_class && has_entry_under(jar, boot_jar.libraries[0]))) &&
           !cld_has_outer_classes(jar, &boot_jar);
}

const cld_nested_layout *cld_nested_layout_of(const cld_jar *jar, const char *name)
{
    const cld_nested_layout *layout = NULL;
    if (is_war(jar, name))
        layout = &war;
    else if (is_boot_jar(jar))
        layout = &boot_jar;
    return layout && !starts_itself(jar, layout) ? layout : NULL;
}
