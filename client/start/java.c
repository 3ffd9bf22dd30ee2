#include "client/start/java.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "loader/base/file.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

static bool is_program(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

/* Takes over `path`. */
static char *if_program(char *path)
{
    if (is_program(path))
        return path;
    free(path);
    return NULL;
}

static char *search_path(const char *name)
{
    cld_list folders = {0};
    const char *variable = getenv("PATH");
    cld_list_add_split(&folders, variable ? variable : "/bin:/usr/bin", ":");
    char *found = NULL;
    for (size_t i = 0; i < folders.count && !found; i++)
        found = if_program(cld_format("%s/%s", folders.items[i], name));
    cld_list_clear(&folders);
    return found;
}

cld_status java_find(char **out, const char *named, cld_error *err)
{
    const char *home = getenv("JAVA_HOME");
    if (named) {
        *out = strchr(named, '/') ? if_program(cld_copy_text(named)) : search_path(named);
        return *out ? CLD_OK
                    : cld_fail(err, CLD_NOT_FOUND,
                               "--java %s is no program; name a JDK's or JRE's bin/java", named);
    }
    if (home && *home) {
        *out = if_program(cld_path_join(home, "bin/java"));
        return *out ? CLD_OK
                    : cld_fail(err, CLD_NOT_FOUND,
                               "JAVA_HOME is %s, which has no bin/java; correct it, or use --java",
                               home);
    }
    *out = search_path("java");
    return *out ? CLD_OK
                : cld_fail(err, CLD_NOT_FOUND,
                           "there is no java on the PATH; install a JRE, set JAVA_HOME, or use "
                           "--java");
}

static bool has_file(const char *home, const char *name)
{
    char *path = cld_path_join(home, name);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

static uint64_t size_of_file(const char *home, const char *name)
{
    char *path = cld_path_join(home, name);
    struct stat file;
    uint64_t size = stat(path, &file) == 0 ? (uint64_t)file.st_size : 0;
    free(path);
    return size;
}

/* As much of a value in the release file as has only these characters. */
static void read_value(char *out, size_t room, const char *text, const char *key,
                       const char *characters)
{
    const char *found = strstr(text, key), *value = found ? found + strlen(key) : "";
    snprintf(out, room, "%.*s", (int)strspn(value, characters), value);
}

/* NULL if there is none. */
static cld_bytes *read_release(const char *home, const char *name)
{
    char *path = cld_path_join(home, name);
    cld_bytes *text = NULL;
    cld_file_read(&text, path, CLD_MIB, &(cld_error){0});
    free(path);
    return text;
}

/* Not every build of it has a release file. In a JDK, `home` may be the folder jre. */
static struct jdk identify_java_8(const char *home)
{
    struct jdk jdk = {.release = 8};
    cld_bytes *text = read_release(home, "release");
    if (!text && strcmp(cld_last_segment(home), "jre") == 0)
        text = read_release(home, "../release");
    if (text)
        read_value(jdk.version, sizeof jdk.version, text->data, "JAVA_VERSION=\"", "0123456789._");
    cld_bytes_release(&text);
    return jdk;
}

static struct jdk identify_in(const char *home)
{
    if (has_file(home, "lib/rt.jar") || has_file(home, "jre/lib/rt.jar"))
        return identify_java_8(home);
    struct jdk jdk = {0};
    cld_bytes *text = read_release(home, "release");
    if (text) {
        read_value(jdk.version, sizeof jdk.version, text->data, "JAVA_VERSION=\"", "0123456789.");
        read_value(jdk.processor, sizeof jdk.processor, text->data, "OS_ARCH=\"",
                   "0123456789_abcdefghijklmnopqrstuvwxyz");
        jdk.release = (unsigned)strtoul(jdk.version, NULL, 10);
        char *build =
            cld_format("%s%" PRIu64 " %" PRIu64, text->data, size_of_file(home, "lib/modules"),
                       size_of_file(home, "lib/server/libjvm.so"));
        jdk.build = cld_digest_of(build, strlen(build));
        free(build);
    }
    cld_bytes_release(&text);
    return jdk;
}

struct jdk java_identify(const char *java)
{
    char *real = realpath(java, NULL);
    if (!real)
        return (struct jdk){0};
    char *bin = cld_path_directory(real), *home = cld_path_directory(bin);
    struct jdk jdk = identify_in(home);
    free(home);
    free(bin);
    free(real);
    return jdk;
}

bool java_reads_utf8_names(void)
{
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < CLD_COUNT_OF(variables); i++) {
        const char *locale = getenv(variables[i]);
        if (locale && *locale)
            return strcasestr(locale, "UTF-8") || strcasestr(locale, "UTF8");
    }
    return false;
}
