#include "loader/report/listing.h"

#include <ctype.h>
#include <string.h>

#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/model/joined.h"
#include "loader/model/resolve.h"

enum {
    MAX_LATER_COPIES = 10
};

struct row {
    const char *name; /* As it is shown, up to `length`. */
    size_t length;
    unsigned rank;
    const cld_loader *loader;
    cld_candidate candidate;
    const cld_loader *asker;  /* For whom it may be shadowed; NULL if that is not asked. */
    const cld_source *winner; /* Whose copy the asker finds in place of this one, or NULL. */
};

struct rows {
    struct row *items;
    size_t count;
    size_t needed; /* Rows that sort after this many may be left out; 0 keeps all. */
    size_t left_out;
};

/* Fills in the row's name and rank, or returns false to leave it out. */
typedef bool selector(struct row *row, const char *wanted);

static const cld_source *source_of(const struct row *row)
{
    return &row->loader->sources[row->candidate.source];
}

static const cld_source *winner_over(const struct row *row)
{
    const cld_query query = {.name = cld_candidate_name(&row->candidate), .peek = true};
    cld_hit hit;
    bool is_shadowed = row->asker && cld_resolve(&hit, row->asker, &query, NULL) &&
                       hit.winner.source != source_of(row) &&
                       !cld_is_joined(row->asker, query.name);
    return is_shadowed ? hit.winner.source : NULL;
}

static int by_rank_and_name(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    int order = memcmp(a->name, b->name, CLD_MIN(a->length, b->length));
    if (order == 0)
        order = (a->length > b->length) - (a->length < b->length);
    if (order == 0)
        order = (a->winner != NULL) - (b->winner != NULL);
    return order ? order : (a->loader > b->loader) - (a->loader < b->loader);
}

static void sort(struct rows *rows)
{
    if (rows->count)
        qsort(rows->items, rows->count, sizeof *rows->items, by_rank_and_name);
}

/* The first letter of a search matches nearly every name, and only one page need be in order. */
static void leave_out_the_worst(struct rows *rows)
{
    sort(rows);
    rows->left_out += rows->count - rows->needed;
    rows->count = rows->needed;
}

static void gather_from(struct rows *rows, const cld_loader *loader, const cld_loader *asker,
                        selector *select, const char *wanted)
{
    for (cld_candidate candidate = {0}; cld_index_walk(&loader->index, &candidate);) {
        const char *name = cld_candidate_name(&candidate);
        struct row row = {name, strlen(name), 0, loader, candidate, asker, NULL};
        /* The last candidate under a name stands for it; the first has the winning source. */
        if (cld_entry_is_directory(candidate.entry) || !select(&row, wanted) ||
            !cld_index_is_last(&loader->index, &candidate))
            continue;
        /* Being shadowed could only put it further back. */
        if (rows->left_out && by_rank_and_name(&row, &rows->items[rows->needed - 1]) > 0) {
            rows->left_out++;
            continue;
        }
        cld_index_key key = cld_index_key_of(name);
        row.candidate = cld_index_find(&loader->index, &key);
        row.winner = winner_over(&row);
        *CLD_PUSH(rows->items, rows->count) = row;
        if (rows->count == 2 * rows->needed)
            leave_out_the_worst(rows);
    }
}

static struct rows gather(const cld_page *page, selector *select, const char *wanted, size_t needed)
{
    struct rows rows = {.needed = needed};
    for (const cld_loader *level = page->loader; level; level = level->parent)
        gather_from(&rows, level, page->loader, select, wanted);
    /* A program asks app for what the standard loaders have. */
    const cld_loader *loaders = page->snapshot->loaders;
    for (size_t i = 0; !page->loader && i < page->snapshot->loader_count; i++)
        gather_from(&rows, &loaders[i], &loaders[CLD_MAX(i, (size_t)CLD_APP)], select, wanted);
    sort(&rows);
    return rows;
}

static json_t *place_to_json(const cld_source *source)
{
    return json_pack("{s:s, s:s, s:s*, s:b}", "loader", source->loader->spec->name, "source",
                     source->spec->name, "source_label", source->label, "jdk", source->spec->jdk);
}

/* NULL if nothing shadows it. */
static json_t *shadow_to_json(const cld_page *page, const struct row *row)
{
    const char *name = cld_candidate_name(&row->candidate);
    bool asks_installed_jdk = row->asker && page->jdk && row->loader->parent &&
                              page->snapshot->loaders[CLD_BOOTSTRAP].jdk_count == 0 &&
                              cld_ends_with(name, ".class") &&
                              !cld_ends_with(name, "module-info.class");
    const cld_platform_class *in_jdk =
        asks_installed_jdk ? cld_platform_find(page->jdk, name) : NULL;
    if (in_jdk)
        return json_pack("{s:n, s:o, s:b}", "loader", "source",
                         cld_json_from_text(cld_platform_origin(in_jdk)), "jdk", true);
    return row->winner ? place_to_json(row->winner) : NULL;
}

/* A loader has one row for a name, however many of its sources have it. NULL if only one does. */
static json_t *later_copies_to_json(const struct row *row)
{
    const cld_query query = {.name = cld_candidate_name(&row->candidate), .own = true};
    cld_hit hit;
    cld_trace trace = {0};
    json_t *places = NULL;
    cld_resolve(&hit, row->loader, &query, &trace);
    for (size_t i = 0; i < trace.copy_count && json_array_size(places) < MAX_LATER_COPIES; i++) {
        if (trace.copies[i].source == source_of(row))
            continue;
        places = places ? places : json_array();
        json_array_append_new(places, place_to_json(trace.copies[i].source));
    }
    cld_trace_clear(&trace);
    return places;
}

static json_t *row_to_json(const cld_page *page, const struct row *row)
{
    json_t *json =
        json_pack("{s:s%, s:I, s:o*, s:o*}", "name", row->name, row->length, "size",
                  (json_int_t)row->candidate.entry->size, "shadowed_by", shadow_to_json(page, row),
                  "also_in", row->asker ? later_copies_to_json(row) : NULL);
    json_object_update_new(json, place_to_json(source_of(row)));
    return json;
}

static bool is_on(const cld_page *page, size_t position)
{
    return position >= page->offset && position - page->offset < page->limit;
}

/* Frees the rows. */
static json_t *page_of(const cld_page *page, struct rows *rows, const char *key)
{
    json_t *items = json_array();
    for (size_t i = page->offset; i < rows->count && is_on(page, i); i++)
        json_array_append_new(items, row_to_json(page, &rows->items[i]));
    free(rows->items);
    size_t total = rows->count + rows->left_out;
    return json_pack("{s:I, s:o}", "total", (json_int_t)total, key, items);
}

/* Lowercase, with slashes for dots and for the $ of nested classes. */
static void fold(char *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        out[i] = (char)(text[i] == '.' || text[i] == '$' ? '/' : tolower((unsigned char)text[i]));
    out[length] = '\0';
}

static bool select_match(struct row *row, const char *wanted)
{
    enum {
        FULL_NAME, /* From the root; a file in META-INF/services only ends like it. */
        WHOLE_CLASS_NAME,
        WHOLE_NAME,
        START_OF_NAME,
        INSIDE_NAME,
        IN_PACKAGE
    };
    char folded[CLD_MAX_NAME_BYTES + 1];
    fold(folded, row->name, row->length);
    if (!strstr(folded, wanted))
        return false;
    /* Where the match could begin, for the part of it behind its last slash to begin the name. */
    const char *simple = folded + (cld_last_segment(row->name) - row->name);
    size_t lead = (size_t)(cld_last_segment(wanted) - wanted);
    const char *start = cld_starts_with(simple, wanted) || (size_t)(simple - folded) < lead
                            ? simple
                            : simple - lead;
    if (cld_starts_with(start, wanted)) {
        const char *rest = start + strlen(wanted);
        bool is_class = strcmp(rest, "/class") == 0;
        if (start == folded && (is_class || !*rest))
            row->rank = FULL_NAME;
        else if (is_class)
            row->rank = WHOLE_CLASS_NAME;
        else
            row->rank =
                !*rest || (*rest == '/' && !strchr(rest + 1, '/')) ? WHOLE_NAME : START_OF_NAME;
    } else {
        row->rank = strstr(simple, wanted) ? INSIDE_NAME : IN_PACKAGE;
    }
    /* One's own classes are more likely meant than the JDK's. */
    row->rank = 2 * row->rank + (row->candidate.source < row->loader->jdk_count);
    return true;
}

json_t *cld_search(const cld_page *page, const char *text)
{
    char *wanted = cld_alloc(strlen(text) + 1);
    fold(wanted, text, strlen(text));
    struct rows rows = gather(page, select_match, wanted, page->offset + page->limit);
    free(wanted);
    return page_of(page, &rows, "matches");
}

enum {
    DIRECTORY,
    FILE_ROW
};

static bool select_child(struct row *row, const char *path)
{
    if (!cld_starts_with(row->name, path))
        return false;
    row->name += strlen(path);
    const char *slash = strchr(row->name, '/');
    row->length = slash ? (size_t)(slash + 1 - row->name) : strlen(row->name);
    row->rank = slash ? DIRECTORY : FILE_ROW;
    if (slash)
        row->asker = NULL;
    return true;
}

static bool is_same_directory(const struct row *a, const struct row *b)
{
    return a->rank == DIRECTORY && a->length == b->length &&
           memcmp(a->name, b->name, a->length) == 0;
}

json_t *cld_browse(const cld_page *page, const char *path)
{
    struct rows rows = gather(page, select_child, path, 0);
    json_t *items = json_array();
    size_t total = 0;
    for (size_t first = 0, end; first < rows.count; first = end, total++) {
        const struct row *row = &rows.items[first];
        for (end = first + 1; end < rows.count && is_same_directory(row, &rows.items[end]);)
            end++;
        if (is_on(page, total))
            json_array_append_new(items,
                                  row->rank == FILE_ROW
                                      ? row_to_json(page, row)
                                      : json_pack("{s:s%, s:I}", "name", row->name, row->length,
                                                  "count", (json_int_t)(end - first)));
    }
    free(rows.items);
    return json_pack("{s:o, s:I, s:o}", "path", cld_json_from_text(path), "total",
                     (json_int_t)total, "items", items);
}

json_t *cld_list_resolved(const cld_page *page)
{
    struct rows rows = {0};
    size_t count;
    cld_memory *memories = cld_resolved_list(&count, &page->loader->resolved);
    for (size_t i = 0; i < count; i++) {
        cld_memory memory = memories[i];
        const cld_loader *definer = &page->snapshot->loaders[memory.loader];
        cld_candidate candidate = cld_index_at(&definer->index, memory.candidate);
        const char *name = cld_candidate_name(&candidate);
        *CLD_PUSH(rows.items, rows.count) =
            (struct row){name, strlen(name), 0, definer, candidate, NULL, NULL};
    }
    free(memories);
    sort(&rows);
    return page_of(page, &rows, "items");
}
