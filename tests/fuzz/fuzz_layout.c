/*
 * Each line of the input is a jar: its name, the jar that brought it, and its Class-Path, with "|"
 * between them. A line that begins with "!" is of a signed jar. The oracle follows the entries as
 * URLs, with the importer's code, of which the layout uses none.
 */
#include "client/start/layout.h"
#include "loader/base/text.h"
#include "loader/format/class_path_entry.h"
#include "loader/format/names.h"
#include "tests/fuzz/fuzz.h"

#define TREE "/cache/with/more/levels/than/any/entry/may/climb/tree/"

enum {
    MAX_JARS = 32,
};

struct sample {
    char *text; /* The names and headers point into it. */
    cld_source_spec sources[MAX_JARS];
    cld_jar jars[MAX_JARS];
    struct layout layout;
    char *urls[MAX_JARS];
};

static void read_line(struct sample *sample, char *line)
{
    size_t index = sample->layout.count;
    cld_source_spec *source = &sample->sources[index];
    cld_jar *jar = &sample->jars[index];
    jar->is_signed = line[0] == '!';
    line += jar->is_signed;
    source->name = strsep(&line, "|");
    source->via = strsep(&line, "|");
    jar->manifest.class_path = jar->manifest.boot_class_path = line;
    cld_error err;
    if (cld_check_source_name(source->name, &err) != CLD_OK)
        return;
    *CLD_PUSH(sample->layout.jars, sample->layout.count) =
        (struct placed_jar){.source = source, .jar = jar};
}

static struct sample *lay_out(const void *data, size_t size)
{
    struct sample *sample = cld_alloc_zeroed(1, sizeof *sample);
    sample->text = text_of(data, size);
    char *rest = sample->text;
    for (char *line; sample->layout.count < MAX_JARS && (line = strsep(&rest, "\n"));)
        read_line(sample, line);
    layout_find(&sample->layout);
    for (size_t i = 0; i < sample->layout.count; i++) {
        char *path = cld_format(TREE "%s", sample->layout.jars[i].place);
        sample->urls[i] = cld_class_path_url(path);
        free(path);
    }
    return sample;
}

static void discard(struct sample *sample)
{
    for (size_t i = 0; i < sample->layout.count; i++)
        free(sample->urls[i]);
    layout_clear(&sample->layout);
    free(sample->text);
    free(sample);
}

/* The jar that is the file behind a URL, however that is spelled; or the number of jars. */
static size_t jar_behind(const struct sample *sample, const char *url)
{
    char *path = cld_copy_text(url);
    size_t jar = cld_percent_decode(path) && cld_starts_with(path, TREE) ? 0 : sample->layout.count;
    while (jar < sample->layout.count &&
           strcmp(sample->layout.jars[jar].place, path + strlen(TREE)) != 0)
        jar++;
    free(path);
    return jar;
}

/* `*opened` jars are on the class path so far, and they must be the first so many. */
static void follow(const struct sample *sample, size_t *opened)
{
    size_t jar = (*opened)++;
    const struct placed_jar *placed = &sample->layout.jars[jar];
    cld_list entries = {0};
    cld_error err;
    cld_class_path_split(
        &entries, placed->class_path ? placed->class_path : placed->jar->manifest.class_path, &err);
    for (size_t i = 0; i < entries.count; i++) {
        if (cld_list_contains(&placed->escapes, entries.items[i]))
            continue;
        char *url = cld_class_path_resolve(sample->urls[jar], entries.items[i]);
        REQUIRE(url && cld_starts_with(url, TREE));
        size_t found = jar_behind(sample, url);
        bool climbs_far = placed->jar->is_signed && strlen(entries.items[i]) > strlen("../") * 8;
        /* Wherever it lies, it finds itself again, as it does on a local class path. */
        bool names_itself = placed->jar->is_signed && found == jar;
        if (found < sample->layout.count && !climbs_far && !names_itself)
            REQUIRE(found <= *opened && same_text(url, sample->urls[found]));
        if (found < sample->layout.count && found == *opened)
            follow(sample, opened);
        free(url);
    }
    cld_list_clear(&entries);
}

static void require_sound_place(const struct sample *sample, size_t jar)
{
    const struct placed_jar *placed = &sample->layout.jars[jar];
    char *framed = cld_format("/%s/", placed->place);
    REQUIRE(!strstr(framed, "//") && !strstr(framed, "/./") && !strstr(framed, "/../"));
    REQUIRE(!strchr(framed, ':'));
    if (!strpbrk(placed->source->name, ":*"))
        REQUIRE(same_text(cld_last_segment(placed->place), placed->source->name));
    for (size_t other = 0; other < sample->layout.count; other++) {
        char *others = cld_format("/%s/", sample->layout.jars[other].place);
        REQUIRE(other == jar || !cld_starts_with(others, framed));
        free(others);
    }
    REQUIRE(placed->jar->is_signed ? !placed->class_path : placed->escapes.count == 0);
    free(framed);
}

/* The same entries serve as each jar's Boot-Class-Path. */
static void require_confined_boot_entries(const struct sample *sample, size_t jar)
{
    const struct placed_jar *placed = &sample->layout.jars[jar];
    const char *header =
        placed->boot_class_path ? placed->boot_class_path : placed->jar->manifest.boot_class_path;
    cld_list entries = {0};
    cld_list_add_split(&entries, header ? header : "", " ");
    for (size_t i = 0; i < entries.count; i++) {
        char *url = cld_class_path_resolve(sample->urls[jar], entries.items[i]);
        REQUIRE(cld_list_contains(&placed->escapes, entries.items[i]) ||
                (url && cld_starts_with(url, TREE)));
        free(url);
    }
    cld_list_clear(&entries);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct sample *sample = lay_out(data, size);
    size_t count = sample->layout.count, opened = 0;
    for (size_t i = 0; i < count; i++) {
        require_sound_place(sample, i);
        require_confined_boot_entries(sample, i);
    }
    if (count > 0)
        follow(sample, &opened);
    REQUIRE(sample->layout.first_leads_to_all == (opened == count));
    while (opened < count)
        follow(sample, &opened);
    discard(sample);
    return 0;
}

/* Writes a jar and those that it brings, depth first, as an import would have found them. */
static void add_jar(cld_buffer *out, struct dice *dice, const char *name, const char *via,
                    size_t depth)
{
    static const char *const ways[] = {"", "./", "lib/", "../", "../lib/", "a%20b/c/", "../../"};
    cld_list children = {0};
    cld_buffer_printf(out, "%s%s|%s|", roll(dice, 4) ? "" : "!", name, via);
    for (size_t i = 0, count = depth < 3 ? roll(dice, 3) : 0; i < count; i++) {
        cld_list_adopt(&children, cld_format("%zu%s", i, name));
        cld_buffer_printf(out, "%s%s missing.jar ./ ", PICK(dice, ways), children.items[i]);
    }
    cld_buffer_append_text(out, "\n");
    for (size_t i = 0; i < children.count; i++)
        add_jar(out, dice, children.items[i], name, depth + 1);
    cld_list_clear(&children);
}

void generate_input(cld_buffer *out, struct dice *dice)
{
    add_jar(out, dice, "app.jar", "", 0);
    struct sample *sample = lay_out(out->data, out->size);
    REQUIRE(sample->layout.first_leads_to_all);
    for (size_t i = 0; i < sample->layout.count; i++)
        REQUIRE(!sample->layout.jars[i].class_path && sample->layout.jars[i].escapes.count == 0);
    discard(sample);
}
