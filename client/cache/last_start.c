/* After its checksum, the file has three lines: the key, the id and the description. */
#include "client/cache/last_start.h"

#include <ctype.h>
#include <sys/stat.h>

#include "client/cache/checksum.h"
#include "loader/base/clock.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

char *last_start_key(const struct remote *address, const char *loader)
{
    const char *selector = address->selector;
    char *key = cld_format("%s/ns/%s%s%s/%s", address->server, address->ns, selector ? "@" : "",
                           selector ? selector : "", loader);
    for (char *at = strchr(key, ':') + strlen("://"); *at != '/'; at++)
        *at = (char)tolower((unsigned char)*at);
    return key;
}

static char *path_of(const struct cache *cache, const char *key)
{
    uint32_t hash = 0; /* Java's String.hashCode. */
    for (const char *at = key; *at; at++)
        hash = 31 * hash + (unsigned char)*at;
    char *name = cache_file_name(key),
         *path = cld_format("%s/starts/%x-%s", cache->root, hash, name);
    free(name);
    return path;
}

static struct version read_file(const char *path, const char *key)
{
    struct version version = {0};
    cld_bytes *text = read_checked_text(path);
    char *rest = text ? text->data : NULL;
    const char *found_key = strsep(&rest, "\n"), *id = strsep(&rest, "\n");
    if (found_key && id && rest && strcmp(found_key, key) == 0) {
        /* A signature covers only the id, so the description counts only if it has that digest. */
        cld_digest digest = cld_digest_of(rest, strlen(rest));
        if (strcmp(digest.hex, id) == 0)
            version = (struct version){digest, cld_bytes_copy(rest, strlen(rest))};
    }
    cld_bytes_release(&text);
    return version;
}

/* 0 if there is no such file. */
static uint64_t written_at(const char *path)
{
    struct stat file;
    if (!path || stat(path, &file) != 0)
        return 0;
    return (uint64_t)file.st_mtim.tv_sec * CLD_NANOSECONDS_PER_SECOND +
           (uint64_t)file.st_mtim.tv_nsec + 1;
}

struct version last_start_read(const struct cache *cache, const char *key)
{
    char *own = cache->root ? path_of(cache, key) : NULL;
    char *others = cache->other && cache->other->root ? path_of(cache->other, key) : NULL;
    const char *later = written_at(others) > written_at(own) ? others : own;
    struct version version = later ? read_file(later, key) : (struct version){0};
    free(others);
    free(own);
    return version;
}

cld_status last_start_write(const struct cache *cache, const char *key,
                            const struct version *version, cld_error *err)
{
    char *path = path_of(cache, key);
    char *text = cld_format("%s\n%s\n%s", key, version->id.hex, version->text->data);
    cld_status status = put_checked_text(path, text, err);
    free(text);
    free(path);
    return status;
}
