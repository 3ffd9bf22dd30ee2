#include "client/cache/cache.h"

#include <ctype.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <pwd.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "loader/base/file.h"
#include "loader/base/memory.h"

#define FORMAT "v1"

enum {
    MAX_FILE_NAME_BYTES = 120,
};

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static char *usual_folder(void)
{
    const char *caches = variable("XDG_CACHE_HOME"), *home = variable("HOME");
    if (caches && caches[0] == '/')
        return cld_path_join(caches, "classd");
    const struct passwd *user = home ? NULL : getpwuid(geteuid());
    home = user ? user->pw_dir : home;
    return home && home[0] == '/' ? cld_path_join(home, ".cache/classd") : NULL;
}

/* The jars may be ones that need a token. A folder that exists keeps the mode that it was given. */
static void make_private(const char *folder)
{
    char *parent = cld_path_directory(folder);
    cld_error ignored;
    if (cld_directory_make_shared(parent, &ignored) == CLD_OK)
        mkdir(folder, 0700);
    free(parent);
}

static char *root_in(const char *folder)
{
    char *root = cld_path_join(folder, FORMAT);
    cld_error ignored;
    char *real = cld_directory_make_shared(root, &ignored) == CLD_OK ? realpath(root, NULL) : NULL;
    free(root);
    return real;
}

void cache_open(struct cache *out, const char *folder, uint64_t limit)
{
    folder = folder ? folder : variable("CLASSD_CACHE");
    char *chosen = folder ? cld_copy_text(folder) : usual_folder();
    if (chosen)
        make_private(chosen);
    *out = (struct cache){.folder = chosen ? chosen : cld_copy_text("~/.cache/classd"),
                          .root = chosen ? root_in(chosen) : NULL,
                          .limit = limit};
}

void cache_open_temporary(struct cache *out, const struct cache *real, bool make)
{
    const char *parent = variable("TMPDIR"), *name = real->root ? real->root : real->folder;
    char *folder = cld_format("%s/classd-%u-%08x", parent ? parent : "/tmp", geteuid(),
                              libdeflate_crc32(0, name, strlen(name)));
    if (make)
        mkdir(folder, 0700);
    /* Anybody can guess the name, and what is in the folder is run. */
    struct stat found;
    bool is_ours = lstat(folder, &found) == 0 && S_ISDIR(found.st_mode) &&
                   found.st_uid == geteuid() && !(found.st_mode & (S_IWGRP | S_IWOTH));
    *out = (struct cache){.folder = folder,
                          .root = is_ours ? root_in(folder) : NULL,
                          .limit = real->limit,
                          .other = real};
}

void cache_close(struct cache *cache)
{
    free(cache->folder);
    free(cache->root);
    *cache = (struct cache){0};
}

char *cache_use_item(const struct cache *cache, const char *item)
{
    char *folder = cld_path_join(cache->root, item);
    utimensat(AT_FDCWD, folder, NULL, 0);
    return folder;
}

char *cache_file_name(const char *untrusted)
{
    size_t length = strlen(untrusted);
    char *name = cld_copy_text(untrusted + length - CLD_MIN(length, (size_t)MAX_FILE_NAME_BYTES));
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && (at == name || !strchr("._-+", *at)))
            *at = '_';
    return name;
}
