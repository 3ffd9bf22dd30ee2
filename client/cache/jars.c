/* A jar's folder has the jar, under any name that it has been asked for by, and its CRC in .crc. */
#include "client/cache/jars.h"

#include <stdio.h>

#include "client/cache/eviction.h"
#include "client/cache/jar_download.h"
#include "client/cache/patch_download.h"
#include "loader/base/file.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/parallel.h"
#include "loader/base/text.h"

enum {
    CONNECTIONS = 6,
    MAX_CRC_BYTES = 8,
};

struct work {
    struct jars *jars;
    const struct cache *cache;
    struct hosts *hosts;
    struct meter meter;
    struct cached_jar **by_size; /* The largest first, so that no long download begins last. */
    struct base *bases;          /* In the same order. */
};

static char *item_of(const cld_source_spec *source)
{
    return cld_format("jars/%s", source->blob.digest.hex);
}

void jars_add_items(cld_list *out, const cld_description *description)
{
    for (size_t i = 0; i < description->loader_count; i++)
        for (size_t j = 0; j < description->loaders[i].source_count; j++)
            cld_list_adopt(out, item_of(&description->loaders[i].sources[j]));
    cld_list_sort_unique(out);
}

static char *folder_of(const struct cache *cache, const cld_source_spec *source)
{
    char *item = item_of(source), *folder = cache_use_item(cache, item);
    free(item);
    return folder;
}

static bool read_crc(uint32_t *out, const char *folder)
{
    char *path = cld_path_join(folder, ".crc");
    cld_bytes *text = NULL;
    cld_error ignored;
    bool is_read = cld_file_read(&text, path, MAX_CRC_BYTES, &ignored) == CLD_OK && text->size > 0;
    *out = is_read ? (uint32_t)strtoul(text->data, NULL, 16) : 0;
    cld_bytes_release(&text);
    free(path);
    return is_read;
}

/* Sets the jar's path, if the cache has it whole. Returns whether it has a damaged one instead. */
static bool look_in(const struct cache *cache, struct cached_jar *jar)
{
    char *folder = folder_of(cache, jar->source);
    cld_list names = {0};
    cld_error ignored;
    cld_directory_list(&names, folder, &ignored);
    bool has_crc = read_crc(&jar->checksum.crc, folder), has_jar = false;
    for (size_t i = 0; i < names.count && !jar->path; i++) {
        if (names.items[i][0] == '.')
            continue;
        char *path = cld_path_join(folder, names.items[i]);
        has_jar = true;
        if (has_crc && file_has_checksum(path, jar->checksum))
            jar->path = cld_copy_text(path);
        free(path);
    }
    cld_list_clear(&names);
    free(folder);
    return has_jar && !jar->path;
}

static cld_status look(void *context, size_t index, cld_error *err)
{
    (void)err;
    struct work *work = context;
    struct cached_jar *jar = &work->jars->all[index];
    const struct cache *other = work->cache->other;
    bool is_damaged = look_in(work->cache, jar);
    if (!jar->path && other && other->root)
        look_in(other, jar);
    if (is_damaged && !jar->path)
        work->meter.reporter->warn("the cached %s is damaged; fetching it again",
                                   jar->source->name);
    return CLD_OK;
}

static cld_status keep(struct part *part, const char *folder, uint32_t crc, cld_error *err)
{
    char *path = cld_path_join(folder, ".crc"), text[MAX_CRC_BYTES + 1];
    cld_status status = put_file(path, text, (size_t)snprintf(text, sizeof text, "%x", crc), err);
    free(path);
    return status == CLD_OK ? part_commit(part, err) : status;
}

/* The caller discards the part in any case. */
static cld_status fill(struct part *part, struct work *work, struct cached_jar *jar,
                       const struct base *base, cld_error *err)
{
    uint32_t *crc = &jar->checksum.crc;
    if (base->content.data) {
        CLD_TRY(part_open(part, jar->path, err));
        if (patch_download(crc, part, jar->source, base, work->hosts, &work->meter))
            return CLD_OK;
        part_discard(part);
    }
    CLD_TRY(part_open(part, jar->path, err));
    CLD_TRY(jar_download(crc, part, jar->source, work->hosts, &work->meter, err));
    work->meter.reporter->note("fetched %s (%llu bytes)", jar->source->name,
                               (unsigned long long)jar->checksum.size);
    return CLD_OK;
}

static cld_status fetch(struct work *work, struct cached_jar *jar, const struct base *base,
                        cld_error *err)
{
    char *folder = folder_of(work->cache, jar->source), *name = cache_file_name(jar->source->name);
    jar->path = cld_path_join(folder, name);
    sweep_parts(folder);
    struct part part = {0};
    cld_status status = fill(&part, work, jar, base, err);
    if (status == CLD_OK)
        status = keep(&part, folder, jar->checksum.crc, err);
    part_discard(&part);
    free(name);
    free(folder);
    return status;
}

static cld_status open_jar(struct jars *jars, struct cached_jar *jar, cld_error *err)
{
    cld_status status = cld_jar_open(&jar->jar, jar->path, jars->inflated, err);
    if (status == CLD_OK)
        return CLD_OK;
    cld_fail_in(err, "%s", jar->source->name);
    return status == CLD_NOT_FOUND ? fail_in_cache(err) : status;
}

/* The first failure cuts the other downloads short, and is the one to report. */
static cld_status obtain(void *context, size_t index, cld_error *err)
{
    struct work *work = context;
    struct cached_jar *jar = work->by_size[index];
    cld_status status = jar->path ? CLD_OK : fetch(work, jar, &work->bases[index], err);
    cld_mapping_close(&work->bases[index].content); /* If it was evicted, this frees its room. */
    if (status == CLD_OK)
        status = open_jar(work->jars, jar, err);
    return status == CLD_OK || hosts_set_cancelled(work->hosts, true) ? CLD_OK : status;
}

static int by_digest(const void *left, const void *right)
{
    const struct cached_jar *a = left, *b = right;
    return strcmp(a->source->blob.digest.hex, b->source->blob.digest.hex);
}

static int largest_first(const void *left, const void *right)
{
    uint64_t a = (*(struct cached_jar *const *)left)->checksum.size;
    uint64_t b = (*(struct cached_jar *const *)right)->checksum.size;
    return (a < b) - (a > b);
}

static void list_jars(struct jars *jars, const cld_description *description)
{
    json_t *seen = json_object();
    for (size_t i = 0; i < description->loader_count; i++) {
        for (size_t j = 0; j < description->loaders[i].source_count; j++) {
            const cld_source_spec *source = &description->loaders[i].sources[j];
            if (json_object_get(seen, source->blob.digest.hex))
                continue;
            json_object_set_new(seen, source->blob.digest.hex, json_true());
            *CLD_PUSH(jars->all, jars->count) =
                (struct cached_jar){.source = source, .checksum.size = source->blob.size};
        }
    }
    json_decref(seen);
    if (jars->count > 0)
        qsort(jars->all, jars->count, sizeof *jars->all, by_digest);
}

/* Before room is made, since a base that is open can still be read once it has been evicted. */
static void open_bases(struct work *work, const cld_description *description,
                       const struct version *earlier)
{
    cld_list wanted = {0};
    jars_add_items(&wanted, description);
    struct bases *bases = bases_new(work->cache, &wanted, earlier);
    work->bases = cld_alloc_zeroed(work->jars->count, sizeof *work->bases);
    for (size_t i = 0; i < work->jars->count; i++)
        if (!work->by_size[i]->path)
            work->bases[i] = bases_find(bases, work->by_size[i]->source);
    bases_free(bases);
    cld_list_clear(&wanted);
}

static void close_bases(struct work *work)
{
    for (size_t i = 0; i < work->jars->count; i++)
        cld_mapping_close(&work->bases[i].content);
    free(work->bases);
}

cld_status jars_obtain(struct jars *jars, const cld_description *description,
                       const struct version *earlier, const struct cache *cache,
                       struct hosts *hosts, const struct reporter *reporter, cld_error *err)
{
    jars->inflated = cld_cache_new(CLD_MIB);
    list_jars(jars, description);
    struct work work = {jars, cache, hosts, .meter.reporter = reporter};
    CLD_TRY(cld_parallel(jars->count, cld_cores(), look, &work, err));

    work.by_size = cld_alloc_zeroed(jars->count, sizeof(struct cached_jar *));
    for (size_t i = 0; i < jars->count; i++) {
        work.by_size[i] = &jars->all[i];
        work.meter.total += jars->all[i].path ? 0 : jars->all[i].checksum.size;
    }
    qsort(work.by_size, jars->count, sizeof(struct cached_jar *), largest_first);
    open_bases(&work, description, earlier);
    if (work.meter.total > 0)
        cache_make_room(cache, work.meter.total);
    cld_status status = cld_parallel(jars->count, CONNECTIONS, obtain, &work, err);
    hosts_set_cancelled(hosts, false);
    reporter->progress(0, 0);
    close_bases(&work);
    free(work.by_size);
    return status;
}

const struct cached_jar *jars_find(const struct jars *jars, const cld_source_spec *source)
{
    return cld_must(bsearch(&(struct cached_jar){.source = source}, jars->all, jars->count,
                            sizeof *jars->all, by_digest));
}

void jars_clear(struct jars *jars)
{
    for (size_t i = 0; i < jars->count; i++) {
        cld_jar_close(jars->all[i].jar);
        free(jars->all[i].path);
    }
    free(jars->all);
    cld_cache_free(jars->inflated);
    *jars = (struct jars){0};
}
