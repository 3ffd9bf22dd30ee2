#include "loader/inventory/search.h"

#include "loader/base/memory.h"

enum {
    MAX_SIMILAR = 1000,
};

struct pass {
    cld_search *search;
    json_t *matches;
    json_t *gaps;
};

cld_search cld_search_begin(const cld_wanted *wanted)
{
    return (cld_search){{.wanted = wanted}, json_object(), json_object()};
}

void cld_search_clear(cld_search *search)
{
    cld_scanner_clear(&search->scanner);
    json_decref(search->similar);
    json_decref(search->without_coordinates);
}

static json_t *add_at_site(json_t *list, const cld_site *site)
{
    json_t *item = cld_must(json_pack(
        "{s:s, s:s, s:o, s:s}", "loader", site->loader->name, "source", site->source->name,
        "location", cld_site_location(site), "sha256", site->archive->digest.hex));
    json_array_append_new(list, item);
    return item;
}

static void note_similar(cld_search *search, const char *name)
{
    json_t *key = cld_json_from_text(name);
    if (json_object_size(search->similar) < MAX_SIMILAR)
        json_object_set_new(search->similar, json_string_value(key), json_true());
    json_decref(key);
}

static void match_classes(const struct pass *pass, const cld_site *site)
{
    const cld_list *entries = &site->archive->classes;
    /* With several, nothing says which of them a class belongs to. */
    const cld_coordinates *own =
        entries->count > 0 && site->archive->library_count == 1 ? cld_site_own_library(site) : NULL;
    for (size_t i = 0; i < entries->count; i++) {
        const char *entry = entries->items[i];
        cld_likeness likeness = cld_wanted_compare_entry(pass->search->scanner.wanted, entry);
        char *name = cld_class_in_entry(entry);
        if (likeness == CLD_SIMILAR)
            note_similar(pass->search, name);
        else
            json_object_update_new(
                add_at_site(pass->matches, site),
                json_pack("{s:o, s:o, s:b, s:o?}", "class", cld_json_from_text(name), "entry",
                          cld_json_from_text(entry), "relocated", likeness == CLD_RELOCATED,
                          "library", own ? cld_coordinates_to_json(own) : NULL));
        free(name);
    }
}

static void match_libraries(const struct pass *pass, const cld_site *site)
{
    const cld_archive *archive = site->archive;
    for (size_t i = 0; i < archive->library_count; i++) {
        const cld_coordinates *library = &archive->libraries[i];
        cld_likeness likeness = cld_wanted_compare_library(pass->search->scanner.wanted, library);
        if (likeness == CLD_SAME) {
            json_object_update_new(add_at_site(pass->matches, site),
                                   json_pack("{s:o, s:b}", "library",
                                             cld_coordinates_to_json(library), "embedded",
                                             library != cld_site_own_library(site)));
        } else if (likeness == CLD_SIMILAR) {
            char *name =
                cld_format("%s:%s:%s", library->group, library->artifact, library->version);
            note_similar(pass->search, name);
            free(name);
        }
    }
    if (archive->library_count == 0 && archive->has_classes && !site->source->jdk)
        json_object_set_new(pass->search->without_coordinates, archive->digest.hex,
                            cld_json_from_text(cld_site_name(site)));
}

static void search_site(void *context, const cld_site *site)
{
    const struct pass *pass = context;
    bool wants_class = pass->search->scanner.wanted->class_path != NULL;
    if (wants_class)
        match_classes(pass, site);
    else
        match_libraries(pass, site);
    for (size_t i = 0; i < site->archive->gap_count; i++) {
        const cld_gap *gap = &site->archive->gaps[i];
        if (gap->hides_classes || !wants_class)
            json_object_set_new(add_at_site(pass->gaps, site), "reason",
                                cld_json_from_text(gap->reason));
    }
}

void cld_search_snapshot(json_t *matches, json_t *gaps, cld_search *search, cld_store *store,
                         const cld_description *description)
{
    struct pass pass = {search, matches, gaps};
    search->scanner.listed = 0;
    for (size_t i = 0; i < description->loader_count; i++)
        cld_scanner_visit(&search->scanner, store, &description->loaders[i], search_site, &pass);
}
