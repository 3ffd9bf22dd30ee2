#include "loader/report/diff.h"

#include <string.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/inventory/scanner.h"
#include "loader/model/compare.h"

enum {
    BEFORE,
    AFTER,
    SIDES
};

/* Two loaders that are compared. In a comparison by name, one may be NULL. */
struct pair {
    const cld_loader *loaders[SIDES];
    bool with_ancestors;
    unsigned java;
    json_t *sources[SIDES]; /* By key_of: the sources in question, in order. */
    cld_scanner *scanner;
    json_t *gaps; /* In the jars that only one side has. */
    json_t *report;
};

static const char *label_of(const struct pair *pair)
{
    return pair->loaders[pair->loaders[AFTER] ? AFTER : BEFORE]->spec->name;
}

static void note(const struct pair *pair, const char *section, const char *kind, json_t *item)
{
    json_t *lists = json_object_get(pair->report, section);
    json_array_append_new(kind ? json_object_get(lists, kind) : lists, cld_must(item));
}

static const cld_loader *next_level(const struct pair *pair, const cld_loader *level)
{
    return pair->with_ancestors ? level->parent : NULL;
}

/* The name is not enough: libraries of different groups often have the same. */
static char *key_of(const cld_source_spec *spec)
{
    return cld_format("%s/%s", spec->blob.digest.hex, spec->name);
}

static bool side_has(const struct pair *pair, size_t side, const cld_source_spec *spec)
{
    char *key = key_of(spec);
    bool has = json_object_get(pair->sources[side], key) != NULL;
    free(key);
    return has;
}

static void list_sources(json_t *sources, const struct pair *pair, const cld_loader *level)
{
    if (!level)
        return;
    list_sources(sources, pair, next_level(pair, level));
    for (size_t i = 0; i < level->source_count; i++) {
        const cld_source_spec *spec = level->sources[i].spec;
        char *key = key_of(spec);
        if (!json_object_get(sources, key))
            json_object_set_new(sources, key,
                                json_pack("{s:s, s:s, s:s}", "loader", level->spec->name, "name",
                                          spec->name, "sha256", spec->blob.digest.hex));
        free(key);
    }
}

/* A source that only the second side has replaces the first of its name that has gone, if any. */
static void compare_sources(struct pair *pair)
{
    const char *key;
    json_t *source, *gone = json_object(), *namesakes;
    for (size_t side = 0; side < SIDES; side++)
        list_sources(pair->sources[side] = json_object(), pair, pair->loaders[side]);
    json_object_foreach (pair->sources[BEFORE], key, source) {
        const char *name = cld_json_text_at(source, "name");
        if (json_object_get(pair->sources[AFTER], key))
            continue;
        if (!json_object_get(gone, name))
            json_object_set_new(gone, name, json_array());
        json_array_append(json_object_get(gone, name), source);
    }
    json_object_foreach (pair->sources[AFTER], key, source) {
        if (json_object_get(pair->sources[BEFORE], key))
            continue;
        bool replaces =
            json_array_remove(json_object_get(gone, cld_json_text_at(source, "name")), 0) == 0;
        note(pair, "sources", replaces ? "changed" : "added", json_incref(source));
    }
    size_t i;
    json_object_foreach (gone, key, namesakes)
        json_array_foreach (namesakes, i, source)
            note(pair, "sources", "removed", json_incref(source));
    json_decref(gone);
}

/* One side's libraries: by "GROUP:ARTIFACT", an object with each version's first location. */
struct stock {
    const struct pair *pair;
    size_t side;
    json_t *libraries;
};

static void note_gaps(const struct stock *stock, const cld_site *site)
{
    if (side_has(stock->pair, !stock->side, site->source))
        return;
    for (size_t i = 0; i < site->archive->gap_count; i++)
        json_array_append_new(
            stock->pair->gaps,
            json_pack("{s:s, s:s, s:o, s:o}", "side", stock->side == BEFORE ? "from" : "to",
                      "loader", site->loader->name, "location", cld_site_location(site), "reason",
                      cld_json_from_text(site->archive->gaps[i].reason)));
}

static void take_stock(void *context, const cld_site *site)
{
    const struct stock *stock = context;
    for (size_t i = 0; i < site->archive->library_count; i++) {
        const cld_coordinates *library = &site->archive->libraries[i];
        char *name = cld_format("%s:%s", library->group, library->artifact);
        if (!json_object_get(stock->libraries, name))
            json_object_set_new(stock->libraries, name, json_object());
        json_t *versions = json_object_get(stock->libraries, name);
        if (!json_object_get(versions, library->version))
            json_object_set_new(versions, library->version, cld_site_location(site));
        free(name);
    }
    note_gaps(stock, site);
}

static json_t *list_libraries(const struct pair *pair, size_t side)
{
    struct stock stock = {pair, side, json_object()};
    for (const cld_loader *level = pair->loaders[side]; level; level = next_level(pair, level))
        cld_scanner_visit(pair->scanner, level->snapshot->store, level->spec, take_stock, &stock);
    return stock.libraries;
}

static bool has_same_keys(json_t *object, const json_t *other)
{
    const char *key;
    const json_t *value;
    json_object_foreach (object, key, value)
        if (!json_object_get(other, key))
            return false;
    return json_object_size(object) == json_object_size(other);
}

static json_t *versions_to_json(json_t *versions)
{
    json_t *list = json_array(), *location;
    const char *version;
    json_object_foreach (versions, version, location)
        json_array_append_new(list,
                              json_pack("{s:s, s:O}", "version", version, "location", location));
    return list;
}

static void note_library(const struct pair *pair, const char *name, json_t *from, json_t *to)
{
    note(pair, "libraries",
         !from ? "added"
         : !to ? "removed"
               : "changed",
         json_pack("{s:s, s:s, s:o, s:o}", "name", name, "loader", label_of(pair), "from",
                   versions_to_json(from), "to", versions_to_json(to)));
}

static void compare_libraries(const struct pair *pair)
{
    json_t *before = list_libraries(pair, BEFORE), *after = list_libraries(pair, AFTER), *versions;
    const char *name;
    json_object_foreach (after, name, versions)
        if (!has_same_keys(versions, json_object_get(before, name)))
            note_library(pair, name, json_object_get(before, name), versions);
    json_object_foreach (before, name, versions)
        if (!json_object_get(after, name))
            note_library(pair, name, versions, NULL);
    json_decref(before);
    json_decref(after);
}

static bool is_still_there(const struct pair *pair, size_t side, const cld_source *source)
{
    for (const cld_loader *level = pair->loaders[side]; level; level = level->parent)
        for (size_t i = 0; i < level->source_count; i++)
            if (strcmp(level->sources[i].spec->name, source->spec->name) == 0)
                return true;
    return false;
}

/* guava-31.jar taking over from guava-30.jar is an upgrade, and not a move. */
static bool has_moved(const struct pair *pair, const cld_source *from, const cld_source *to)
{
    if (strcmp(from->spec->name, to->spec->name) != 0)
        return is_still_there(pair, AFTER, from) || is_still_there(pair, BEFORE, to);
    if (!pair->with_ancestors && strcmp(from->loader->spec->name, to->loader->spec->name) != 0)
        return true;
    return !cld_digest_equal(&from->spec->blob.digest, &to->spec->blob.digest) &&
           (side_has(pair, AFTER, from->spec) || side_has(pair, BEFORE, to->spec));
}

static json_t *place_of(const cld_source *source)
{
    return json_pack("{s:s, s:s, s:s*}", "loader", source->loader->spec->name, "source",
                     source->spec->name, "source_label", source->label);
}

static void compare_name(const struct pair *pair, const char *name)
{
    cld_hit hits[SIDES] = {0};
    for (size_t side = 0; side < SIDES; side++)
        if (pair->loaders[side])
            cld_resolve(&hits[side], pair->loaders[side],
                        &(cld_query){.name = name, .java = pair->java, .peek = true}, NULL);
    const cld_source *from = hits[BEFORE].winner.source, *to = hits[AFTER].winner.source;
    const char *kind = NULL;
    if (from && to)
        kind = cld_copies_identical(&hits[BEFORE].winner, &hits[AFTER].winner) ? NULL : "changed";
    else if (from || to)
        kind = to ? "added" : "removed";
    if (kind)
        note(pair, cld_ends_with(name, ".class") ? "classes" : "resources", kind,
             json_pack("{s:s, s:s, s:s}", "name", name, "loader", label_of(pair), "source",
                       (to ? to : from)->spec->name));
    if (from && to && strcmp(name, CLD_MANIFEST_NAME) != 0 && has_moved(pair, from, to))
        note(pair, "moved", NULL,
             json_pack("{s:s, s:s, s:o, s:o, s:b}", "name", name, "loader", label_of(pair), "from",
                       place_of(from), "to", place_of(to), "identical", !kind));
}

static void compare_names(const struct pair *pair)
{
    cld_list names = {0};
    for (size_t side = 0; side < SIDES; side++) {
        for (const cld_loader *level = pair->loaders[side]; level;
             level = next_level(pair, level)) {
            for (cld_candidate candidate = {0}; cld_index_walk(&level->index, &candidate);) {
                /* Another JDK shows among the sources; its 30,000 classes would bury the rest. */
                if (candidate.source >= level->jdk_count &&
                    !cld_entry_is_directory(candidate.entry))
                    cld_list_add(&names, cld_candidate_name(&candidate));
            }
        }
    }
    cld_list_sort_unique(&names);
    for (size_t i = 0; i < names.count; i++)
        compare_name(pair, names.items[i]);
    cld_list_clear(&names);
}

static json_t *settings_of(const cld_loader *loader)
{
    json_t *settings = cld_loader_spec_to_json(loader->spec);
    json_object_del(settings, "sources");
    /* A pack's index follows from the jars. */
    json_object_del(json_object_get(settings, "startup"), "index");
    return settings;
}

/* What the JVM gets from the whole lineage, beside a class path. */
static json_t *start_of(const cld_loader *loader, const char *label)
{
    static const char *const lists[] = {"jvm_options", "agents", "module_path"};
    json_t *start =
        loader->parent ? start_of(loader->parent, label) : json_pack("{s:s}", "name", label);
    json_t *own = settings_of(loader);
    for (size_t i = 0; i < CLD_COUNT_OF(lists); i++) {
        json_t *inherited = json_object_get(start, lists[i]),
               *list = json_object_get(own, lists[i]);
        if (list && inherited)
            json_array_extend(inherited, list);
        else if (list)
            json_object_set(start, lists[i], list);
    }
    json_object_del(start, "module");
    if (loader->spec->module)
        json_object_set(start, "module", json_object_get(own, "module"));
    json_decref(own);
    return start;
}

static void compare_settings(const struct pair *pair)
{
    json_t *settings[SIDES] = {0};
    for (size_t side = 0; side < SIDES; side++)
        if (pair->loaders[side])
            settings[side] = pair->with_ancestors ? start_of(pair->loaders[side], label_of(pair))
                                                  : settings_of(pair->loaders[side]);
    if (!settings[BEFORE] || !settings[AFTER])
        note(pair, "loaders", settings[AFTER] ? "added" : "removed",
             json_pack("{s:s}", "name", label_of(pair)));
    else if (!json_equal(settings[BEFORE], settings[AFTER]))
        note(pair, "loaders", "changed",
             json_pack("{s:s, s:O, s:O}", "name", label_of(pair), "from", settings[BEFORE], "to",
                       settings[AFTER]));
    json_decref(settings[BEFORE]);
    json_decref(settings[AFTER]);
}

static void compare(struct pair pair, const cld_loader *before, const cld_loader *after)
{
    pair.loaders[BEFORE] = before;
    pair.loaders[AFTER] = after;
    compare_settings(&pair);
    compare_sources(&pair);
    compare_libraries(&pair);
    compare_names(&pair);
    json_decref(pair.sources[BEFORE]);
    json_decref(pair.sources[AFTER]);
}

/* Only the message tells overloads apart. What follows ", which" in it is a remark. */
static char *identity_of(const json_t *finding, bool exactly)
{
    const char *source = exactly ? cld_json_text_at(finding, "source") : NULL;
    const char *message = exactly ? cld_json_text_at(finding, "message") : "";
    const char *remark = strstr(message, ", which");
    return cld_format("%s %s %s %s %.*s", cld_json_text_at(finding, "severity"),
                      cld_json_text_at(finding, "kind"), cld_json_text_at(finding, "target"),
                      source ? source : "",
                      (int)(remark ? (size_t)(remark - message) : strlen(message)), message);
}

/* Takes out of `findings` one for each of `others` that is like it. */
static json_t *without_like(const json_t *findings, const json_t *others, bool exactly)
{
    json_t *counts = json_object(), *rest = json_array(), *finding;
    size_t i;
    json_array_foreach (others, i, finding) {
        char *identity = identity_of(finding, exactly);
        json_int_t count = json_integer_value(json_object_get(counts, identity));
        json_object_set_new(counts, identity, json_integer(count + 1));
        free(identity);
    }
    json_array_foreach (findings, i, finding) {
        char *identity = identity_of(finding, exactly);
        json_t *count = json_object_get(counts, identity);
        if (json_integer_value(count) > 0)
            json_integer_set(count, json_integer_value(count) - 1);
        else
            json_array_append(rest, finding);
        free(identity);
    }
    json_decref(counts);
    return rest;
}

/* What is left after pairing equal findings is paired without jars' names, which hold versions. */
static json_t *new_findings(json_t *const checks[SIDES])
{
    const json_t *before = json_object_get(checks[BEFORE], "findings");
    const json_t *after = json_object_get(checks[AFTER], "findings");
    json_t *gone = without_like(before, after, true), *come = without_like(after, before, true);
    json_t *fresh = without_like(come, gone, false);
    json_decref(gone);
    json_decref(come);
    return fresh;
}

static json_t *empty_section(void)
{
    return json_pack("{s:[], s:[], s:[]}", "added", "removed", "changed");
}

static bool is_empty(json_t *report)
{
    const char *key, *kind;
    json_t *section, *list;
    size_t items = 0;
    json_object_foreach (report, key, section) {
        items += json_array_size(section);
        json_object_foreach (section, kind, list)
            items += json_array_size(list);
    }
    return items == 0;
}

static json_t *make_report(cld_side before, cld_side after, json_t *const checks[SIDES])
{
    cld_scanner scanner = {0};
    struct pair pair = {
        .scanner = &scanner,
        .gaps = json_array(),
        .with_ancestors = after.loader != NULL,
        .java = (unsigned)json_integer_value(json_object_get(checks[AFTER], "java")),
        .report = json_pack("{s:s, s:s, s:o, s:o, s:o, s:o, s:o, s:[], s:o}", "from",
                            before.snapshot->id.hex, "to", after.snapshot->id.hex, "loaders",
                            empty_section(), "sources", empty_section(), "libraries",
                            empty_section(), "classes", empty_section(), "resources",
                            empty_section(), "moved", "new_findings", new_findings(checks)),
    };
    if (after.loader)
        compare(pair, before.loader, after.loader);
    for (size_t i = 0; !after.loader && i < after.snapshot->loader_count; i++) {
        const cld_loader *loader = &after.snapshot->loaders[i];
        compare(pair, cld_snapshot_loader(before.snapshot, loader->spec->name), loader);
    }
    for (size_t i = 0; !after.loader && i < before.snapshot->loader_count; i++) {
        const cld_loader *loader = &before.snapshot->loaders[i];
        if (!cld_snapshot_loader(after.snapshot, loader->spec->name))
            compare(pair, loader, NULL);
    }
    json_object_set_new(pair.report, "same", json_boolean(is_empty(pair.report)));
    json_object_set_new(pair.report, "unsearched", pair.gaps);
    cld_scanner_clear(&scanner);
    return pair.report;
}

cld_status cld_diff(json_t **report, cld_side before, cld_side after,
                    const cld_check_options *options, cld_error *err)
{
    const cld_side sides[SIDES] = {before, after};
    json_t *checks[SIDES] = {0};
    cld_status status = CLD_OK;
    for (size_t side = 0; status == CLD_OK && side < SIDES; side++) {
        cld_check_options own = *options;
        own.loader = sides[side].loader;
        status = cld_check(&checks[side], sides[side].snapshot, &own, err);
    }
    if (status == CLD_OK)
        *report = make_report(before, after, checks);
    json_decref(checks[BEFORE]);
    json_decref(checks[AFTER]);
    return status;
}
