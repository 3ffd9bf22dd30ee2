#include "loader/pack/plan.h"

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/names.h"
#include "loader/format/startup_list.h"

struct planner {
    cld_pack_plan *plan;
    bool *packed[CLD_MAX_LOADER_DEPTH]; /* By level, and by the number of a source's first
                                           candidate. */
};

/* An older entry of the same name, which a later one in the jar hides. */
static bool is_superseded(const cld_pack_plan *plan, size_t first, const cld_candidate *candidate)
{
    for (size_t i = first; i < plan->entry_count; i++) {
        const cld_candidate *later = &plan->entries[i].candidate;
        if (later->version == candidate->version &&
            cld_entry_is_directory(later->entry) == cld_entry_is_directory(candidate->entry))
            return true;
    }
    return false;
}

/* Packs all that one source holds under a name, or none of it. */
static bool pack_group(struct planner *planner, const cld_loader *level, const cld_candidate *first)
{
    cld_pack_plan *plan = planner->plan;
    const cld_source *source = &level->sources[first->source];
    bool *packed = &planner->packed[level->spec->depth][first->number];
    if (*packed || source->jar->is_signed)
        return *packed;

    size_t count_before = plan->entry_count;
    uint64_t size = plan->content_size;
    cld_index_key key = cld_index_key_of(cld_candidate_name(first));
    for (cld_candidate candidate = *first; candidate.entry && candidate.source == first->source;
         candidate = cld_index_next(&level->index, &candidate, &key)) {
        if (!is_superseded(plan, count_before, &candidate)) {
            *CLD_PUSH(plan->entries, plan->entry_count) = (cld_packed){source, candidate};
            size += candidate.entry->size;
        }
    }
    *packed = size <= CLD_MAX_PACK_BYTES;
    plan->is_full |= !*packed;
    if (*packed)
        plan->content_size = size;
    else
        plan->entry_count = count_before;
    return *packed;
}

static bool pack_manifest(struct planner *planner, const cld_loader *level, size_t source)
{
    const cld_entry *manifest = level->sources[source].jar->manifest_entry;
    if (!manifest)
        return true;
    cld_index_key key = cld_index_key_of(manifest->name);
    cld_candidate candidate = cld_index_find(&level->index, &key);
    while (candidate.source != source)
        candidate = cld_index_next(&level->index, &candidate, &key);
    return pack_group(planner, level, &candidate);
}

/* Whether the level has the name at all. */
static bool pack_from_level(struct planner *planner, const cld_loader *level, const char *name)
{
    cld_index_key key = cld_index_key_of(name);
    bool is_class = cld_ends_with(name, ".class"), varies = false;
    cld_candidate cursor = cld_index_find(&level->index, &key);
    bool has_name = cursor.entry != NULL;
    while (cursor.entry) {
        cld_candidate first = cursor;
        bool has_base = cld_index_choose(&level->index, &cursor, &key, 0, &varies).entry != NULL;
        if (!cld_is_on_class_path(level, first.source))
            continue;
        if (!is_class || pack_manifest(planner, level, first.source))
            pack_group(planner, level, &first);
        if (is_class && has_base)
            break;
    }
    return has_name;
}

static bool pack_name(struct planner *planner, const char *name)
{
    bool found = false;
    for (size_t i = 0; i < planner->plan->level_count; i++)
        found |= pack_from_level(planner, planner->plan->levels[i], name);
    return found;
}

static void pack_names(cld_pack_plan *plan, const cld_loader *loader, const cld_list *names)
{
    struct planner planner = {.plan = plan};
    plan->level_count = loader->spec->depth + 1;
    for (const cld_loader *level = loader; level; level = level->parent) {
        plan->levels[level->spec->depth] = level;
        planner.packed[level->spec->depth] =
            cld_alloc_zeroed(level->index.number_limit, sizeof(bool));
    }
    /* It may name the main class. */
    if (loader->class_path_end > loader->class_path_start)
        pack_manifest(&planner, loader, loader->class_path_start);
    for (size_t i = 0; i < names->count; i++) {
        /* A list that a person wrote may have com.acme.Cart for com/acme/Cart.class. */
        char *as_class = cld_class_resource(names->items[i]);
        plan->names_found += pack_name(&planner, names->items[i]) || pack_name(&planner, as_class);
        free(as_class);
    }
    for (size_t i = 0; i < plan->level_count; i++)
        free(planner.packed[i]);
}

cld_status cld_pack_plan_make(cld_pack_plan *out, const cld_loader *loader, cld_error *err)
{
    cld_bytes *text = NULL;
    CLD_TRY(
        cld_store_read(&text, loader->snapshot->store, &loader->spec->startup.list.digest, err));
    cld_list names = {0};
    cld_status status = cld_startup_list_parse(&names, text->data, text->size, err);
    *out = (cld_pack_plan){0};
    if (status == CLD_OK)
        pack_names(out, loader, &names);
    cld_list_clear(&names);
    cld_bytes_release(&text);
    return status;
}
