#include "client/cache/bases.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "loader/base/clock.h"
#include "loader/base/file.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/patch/patch.h"

#define SEPARATORS "-_.+"

enum {
    /* At 100 Mbit/s a smaller jar arrives within the round trip that a refusal would cost. */
    LEAST_PATCHED_BYTES = 256 * 1024,
    SHORTEST_COMMIT_HASH = 7,
};

struct candidate {
    cld_digest digest;
    char *path;
    uint64_t used;
};

struct bases {
    const struct cache *cache;
    const cld_list *wanted;
    const struct version *earlier;
    bool is_listed; /* Most starts need no base, so the cache is listed at the first need. */
    struct candidate *all;
    size_t count;
};

static bool begins_version(const char *word)
{
    size_t hex_digits = strspn(word, "0123456789abcdef");
    bool is_hash = hex_digits >= SHORTEST_COMMIT_HASH && hex_digits == strcspn(word, SEPARATORS);
    return is_hash || isdigit((unsigned char)word[*word == 'v']) ||
           cld_starts_with(word, "SNAPSHOT");
}

size_t length_before_version(const char *name)
{
    size_t length = strcspn(name, SEPARATORS);
    while (name[length] && strcmp(name + length, ".jar") != 0 && !begins_version(name + length + 1))
        length += 1 + strcspn(name + length + 1, SEPARATORS);
    return length;
}

static void list_item(struct bases *bases, const char *folder, const cld_digest *digest)
{
    struct stat found;
    cld_list names = {0};
    cld_error ignored;
    if (stat(folder, &found) != 0)
        return;
    uint64_t used = (uint64_t)found.st_mtim.tv_sec * CLD_NANOSECONDS_PER_SECOND +
                    (uint64_t)found.st_mtim.tv_nsec;
    cld_directory_list(&names, folder, &ignored);
    for (size_t i = 0; i < names.count; i++)
        if (names.items[i][0] != '.')
            *CLD_PUSH(bases->all, bases->count) =
                (struct candidate){*digest, cld_path_join(folder, names.items[i]), used};
    cld_list_clear(&names);
}

/* A jar of the same snapshot is a sibling of the missing one, however alike their names are. */
static void list_cache(struct bases *bases, const struct cache *cache)
{
    if (!cache || !cache->root)
        return;
    char *jars = cld_path_join(cache->root, "jars");
    cld_list names = {0};
    cld_error ignored;
    cld_directory_list(&names, jars, &ignored);
    for (size_t i = 0; i < names.count; i++) {
        char *item = cld_path_join("jars", names.items[i]);
        char *folder = cld_path_join(cache->root, item);
        cld_digest digest;
        if (cld_digest_parse(&digest, names.items[i]) &&
            !cld_sorted_list_contains(bases->wanted, item))
            list_item(bases, folder, &digest);
        free(folder);
        free(item);
    }
    cld_list_clear(&names);
    free(jars);
}

/* The characters of both names that come before their common ending. */
static size_t difference(const char *a, const char *b)
{
    size_t a_length = strlen(a), b_length = strlen(b);
    while (a_length > 0 && b_length > 0 && a[a_length - 1] == b[b_length - 1])
        a_length--, b_length--;
    return a_length + b_length;
}

/*
 * A jar of the URL's last snapshot is nearer than any other, which may be another application's.
 * Among those, shop-1.5.jar is nearer to shop-1.4.jar than to shop-1.4-tests.jar.
 */
static size_t distance(const struct bases *bases, const struct candidate *jar, const char *name)
{
    const cld_bytes *earlier = bases->earlier->text;
    if (!earlier || !strstr(earlier->data, jar->digest.hex))
        return SIZE_MAX;
    return difference(cld_last_segment(jar->path), name);
}

/* The nearest of those whose names differ only from the version on; or the one used last. */
static const struct candidate *choose(const struct bases *bases, const char *name)
{
    const struct candidate *best = NULL;
    size_t stem = length_before_version(name), least = SIZE_MAX;
    for (size_t i = 0; i < bases->count; i++) {
        const struct candidate *jar = &bases->all[i];
        const char *other = cld_last_segment(jar->path);
        if (strncmp(other, name, stem) != 0 || length_before_version(other) != stem)
            continue;
        size_t far = distance(bases, jar, name);
        if (!best || far < least || (far == least && jar->used > best->used)) {
            best = jar;
            least = far;
        }
    }
    return best;
}

static struct base open_base(const struct candidate *jar)
{
    struct base base = {.digest = jar->digest};
    cld_error ignored;
    int fd = open(jar->path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        cld_mapping_open(&base.content, fd, CLD_MAX_PATCHED_BYTES, &ignored);
        close(fd);
    }
    return base.content.data ? base : (struct base){0};
}

struct base bases_find(struct bases *bases, const cld_source_spec *source)
{
    if (source->blob.size < LEAST_PATCHED_BYTES || source->blob.size > CLD_MAX_PATCHED_BYTES)
        return (struct base){0};
    if (!bases->is_listed) {
        list_cache(bases, bases->cache);
        list_cache(bases, bases->cache->other);
        bases->is_listed = true;
    }
    char *name = cache_file_name(source->name);
    const struct candidate *best = choose(bases, name);
    free(name);
    return best ? open_base(best) : (struct base){0};
}

struct bases *bases_new(const struct cache *cache, const cld_list *wanted,
                        const struct version *earlier)
{
    struct bases *bases = cld_alloc(sizeof *bases);
    *bases = (struct bases){.cache = cache, .wanted = wanted, .earlier = earlier};
    return bases;
}

void bases_free(struct bases *bases)
{
    for (size_t i = 0; i < bases->count; i++)
        free(bases->all[i].path);
    free(bases->all);
    free(bases);
}
