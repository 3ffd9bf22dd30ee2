#include "cli/command.h"
#include "client/remote.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/inventory/wanted.h"
#include "server/runtime/log.h"

enum {
    NAMES_SHOWN = 20,
};

struct finder {
    cld_wanted wanted;
    json_t *report; /* The pages so far, as one. */
    cld_list similar;
    bool all;
    bool older;
};

static cld_status fetch_page(json_t **out, struct remote *remote, const char *query, bool older,
                             const char *after, cld_error *err)
{
    cld_buffer path = {0};
    cld_buffer_append_text(&path, older ? "/find?older=true&q=" : "/find?q=");
    cld_percent_encode(&path, query, "");
    if (after) {
        cld_buffer_append_text(&path, "&after=");
        cld_percent_encode(&path, after, "");
    }
    json_t *page = NULL;
    cld_status status = remote_call(
        &page, remote, &(struct call){.path = path.data, .is_of_server = !remote->ns}, err);
    cld_buffer_clear(&path);
    const char *next = cld_json_text_at(page, "next");
    /* Any other JSON would read as "nowhere". */
    if (status == CLD_OK && (!json_is_array(json_object_get(page, "found")) ||
                             (next && after && strcmp(next, after) <= 0)))
        status = cld_fail(err, CLD_IO, "%s does not answer as classd does; check the URL",
                          remote->server);
    if (status == CLD_OK)
        *out = json_incref(page);
    json_decref(page);
    return status;
}

static void add_page(struct finder *finder, const json_t *page)
{
    static const char *const lists[] = {"namespaces", "found", "unsearched"};
    static const char *const counts[] = {"snapshots", "older"};
    json_t *report = finder->report;
    cld_error ignored;
    for (size_t i = 0; i < CLD_COUNT_OF(lists); i++)
        json_array_extend(json_object_get(report, lists[i]), json_object_get(page, lists[i]));
    for (size_t i = 0; i < CLD_COUNT_OF(counts); i++)
        json_integer_set(json_object_get(report, counts[i]),
                         number_at(report, counts[i]) + number_at(page, counts[i]));
    json_object_update(json_object_get(report, "without_coordinates"),
                       json_object_get(page, "without_coordinates"));
    cld_json_read_list(&finder->similar, page, "similar", &ignored);
}

/* A failure is one more gap, so that what was found before it is still told. */
static void fetch_pages(struct finder *finder, struct remote *remote, const char *query)
{
    char *understood = cld_wanted_text(&finder->wanted), *after = NULL;
    finder->report =
        cld_must(json_pack("{s:o, s:n, s:[], s:i, s:i, s:[], s:[], s:n, s:{}}", "query",
                           cld_json_from_text(understood), "complete", "namespaces", "snapshots", 0,
                           "older", 0, "found", "unsearched", "similar", "without_coordinates"));
    free(understood);
    json_t *gaps = json_object_get(finder->report, "unsearched");
    do {
        json_t *page = NULL;
        cld_error err;
        if (fetch_page(&page, remote, query, finder->older, after, &err) == CLD_OK) {
            add_page(finder, page);
        } else {
            if (after)
                cld_error_prefix(&err, "the namespaces after %s", after);
            json_array_append_new(gaps,
                                  json_pack("{s:o}", "reason", cld_json_from_text(err.message)));
        }
        free(after);
        after = cld_copy_text(cld_json_text_at(page, "next"));
        json_decref(page);
    } while (after);
    cld_list_sort_unique(&finder->similar);
    json_object_set_new(finder->report, "similar", cld_json_from_list(&finder->similar));
    json_object_set_new(finder->report, "complete", json_boolean(json_array_size(gaps) == 0));
}

static void append_names(cld_buffer *line, const json_t *names, bool all)
{
    size_t count = json_array_size(names),
           shown = all ? count : CLD_MIN(count, (size_t)NAMES_SHOWN);
    for (size_t i = 0; i < shown; i++) {
        const char *name = json_string_value(json_array_get(names, i));
        cld_buffer_printf(line, "%s%s", i ? ", " : "", name ? name : "");
    }
    if (shown < count)
        cld_buffer_printf(line, " and %zu more, which --all shows", count - shown);
}

static void append_snapshot(cld_buffer *line, const json_t *item)
{
    cld_buffer_append_text(line, text_at(item, "namespace"));
    if (*text_at(item, "snapshot"))
        cld_buffer_printf(line, "@%.*s", CLD_MIN_ID_PREFIX_LENGTH, text_at(item, "snapshot"));
    if (json_is_true(json_object_get(item, "current")))
        cld_buffer_append_text(line, " (current)");
    size_t i;
    const json_t *pin;
    json_array_foreach (json_object_get(item, "pins"), i, pin)
        if (json_is_string(pin))
            cld_buffer_printf(line, " @%s", json_string_value(pin));
}

static void append_instances(cld_buffer *line, const json_t *instances, bool all)
{
    size_t count = json_array_size(instances);
    cld_buffer_printf(line, "last started by %zu instance%s%s", count, plural(count),
                      count ? ": " : "");
    append_names(line, instances, all);
}

static void append_library(cld_buffer *line, const json_t *library)
{
    cld_buffer_printf(line, "%s:%s:%s", text_at(library, "group"), text_at(library, "artifact"),
                      text_at(library, "version"));
}

static void append_match(cld_buffer *line, const json_t *match)
{
    const json_t *library = json_object_get(match, "library");
    const char *entry = cld_json_text_at(match, "entry");
    cld_buffer_printf(line, "  %s/%s: ", text_at(match, "loader"), text_at(match, "location"));
    if (entry)
        cld_buffer_printf(line, "%s%s", entry, json_is_object(library) ? ", of " : "");
    if (json_is_object(library))
        append_library(line, library);
    if (json_is_true(json_object_get(match, "relocated")))
        cld_buffer_append_text(line, " (relocated)");
    if (json_is_true(json_object_get(match, "embedded")))
        cld_buffer_append_text(line, " (embedded)");
}

static void flush_line(cld_buffer *line)
{
    print_line(stdout, "%s", line->data);
    cld_buffer_clear(line);
}

static void print_snapshot(const json_t *snapshot, bool all)
{
    cld_buffer line = {0};
    append_snapshot(&line, snapshot);
    flush_line(&line);
    size_t i;
    const json_t *match, *instances = json_object_get(snapshot, "instances");
    json_array_foreach (json_object_get(snapshot, "matches"), i, match) {
        append_match(&line, match);
        flush_line(&line);
    }
    if (json_is_array(instances)) {
        cld_buffer_append_text(&line, "  ");
        append_instances(&line, instances, all);
        flush_line(&line);
    }
}

static void warn_of_gap(const json_t *gap, bool all)
{
    cld_buffer line = {0};
    append_snapshot(&line, gap);
    if (*text_at(gap, "location"))
        cld_buffer_printf(&line, " %s/%s", text_at(gap, "loader"), text_at(gap, "location"));
    cld_buffer_printf(&line, "%s%s", line.size ? ": " : "", text_at(gap, "reason"));
    const json_t *instances = json_object_get(gap, "instances");
    if (json_array_size(instances) > 0) {
        cld_buffer_append_text(&line, "; ");
        append_instances(&line, instances, all);
    }
    log_line("warning", "not searched: %s", line.data);
    cld_buffer_clear(&line);
}

static void note_names(const char *introduction, const json_t *names, bool all)
{
    cld_buffer line = {0};
    append_names(&line, names, all);
    if (line.size > 0)
        log_line("note", "%s: %s", introduction, line.data);
    cld_buffer_clear(&line);
}

static void note_jars_without_coordinates(const struct finder *finder)
{
    json_t *jars = json_object_get(finder->report, "without_coordinates"), *name;
    size_t count = json_object_size(jars);
    if (count > 0)
        log_line(
            "note",
            "%zu jar%s had no pom.properties, and so no coordinates; to cover those too, search "
            "for one of the library's classes",
            count, plural(count));
    else if (!finder->wanted.class_path && number_at(finder->report, "snapshots") > 0)
        log_line("note", "a fat jar may have dropped a library's coordinates; to be sure, search "
                         "for one of its classes too");
    json_t *suggestive = json_array();
    const char *digest;
    json_object_foreach (jars, digest, name)
        if (json_is_string(name) && cld_wanted_is_in_name(&finder->wanted, json_string_value(name)))
            json_array_append(suggestive, name);
    note_names("among them, by name alone", suggestive, finder->all);
    json_decref(suggestive);
}

static void print_notes(const struct finder *finder)
{
    const json_t *report = finder->report, *gap;
    note_names(finder->wanted.class_path
                   ? "these classes have a like name, and a search for one shows where it is"
                   : "these other versions or like names are in use",
               json_object_get(report, "similar"), finder->all);
    note_jars_without_coordinates(finder);
    size_t older = (size_t)number_at(report, "older");
    if (older > 0)
        log_line("note",
                 "no instance is known to run %zu older snapshot%s, but a JVM without a name of "
                 "its own may; --older searches those too",
                 older, plural(older));
    size_t i;
    json_array_foreach (json_object_get(report, "unsearched"), i, gap)
        warn_of_gap(gap, finder->all);
}

static enum exit_status verdict_of(const struct finder *finder)
{
    const json_t *report = finder->report;
    if (json_array_size(json_object_get(report, "found")) > 0)
        return EXIT_FAILED;
    if (!json_is_true(json_object_get(report, "complete")))
        return EXIT_INCOMPLETE;
    bool is_unsure = json_object_size(json_object_get(report, "without_coordinates")) > 0;
    for (size_t i = 0; i < finder->similar.count; i++)
        is_unsure |= cld_wanted_may_mean(&finder->wanted, finder->similar.items[i]);
    return is_unsure ? EXIT_UNSURE : EXIT_FINE;
}

static void print_summary(const struct finder *finder)
{
    const json_t *report = finder->report;
    size_t found = json_array_size(json_object_get(report, "found"));
    size_t namespaces = json_array_size(json_object_get(report, "namespaces"));
    size_t snapshots = (size_t)number_at(report, "snapshots");
    size_t gaps = json_array_size(json_object_get(report, "unsearched"));
    cld_buffer line = {0};
    cld_buffer_printf(&line, "%s%s is in %zu of the %zu snapshot%s searched, in %zu namespace%s",
                      finder->wanted.class_path ? "the class " : "", text_at(report, "query"),
                      found, snapshots, plural(snapshots), namespaces, plural(namespaces));
    if (gaps > 0)
        cld_buffer_printf(&line, ", but %zu thing%s could not be searched", gaps, plural(gaps));
    flush_line(&line);
}

/* The summary comes last, where it stays in sight. */
static void print_text(const struct finder *finder)
{
    size_t i;
    const json_t *snapshot;
    json_array_foreach (json_object_get(finder->report, "found"), i, snapshot)
        print_snapshot(snapshot, finder->all);
    fflush(stdout);
    print_notes(finder);
    if (json_array_size(json_object_get(finder->report, "namespaces")) > 0)
        print_summary(finder);
}

static int find(const struct command *command, struct finder *finder, struct remote *remote,
                const cld_list *words, bool as_json)
{
    cld_error err;
    if (words->count != 2)
        return command_wrong_use(command, "give a URL, and one class or library");
    if (remote_open(remote, words->items[0], &err) != CLD_OK ||
        cld_wanted_parse(&finder->wanted, words->items[1], &err) != CLD_OK)
        return command_wrong_use(command, "%s", err.message);
    if (remote->loader)
        return command_wrong_use(command,
                                 "give the URL of a server or a namespace, not a loader's");
    fetch_pages(finder, remote, words->items[1]);
    if (as_json) {
        print_json(finder->report);
        print_notes(finder);
    } else {
        print_text(finder);
    }
    return verdict_of(finder);
}

static int run(const struct command *command, int argc, char **argv)
{
    struct finder finder = {0};
    bool as_json = false;
    const struct command_option options[] = {
        {"older", NULL, "also search the snapshots that no instance is known to run",
         .is_set = &finder.older},
        {"all", NULL, "list every name", .is_set = &finder.all},
        {"json", NULL, "report as JSON", .is_set = &as_json},
        {0},
    };
    cld_list words = {0};
    struct remote remote = {0};
    command_parse(&words, command, options, argc, argv);
    int status = find(command, &finder, &remote, &words, as_json);
    remote_close(&remote);
    json_decref(finder.report);
    cld_list_clear(&finder.similar);
    cld_wanted_clear(&finder.wanted);
    cld_list_clear(&words);
    return status;
}

const struct command find_command = {
    "find",
    "[OPTION]... URL (CLASS | GROUP:ARTIFACT[:VERSION])",
    "Find where a class or a library runs, in shaded and nested jars too.\n"
    "The URL is a server's, for every namespace that you may read, or a namespace's.\n"
    "The exit status is 1 if it is found. If not, it is 3 when something could not be\n"
    "searched, 4 when a jar without coordinates or something of a like name may be it,\n"
    "and otherwise 0.",
    run,
};
