#include "loader/model/snapshot.h"

#include <inttypes.h>
#include <string.h>

#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/names.h"
#include "loader/model/flat_order.h"
#include "loader/model/module_graph.h"
#include "loader/model/namesakes.h"

static cld_status open_source(cld_loader *loader, const cld_source_spec *spec, cld_error *err)
{
    const cld_snapshot *snapshot = loader->snapshot;
    cld_source source = {.spec = spec, .loader = loader};
    if (snapshot->lent_jars)
        source.jar = snapshot->lent_jars[snapshot->source_count];
    else
        CLD_TRY(cld_store_acquire_jar(&source.jar, snapshot->store, &spec->blob.digest, err));
    source.escaped_name = cld_escape_source_name(spec->name);
    loader->sources[loader->source_count++] = source;
    if (source.jar->size != spec->blob.size)
        return cld_fail(err, CLD_CORRUPT, "has %" PRIu64 " bytes where %" PRIu64 " are expected",
                        source.jar->size, spec->blob.size);
    return CLD_OK;
}

static void index_loader(cld_loader *loader)
{
    const cld_jar **jars = cld_alloc_zeroed(loader->source_count, sizeof(const cld_jar *));
    for (size_t i = 0; i < loader->source_count; i++)
        jars[i] = loader->sources[i].jar;
    cld_index_build(&loader->index, jars, loader->source_count);
    free(jars);
    cld_resolved_init(&loader->resolved);
}

static size_t end_of_role(const cld_loader_spec *spec, size_t position, cld_source_role role)
{
    while (position < spec->source_count && spec->sources[position].role == role)
        position++;
    return position;
}

/* A description does not say which header brought a jar, but the agent's manifest does. */
static void mark_boot_class_path(cld_loader *loader)
{
    cld_list entries = {0}, names = {0};
    for (size_t i = loader->class_path_end; i < loader->source_count; i++) {
        const char *header = loader->sources[i].jar->manifest.boot_class_path;
        if (header && !loader->sources[i].spec->via)
            cld_list_add_split(&entries, header, " ");
    }
    for (size_t i = 0; i < entries.count; i++)
        if (cld_percent_decode(entries.items[i]))
            cld_list_add(&names, cld_last_segment(entries.items[i]));
    cld_list_sort_unique(&names);
    for (size_t i = loader->class_path_end; i < loader->source_count; i++)
        loader->sources[i].is_boot =
            cld_sorted_list_contains(&names, loader->sources[i].spec->name);
    cld_list_clear(&names);
    cld_list_clear(&entries);
}

static cld_status add_loader(cld_snapshot *snapshot, const cld_loader_spec *spec, size_t *entries,
                             cld_error *err)
{
    cld_loader *loader = &snapshot->loaders[snapshot->loader_count];
    *loader = (cld_loader){
        .spec = spec,
        .snapshot = snapshot,
        .jdk_count = cld_loader_spec_jdk_count(spec),
        .parent = spec->parent ? cld_snapshot_loader(snapshot, spec->parent) : NULL,
        .sources = cld_alloc_zeroed(spec->source_count, sizeof *loader->sources),
    };
    snapshot->loader_count++;
    for (size_t i = 0; i < spec->source_count; i++) {
        if (open_source(loader, &spec->sources[i], err) != CLD_OK)
            return cld_fail_in(err, "loaders.%s: %s", spec->name, spec->sources[i].name);
        *CLD_PUSH(snapshot->by_digest, snapshot->source_count) = &loader->sources[i];
        *entries += loader->sources[i].jar->entry_count;
        if (*entries > CLD_MAX_SNAPSHOT_ENTRIES)
            return cld_fail(err, CLD_TOO_LARGE,
                            "loaders.%s: more entries than the limit of %d for a namespace",
                            spec->name, CLD_MAX_SNAPSHOT_ENTRIES);
    }
    loader->class_path_start = end_of_role(spec, loader->jdk_count, CLD_ON_MODULE_PATH);
    loader->class_path_end = end_of_role(spec, loader->class_path_start, CLD_ON_CLASS_PATH);
    loader->lineage_has_agents = loader->class_path_end < loader->source_count ||
                                 (loader->parent && loader->parent->lineage_has_agents);
    mark_boot_class_path(loader);
    index_loader(loader);
    if (cld_modules_read(loader, err) != CLD_OK)
        return cld_fail_in(err, "loaders.%s", spec->name);
    if (loader->module_path.lineage_count)
        loader->module_graph = cld_module_graph_resolve((cld_module_start){.loader = loader});
    cld_flat_order_find(&loader->flat, loader);
    if (spec->startup.list.size) {
        loader->pack = cld_alloc_zeroed(1, sizeof *loader->pack);
        pthread_mutex_init(&loader->pack->making, NULL);
    }
    return CLD_OK;
}

static int by_digest_and_name(const void *left, const void *right)
{
    const cld_source_spec *a = (*(const cld_source *const *)left)->spec;
    const cld_source_spec *b = (*(const cld_source *const *)right)->spec;
    int order = strcmp(a->blob.digest.hex, b->blob.digest.hex);
    return order ? order : strcmp(a->name, b->name);
}

static cld_status open_loaders(cld_snapshot *snapshot, cld_error *err)
{
    const cld_description *description = &snapshot->description;
    snapshot->loaders = cld_alloc_zeroed(description->loader_count, sizeof *snapshot->loaders);
    for (size_t i = 0, entries = 0; i < description->loader_count; i++)
        CLD_TRY(add_loader(snapshot, &description->loaders[i], &entries, err));
    if (snapshot->source_count)
        qsort(snapshot->by_digest, snapshot->source_count, sizeof(const cld_source *),
              by_digest_and_name);
    cld_label_namesakes(snapshot);
    return CLD_OK;
}

static cld_status open_snapshot(cld_snapshot **out, cld_description *description, cld_store *store,
                                const cld_jar *const *jars, cld_error *err)
{
    cld_snapshot *snapshot = cld_alloc_zeroed(1, sizeof *snapshot);
    atomic_init(&snapshot->references, 1);
    snapshot->store = store;
    snapshot->lent_jars = jars;
    snapshot->description = *description;
    *description = (cld_description){0};
    if (open_loaders(snapshot, err) != CLD_OK) {
        cld_snapshot_release(&snapshot);
        return cld_failed(err->status);
    }
    *out = snapshot;
    return CLD_OK;
}

cld_status cld_snapshot_open(cld_snapshot **out, cld_description *description, cld_store *store,
                             cld_error *err)
{
    return open_snapshot(out, description, store, NULL, err);
}

cld_status cld_snapshot_open_jars(cld_snapshot **out, cld_description *description,
                                  const cld_jar *const *jars, cld_error *err)
{
    return open_snapshot(out, description, NULL, jars, err);
}

void cld_snapshot_freeze(cld_snapshot *snapshot)
{
    snapshot->text = cld_description_render(&snapshot->description);
    snapshot->id = cld_digest_of(snapshot->text->data, snapshot->text->size);
}

cld_status cld_snapshot_load(cld_snapshot **out, cld_store *store, const cld_digest *id,
                             cld_error *err)
{
    cld_description description = {0};
    CLD_TRY(cld_description_load(&description, store, id, err));
    if (cld_snapshot_open(out, &description, store, err) == CLD_OK) {
        cld_snapshot_freeze(*out);
        return CLD_OK;
    }
    if (cld_fail_as(err, CLD_CORRUPT) == CLD_STARVED)
        return CLD_STARVED;
    return cld_fail_in(err, "snapshot %.12s is damaged in the store, and classd verify says how",
                       id->hex);
}

cld_snapshot *cld_snapshot_acquire(cld_snapshot *snapshot)
{
    atomic_fetch_add_explicit(&snapshot->references, 1, memory_order_relaxed);
    return snapshot;
}

static void clear_loader(cld_loader *loader, cld_store *store)
{
    for (size_t i = 0; i < loader->source_count; i++) {
        if (store)
            cld_store_release_jar(store, &loader->sources[i].spec->blob.digest);
        free(loader->sources[i].escaped_name);
        free(loader->sources[i].label);
    }
    free(loader->sources);
    cld_module_graph_free(loader->module_graph);
    cld_modules_clear(loader);
    cld_index_clear(&loader->index);
    cld_resolved_clear(&loader->resolved);
    cld_flat_order_clear(&loader->flat);
    if (loader->pack)
        cld_cache_drop(cld_store_folder(store)->cache, &loader->pack->slot, 1);
    free(loader->pack);
}

void cld_snapshot_release(cld_snapshot **reference)
{
    cld_snapshot *snapshot = *reference;
    *reference = NULL;
    if (!snapshot || atomic_fetch_sub(&snapshot->references, 1) > 1)
        return;
    for (size_t i = 0; i < snapshot->loader_count; i++)
        clear_loader(&snapshot->loaders[i], snapshot->store);
    free(snapshot->loaders);
    free(snapshot->by_digest);
    cld_description_clear(&snapshot->description);
    cld_bytes_release(&snapshot->text);
    free(snapshot);
}

const cld_loader *cld_snapshot_loader(const cld_snapshot *snapshot, const char *name)
{
    for (size_t i = 0; i < snapshot->loader_count; i++)
        if (strcmp(snapshot->loaders[i].spec->name, name) == 0)
            return &snapshot->loaders[i];
    return NULL;
}

cld_status cld_snapshot_require_loader(const cld_loader **out, const cld_snapshot *snapshot,
                                       const char *name, cld_error *err)
{
    *out = cld_snapshot_loader(snapshot, name);
    if (*out)
        return CLD_OK;
    cld_buffer names = {0};
    for (size_t i = 0; i < snapshot->loader_count; i++)
        cld_buffer_printf(&names, "%s%s", i ? ", " : "", snapshot->loaders[i].spec->name);
    cld_fail(err, CLD_NOT_FOUND, "no loader named %.80s; there are %.400s", name, names.data);
    cld_buffer_clear(&names);
    return CLD_NOT_FOUND;
}

const cld_source *cld_snapshot_source(const cld_snapshot *snapshot, const cld_digest *digest,
                                      const char *name)
{
    if (snapshot->source_count == 0)
        return NULL;
    const cld_source_spec spec = {.name = (char *)name, .blob.digest = *digest};
    const cld_source wanted = {.spec = &spec}, *key = &wanted;
    const cld_source *const *found = bsearch(&key, snapshot->by_digest, snapshot->source_count,
                                             sizeof(const cld_source *), by_digest_and_name);
    return found ? *found : NULL;
}
