#include "client/start/places.h"

#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/class_path_entry.h"

#define PAD "_/"
#define PADS PAD PAD PAD PAD PAD PAD PAD PAD

enum {
    MAX_PLACE_BYTES = 1024,
};

/* That a jar belongs where an entry of another's manifest points. */
struct claim {
    size_t lister;
    char *entry; /* NULL while nobody has claimed the jar. */
};

struct naming {
    struct places *places;
    json_t *by_name; /* Lists of the indexes of the jars that a manifest can name. */
    struct claim *claims;
};

static bool climb(cld_buffer *path, size_t *pads)
{
    if (path->size == 0)
        return false;
    const char *slash = memrchr(path->data, '/', path->size - 1);
    path->size = slash ? (size_t)(slash - path->data) + 1 : 0;
    path->data[path->size] = '\0';
    *pads = CLD_MIN(*pads, path->size / strlen(PAD));
    return true;
}

static bool descend(cld_buffer *path, bool *is_canonical, const char *segment)
{
    char *name = cld_copy_text(segment);
    bool is_name = cld_percent_decode(name) && !strchr(name, '/') && strcmp(name, ".") != 0 &&
                   strcmp(name, "..") != 0;
    if (is_name) {
        char *spelling = cld_class_path_url(name);
        *is_canonical &= strcmp(spelling, segment) == 0;
        cld_buffer_append_text(path, name);
        free(spelling);
    }
    free(name);
    return is_name;
}

char *places_locate(bool *is_canonical, struct places *places, size_t jar, const char *entry)
{
    if (entry[0] == '/' || strpbrk(entry, ":?#") || strstr(entry, "//"))
        return NULL;
    const char *from = places->layout->jars[jar].place;
    cld_buffer path = {0};
    cld_buffer_append(&path, from, (size_t)(cld_last_segment(from) - from));
    char *segments = cld_copy_text(entry), *rest = segments;
    size_t pads = places->spare_pads;
    bool is_inside = true;
    *is_canonical = true;
    for (const char *segment; is_inside && (segment = strsep(&rest, "/"));) {
        if (strcmp(segment, "..") == 0) {
            is_inside = climb(&path, &pads);
        } else if (*segment && strcmp(segment, ".") != 0) {
            is_inside = descend(&path, is_canonical, segment);
            cld_buffer_append_text(&path, rest ? "/" : "");
        }
    }
    free(segments);
    if (is_inside) {
        places->spare_pads = pads;
        return cld_buffer_take_text(&path);
    }
    cld_buffer_clear(&path);
    return NULL;
}

size_t places_jar_at(const struct places *places, const char *place)
{
    const json_t *index = json_object_get(places->taken, place);
    return json_is_integer(index) ? (size_t)json_integer_value(index) : NO_JAR;
}

static size_t index_at(const json_t *indexes, size_t position)
{
    return (size_t)json_integer_value(json_array_get(indexes, position));
}

static bool would_close_a_cycle(const struct naming *naming, size_t jar, size_t lister)
{
    while (lister != jar && naming->claims[lister].entry)
        lister = naming->claims[lister].lister;
    return lister == jar;
}

/* With `by_via`, only a jar that this one brought at the import; otherwise any of that name. */
static void claim(struct naming *naming, size_t lister, const char *entry, bool is_boot,
                  bool by_via)
{
    struct placed_jar *jars = naming->places->layout->jars;
    char *name = cld_copy_text(cld_last_segment(entry));
    const json_t *named = cld_percent_decode(name) ? json_object_get(naming->by_name, name) : NULL;
    free(name);
    /* A name that several jars have says too little by itself. */
    for (size_t i = 0; i < json_array_size(named) && (by_via || i == 0); i++) {
        size_t jar = index_at(named, i);
        const char *via = jars[jar].source->via;
        if (naming->claims[jar].entry || would_close_a_cycle(naming, jar, lister) ||
            (by_via && (!via || strcmp(via, jars[lister].source->name) != 0)))
            continue;
        naming->claims[jar] = (struct claim){lister, cld_copy_text(entry)};
        jars[jar].is_on_boot = is_boot && by_via && jars[jar].source->role == CLD_AGENT;
        return;
    }
}

static void claim_all(struct naming *naming, size_t lister, bool is_boot, bool by_via)
{
    const struct placed_jar *placed = &naming->places->layout->jars[lister];
    const cld_manifest *manifest = &placed->jar->manifest;
    if (placed->source->role == CLD_ON_MODULE_PATH ||
        (is_boot && placed->source->role != CLD_AGENT))
        return;
    cld_list entries = {0};
    cld_error ignored;
    cld_class_path_split(&entries, is_boot ? manifest->boot_class_path : manifest->class_path,
                         &ignored);
    for (size_t i = 0; i < entries.count; i++)
        claim(naming, lister, entries.items[i], is_boot, by_via);
    cld_list_clear(&entries);
}

static void index_names(struct naming *naming)
{
    const struct layout *layout = naming->places->layout;
    for (size_t i = 0; i < layout->count; i++) {
        const cld_source_spec *source = layout->jars[i].source;
        if (source->role == CLD_ON_MODULE_PATH)
            continue;
        if (!json_object_get(naming->by_name, source->name))
            json_object_set_new(naming->by_name, source->name, json_array());
        json_array_append_new(json_object_get(naming->by_name, source->name),
                              json_integer((json_int_t)i));
    }
}

/* Its own name, but for what would mean something else to java. */
static char *file_name_of(const cld_source_spec *source)
{
    bool lacks_suffix = source->role == CLD_ON_MODULE_PATH && !cld_ends_with(source->name, ".jar");
    char *name = cld_format("%s%s", source->name, lacks_suffix ? ".jar" : "");
    const char *special = strcmp(name, "*") == 0 ? "*" : source->role == CLD_AGENT ? ":=" : ":";
    for (char *at = name; (at = strpbrk(at, special));)
        *at = '_';
    return name;
}

static bool is_free(const struct places *places, const char *place)
{
    size_t length = strlen(place);
    if (length > MAX_PLACE_BYTES || !cld_is_utf8(place, length) ||
        json_object_get(places->taken, place))
        return false;
    for (const char *start = place, *slash; (slash = strchr(start, '/')); start = slash + 1)
        if (slash - start > CLD_MAX_SOURCE_NAME_BYTES ||
            strcspn(start, ":=/") < (size_t)(slash - start) ||
            json_is_integer(json_object_getn(places->taken, place, (size_t)(slash - place))))
            return false;
    return true;
}

/* Takes over `place`. */
static bool take(struct places *places, size_t jar, char *place)
{
    if (!place || !is_free(places, place)) {
        free(place);
        return false;
    }
    for (const char *slash = place; (slash = strchr(slash + 1, '/'));)
        json_object_setn_new(places->taken, place, (size_t)(slash - place), json_null());
    json_object_set_new(places->taken, place, json_integer((json_int_t)jar));
    places->layout->jars[jar].place = place;
    return true;
}

static void take_numbered(struct places *places, size_t jar, const char *folder, const char *below)
{
    char *name = file_name_of(places->layout->jars[jar].source);
    for (size_t number = jar + 1;
         !take(places, jar, cld_format(PADS "%s-%zu/%s%s", folder, number, below, name));)
        number++;
    free(name);
}

static size_t twin_on_class_path(const struct naming *naming, size_t jar)
{
    const struct placed_jar *jars = naming->places->layout->jars;
    if (jars[jar].source->role != CLD_AGENT || jars[jar].is_on_boot)
        return NO_JAR;
    const json_t *named = json_object_get(naming->by_name, jars[jar].source->name);
    for (size_t i = 0; i < json_array_size(named) && index_at(named, i) < jar; i++) {
        const struct placed_jar *other = &jars[index_at(named, i)];
        if (other->jar == jars[jar].jar && other->place && !strchr(other->place, '='))
            return index_at(named, i);
    }
    return NO_JAR;
}

/* The jar that claims it has its place already. */
static void place_one(struct naming *naming, size_t jar)
{
    struct places *places = naming->places;
    struct placed_jar *placed = &places->layout->jars[jar];
    size_t twin = twin_on_class_path(naming, jar);
    if (twin != NO_JAR) {
        placed->place = cld_copy_text(places->layout->jars[twin].place);
        placed->is_alias = true;
        return;
    }
    const struct claim *claim = &naming->claims[jar];
    const char *folder = placed->source->role == CLD_ON_MODULE_PATH ? "modules" : "lib";
    char *name = file_name_of(placed->source);
    bool is_canonical, is_claimed = claim->entry && strcmp(name, placed->source->name) == 0;
    if (!(is_claimed &&
          take(places, jar, places_locate(&is_canonical, places, claim->lister, claim->entry))) &&
        !take(places, jar, cld_format(PADS "%s/%s", folder, name)))
        take_numbered(places, jar, folder, "");
    free(name);
}

static void place_all(struct naming *naming)
{
    const struct layout *layout = naming->places->layout;
    size_t *waiting = cld_alloc_zeroed(layout->count, sizeof *waiting);
    for (size_t i = 0; i < layout->count; i++) {
        size_t depth = 0;
        for (size_t jar = i; jar != NO_JAR && !layout->jars[jar].place;
             jar = naming->claims[jar].entry ? naming->claims[jar].lister : NO_JAR)
            waiting[depth++] = jar;
        while (depth > 0)
            place_one(naming, waiting[--depth]);
    }
    free(waiting);
}

void places_assign(struct places *out, struct layout *layout)
{
    *out = (struct places){layout, json_object(), strlen(PADS) / strlen(PAD)};
    /* No entry may put a file where the usual folders, or the way to them, have to be. */
    for (size_t length = strlen(PAD) - 1; length < strlen(PADS); length += strlen(PAD))
        json_object_setn_new(out->taken, PADS, length, json_null());

    struct naming naming = {out, json_object(),
                            cld_alloc_zeroed(layout->count, sizeof(struct claim))};
    index_names(&naming);
    for (int by_via = 1; by_via >= 0; by_via--) {
        for (size_t i = 0; i < layout->count; i++) {
            claim_all(&naming, i, true, by_via);
            claim_all(&naming, i, false, by_via);
        }
    }
    place_all(&naming);
    for (size_t i = 0; i < layout->count; i++)
        free(naming.claims[i].entry);
    free(naming.claims);
    json_decref(naming.by_name);
}

void places_isolate(struct places *places, size_t jar)
{
    struct placed_jar *jars = places->layout->jars;
    char *old = jars[jar].place;
    json_object_del(places->taken, old);
    take_numbered(places, jar, "apart", PADS);
    for (size_t i = jar + 1; i < places->layout->count; i++) {
        if (jars[i].is_alias && strcmp(jars[i].place, old) == 0) {
            free(jars[i].place);
            jars[i].place = cld_copy_text(jars[jar].place);
        }
    }
    free(old);
}

void places_finish(struct places *places)
{
    for (size_t i = 0; i < places->layout->count; i++) {
        char *place = places->layout->jars[i].place;
        const char *needed = place + places->spare_pads * strlen(PAD);
        memmove(place, needed, strlen(needed) + 1);
    }
    json_decref(places->taken);
    *places = (struct places){0};
}
