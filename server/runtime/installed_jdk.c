#include "server/runtime/installed_jdk.h"

#include <string.h>
#include <unistd.h>

#include "loader/base/file.h"
#include "loader/base/memory.h"
#include "loader/import/jdk_layout.h"

/* NULL for a shim, such as a version manager's script, which has no JDK around it. */
static char *home_of(const char *java)
{
    char *real = access(java, X_OK) == 0 ? realpath(java, NULL) : NULL;
    if (!real)
        return NULL;
    char *bin = cld_path_directory(real), *home = cld_path_directory(bin);
    cld_jdk_layout layout;
    cld_error ignored;
    if (cld_jdk_layout_find(&layout, home, &ignored) != CLD_OK) {
        free(home);
        home = NULL;
    }
    cld_jdk_layout_clear(&layout);
    free(bin);
    free(real);
    return home;
}

char *installed_jdk_home(void)
{
    const char *variable = getenv("JAVA_HOME");
    if (variable && *variable)
        return cld_copy_text(variable);
    char *path = cld_copy_text(getenv("PATH")), *rest = path, *home = NULL;
    for (const char *directory; !home && (directory = strsep(&rest, ":"));) {
        char *java = cld_format("%s/java", directory);
        home = home_of(java);
        free(java);
    }
    free(path);
    return home;
}
