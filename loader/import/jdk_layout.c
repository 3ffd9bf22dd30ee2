#include "loader/import/jdk_layout.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "loader/base/file.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

/* The path if it exists; else NULL. */
static char *existing(const char *directory, const char *name)
{
    char *path = cld_path_join(directory, name);
    if (access(path, F_OK) == 0)
        return path;
    free(path);
    return NULL;
}

static void find_java_8(cld_jdk_layout *layout, const char *lib)
{
    /* The last is one that Zulu adds. */
    static const char *const boot_jars[] = {"resources.jar", "rt.jar",  "sunrsasign.jar",
                                            "jsse.jar",      "jce.jar", "charsets.jar",
                                            "jfr.jar",       "cat.jar"};
    for (size_t i = 0; i < CLD_COUNT_OF(boot_jars); i++) {
        char *path = existing(lib, boot_jars[i]);
        if (path)
            cld_list_adopt(&layout->bootstrap, path);
    }
    char *ext = cld_path_join(lib, "ext");
    cld_list names = {0};
    cld_error ignored; /* A trimmed JRE has no such folder. */
    cld_directory_list(&names, ext, &ignored);
    for (size_t i = 0; i < names.count; i++) {
        bool is_archive =
            cld_ends_with(names.items[i], ".jar") || cld_ends_with(names.items[i], ".zip");
        char *path = is_archive ? existing(ext, names.items[i]) : NULL;
        if (path)
            cld_list_adopt(&layout->ext, path);
    }
    cld_list_clear(&names);
    free(ext);
}

cld_status cld_jdk_layout_find(cld_jdk_layout *out, const char *home, cld_error *err)
{
    *out = (cld_jdk_layout){.image = existing(home, "lib/modules")};
    if (out->image)
        return CLD_OK;
    char *runtime = existing(home, "jre/lib/rt.jar");
    runtime = runtime ? runtime : existing(home, "lib/rt.jar");
    if (!runtime)
        return cld_fail(err, CLD_NOT_FOUND,
                        "%s has neither lib/modules nor jre/lib/rt.jar; name a JDK's home folder, "
                        "the one that holds bin/java",
                        home);
    char *lib = cld_path_directory(runtime);
    find_java_8(out, lib);
    free(lib);
    free(runtime);
    return CLD_OK;
}

void cld_jdk_layout_clear(cld_jdk_layout *layout)
{
    free(layout->image);
    cld_list_clear(&layout->bootstrap);
    cld_list_clear(&layout->ext);
    *layout = (cld_jdk_layout){0};
}

const char *cld_loader_of_module(const char *module, bool is_empty)
{
    /* The first match wins. */
    static const struct {
        const char *pattern, *loader;
    } owners[] = {
        {"java.@(base|datatransfer|desktop|instrument|logging|management|management.rmi)",
         "bootstrap"},
        {"java.@(naming|prefs|rmi|security.sasl|xml)", "bootstrap"},
        {"jdk.@(incubator.@(foreign|vector|concurrent)|internal.vm.ci|jfr|naming.rmi|net)",
         "bootstrap"},
        {"jdk.@(management|management.agent|management.jfr|nio.mapmode|sctp|unsupported)",
         "bootstrap"},
        {"java.*", "ext"},
        {"jdk.@(accessibility|charsets|crypto.cryptoki|crypto.mscapi|dynalink|httpserver)", "ext"},
        {"jdk.@(jsobject|localedata|naming.dns|security.auth|security.jgss|xml.dom|zipfs)", "ext"},
        {"jdk.@(aot|graal.compiler*|internal.vm.compiler*|scripting.nashorn)", "ext"},
    };
    if (strcmp(module, "jdk.crypto.ec") == 0)
        return is_empty ? "app" : "ext"; /* Java 22 moved its classes into java.base. */
    for (size_t i = 0; i < CLD_COUNT_OF(owners); i++)
        if (fnmatch(owners[i].pattern, module, FNM_EXTMATCH) == 0)
            return owners[i].loader;
    return "app";
}
