/* The second half of a layout: following each Class-Path over the places, as a JVM will. */
#include "client/start/layout.h"

#include "client/start/places.h"
#include "loader/base/memory.h"
#include "loader/format/class_path_entry.h"

/* A jar whose entries are being followed. */
struct visit {
    size_t jar;
    cld_list entries;
    size_t next_entry;
    cld_buffer kept;
    bool has_dropped;
};

struct walk {
    struct places *places;
    const bool *is_isolated;
    bool *is_open;
    size_t expected; /* The jar that the snapshot's order has next. */
    struct visit *stack;
    size_t depth;
    size_t unruly; /* A signed jar that would upset the order from where it lies; or NO_JAR. */
};

static bool is_searched(const struct walk *walk, size_t jar)
{
    const struct placed_jar *placed = &walk->places->layout->jars[jar];
    return placed->source->role != CLD_ON_MODULE_PATH && !placed->is_alias && !placed->is_on_boot;
}

static void find_expected(struct walk *walk)
{
    while (walk->expected < walk->places->layout->count &&
           (walk->is_open[walk->expected] || !is_searched(walk, walk->expected)))
        walk->expected++;
}

static void open_jar(struct walk *walk, size_t jar)
{
    struct placed_jar *placed = &walk->places->layout->jars[jar];
    struct visit *visit = CLD_PUSH(walk->stack, walk->depth);
    visit->jar = jar;
    cld_error
        ignored; /* An entry that is no URL leads out of the tree, and goes with the others. */
    cld_class_path_split(&visit->entries, placed->jar->manifest.class_path, &ignored);
    cld_list_clear(&placed->escapes);
    placed->is_stranded = false;
    walk->is_open[jar] = true;
    find_expected(walk);
}

static void close_jar(struct walk *walk)
{
    struct visit *visit = &walk->stack[--walk->depth];
    struct placed_jar *placed = &walk->places->layout->jars[visit->jar];
    free(placed->class_path);
    placed->class_path = visit->has_dropped ? cld_buffer_take_text(&visit->kept) : NULL;
    cld_buffer_clear(&visit->kept);
    cld_list_clear(&visit->entries);
}

static void follow(struct walk *walk, struct visit *visit, const char *entry)
{
    struct placed_jar *lister = &walk->places->layout->jars[visit->jar];
    bool is_canonical;
    char *place = places_locate(&is_canonical, walk->places, visit->jar, entry);
    bool is_inside = place != NULL;
    size_t jar = place ? places_jar_at(walk->places, place) : NO_JAR;
    free(place);
    bool is_harmless =
        jar == NO_JAR ? is_inside : is_canonical && (walk->is_open[jar] || jar == walk->expected);
    if (is_harmless) {
        cld_buffer_printf(&visit->kept, "%s%s", visit->kept.size ? " " : "", entry);
        if (jar != NO_JAR && !walk->is_open[jar])
            open_jar(walk, jar);
    } else if (!lister->jar->is_signed) {
        visit->has_dropped = true;
    } else if (!is_inside) {
        cld_list_add(&lister->escapes, entry);
    } else if (!walk->is_isolated[visit->jar]) {
        walk->unruly = visit->jar;
    }
}

static void walk_from(struct walk *walk, size_t jar)
{
    open_jar(walk, jar);
    while (walk->depth > 0) {
        struct visit *visit = &walk->stack[walk->depth - 1];
        if (visit->next_entry < visit->entries.count)
            follow(walk, visit, visit->entries.items[visit->next_entry++]);
        else
            close_jar(walk);
    }
}

/* Returns a jar that must move before the layout holds, or NO_JAR. */
static size_t walk_all(struct places *places, const bool *is_isolated)
{
    struct layout *layout = places->layout;
    struct walk walk = {places, is_isolated, cld_alloc_zeroed(layout->count, sizeof(bool)),
                        .unruly = NO_JAR};
    layout->first_leads_to_all = true;
    for (find_expected(&walk); walk.expected < layout->count;) {
        struct placed_jar *placed = &layout->jars[walk.expected];
        bool is_stranded = placed->source->role == CLD_AGENT && placed->source->via;
        if (walk.expected > 0 && (placed->source->role == CLD_ON_CLASS_PATH || is_stranded))
            layout->first_leads_to_all = false;
        walk_from(&walk, walk.expected);
        placed->is_stranded = is_stranded;
    }
    free(walk.stack);
    free(walk.is_open);
    return walk.unruly;
}

/* A JVM reads this header of any jar that becomes an agent, and follows it for one step only. */
static void follow_boot_class_path(struct places *places, size_t lister)
{
    struct placed_jar *jars = places->layout->jars, *placed = &jars[lister];
    if (!placed->jar->manifest.boot_class_path || placed->is_alias ||
        placed->source->role == CLD_ON_MODULE_PATH)
        return;
    cld_list entries = {0};
    cld_list_add_split(&entries, placed->jar->manifest.boot_class_path, " ");
    cld_buffer kept = {0};
    bool has_dropped = false, is_canonical;
    for (size_t i = 0; i < entries.count; i++) {
        char *place = places_locate(&is_canonical, places, lister, entries.items[i]);
        size_t jar = place ? places_jar_at(places, place) : NO_JAR;
        if (jar != NO_JAR && jars[jar].is_on_boot)
            jars[jar].is_stranded = false;
        if (place)
            cld_buffer_printf(&kept, "%s%s", kept.size ? " " : "", entries.items[i]);
        else if (placed->jar->is_signed)
            cld_list_add(&placed->escapes, entries.items[i]);
        else
            has_dropped = true;
        free(place);
    }
    placed->boot_class_path = has_dropped ? cld_buffer_take_text(&kept) : NULL;
    cld_buffer_clear(&kept);
    cld_list_clear(&entries);
}

void layout_find(struct layout *layout)
{
    struct places places;
    places_assign(&places, layout);
    bool *is_isolated = cld_alloc_zeroed(layout->count, sizeof(bool));
    for (size_t unruly; (unruly = walk_all(&places, is_isolated)) != NO_JAR;) {
        places_isolate(&places, unruly);
        is_isolated[unruly] = true;
    }
    free(is_isolated);
    for (size_t i = 0; i < layout->count; i++)
        layout->jars[i].is_stranded |= layout->jars[i].is_on_boot;
    for (size_t i = 0; i < layout->count; i++)
        follow_boot_class_path(&places, i);
    places_finish(&places);
}

void layout_clear(struct layout *layout)
{
    for (size_t i = 0; i < layout->count; i++) {
        free(layout->jars[i].place);
        free(layout->jars[i].class_path);
        free(layout->jars[i].boot_class_path);
        cld_list_clear(&layout->jars[i].escapes);
    }
    free(layout->jars);
    *layout = (struct layout){0};
}
