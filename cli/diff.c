#include "loader/report/diff.h"

#include <string.h>

#include "cli/command.h"
#include "cli/findings.h"
#include "cli/local.h"
#include "client/download.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/jvm_options.h"
#include "server/runtime/log.h"

enum {
    SIDES = 2,
    NAMES_SHOWN = 20,
};

struct arguments {
    cld_list words;
    cld_list allowed_folders;
    struct remote remotes[SIDES]; /* Zeroed for a class path. */
    struct check_arguments check;
    bool all;
    bool as_json;
};

static bool same_or_both_null(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

/* Two snapshots of one namespace are compared by the server that has them, if it has a JDK. */
static bool is_one_namespace(const struct remote *a, const struct remote *b)
{
    return a->ns && same_or_both_null(a->server, b->server) && same_or_both_null(a->ns, b->ns) &&
           same_or_both_null(a->loader, b->loader);
}

static cld_status ask_server(json_t **report, struct arguments *arguments, cld_error *err)
{
    const struct remote *before = &arguments->remotes[0];
    cld_buffer path = {0};
    if (before->loader)
        cld_buffer_printf(&path, "/loaders/%s", before->loader);
    cld_buffer_append_text(&path, "/diff?");
    if (before->selector)
        cld_buffer_printf(&path, "from=%s", before->selector);
    append_check_query(&path, &arguments->check);
    cld_status status =
        remote_call(report, &arguments->remotes[1], &(struct call){.path = path.data}, err);
    cld_buffer_clear(&path);
    return status;
}

static cld_status open_side(cld_snapshot **out, struct local *local, struct arguments *arguments,
                            size_t side, cld_error *err)
{
    if (arguments->remotes[side].ns)
        return download_snapshot(out, &arguments->remotes[side], local->store, err);
    struct definition definition;
    CLD_TRY(
        definition_of_sources(&definition,
                              &(struct bare_loader){.sources = {&arguments->words.items[side], 1},
                                                    .allowed_folders = arguments->allowed_folders},
                              err));
    cld_status status = local_build(out, local, &definition, err);
    definition_clear(&definition);
    return status;
}

static cld_status compare_here(json_t **report, struct arguments *arguments,
                               const cld_check_options *options, cld_error *err)
{
    const struct remote *remotes = arguments->remotes;
    bool by_loader = !remotes[0].ns || !remotes[1].ns || remotes[0].loader || remotes[1].loader;
    struct local local = {0};
    cld_snapshot *snapshots[SIDES] = {0};
    cld_side sides[SIDES] = {0};
    cld_status status = local_open_store(&local, err);
    for (size_t i = 0; status == CLD_OK && i < SIDES; i++) {
        status = open_side(&snapshots[i], &local, arguments, i, err);
        sides[i].snapshot = snapshots[i];
        if (status == CLD_OK && by_loader)
            status = cld_snapshot_require_loader(
                &sides[i].loader, snapshots[i], remotes[i].loader ? remotes[i].loader : "app", err);
    }
    if (status == CLD_OK)
        status = cld_diff(report, sides[0], sides[1], options, err);
    for (size_t i = 0; i < SIDES; i++)
        cld_snapshot_release(&snapshots[i]);
    local_close(&local);
    return status;
}

/* What a jar holds is shown among the sources. */
static bool is_same_item(const json_t *a, const json_t *b)
{
    return json_is_object(a) ? strcmp(text_at(a, "name"), text_at(b, "name")) == 0 &&
                                   strcmp(text_at(a, "options"), text_at(b, "options")) == 0
                             : json_equal(a, b);
}

static bool has_item(const json_t *list, const json_t *item)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (is_same_item(json_array_get(list, i), item))
            return true;
    return false;
}

/* The output of a pipeline is a log, so values that may be secrets are left to --json. */
static size_t print_missing(const char *sign, const char *key, const json_t *list,
                            const json_t *others)
{
    size_t i, count = 0;
    const json_t *item;
    json_array_foreach (list, i, item) {
        if (has_item(others, item))
            continue;
        const char *text = json_is_string(item) ? json_string_value(item) : text_at(item, "name");
        size_t length =
            strcmp(key, "jvm_options") == 0 ? cld_jvm_option_public_length(text) : strlen(text);
        print_line(stdout, "    %s %s: %.*s%s%s", sign, key, (int)length, text,
                   text[length] ? "***" : "", json_object_get(item, "options") ? "=***" : "");
        count++;
    }
    return count;
}

static void print_setting(const char *key, const json_t *from, const json_t *to)
{
    if (json_is_string(from))
        print_line(stdout, "    - %s: %s", key, json_string_value(from));
    if (json_is_string(to))
        print_line(stdout, "    + %s: %s", key, json_string_value(to));
    size_t lines = print_missing("-", key, from, to);
    lines += print_missing("+", key, to, from);
    if (lines == 0 && !json_is_string(from) && !json_is_string(to))
        print_line(stdout, "    ~ %s", key);
}

static void print_settings(json_t *from, json_t *to)
{
    const char *key;
    const json_t *value;
    json_object_foreach (from, key, value)
        if (!json_equal(value, json_object_get(to, key)))
            print_setting(key, value, json_object_get(to, key));
    json_object_foreach (to, key, value)
        if (!json_object_get(from, key))
            print_setting(key, NULL, value);
}

static void append_versions(cld_buffer *line, const char *before, const json_t *versions)
{
    size_t i;
    const json_t *version;
    json_array_foreach (versions, i, version)
        cld_buffer_printf(line, "%s%s (%s)", i ? ", " : before, text_at(version, "version"),
                          text_at(version, "location"));
}

static void print_library(const char *sign, const json_t *library)
{
    const json_t *from = json_object_get(library, "from");
    cld_buffer line = {0};
    cld_buffer_printf(&line, "  %s %s", sign, text_at(library, "name"));
    append_versions(&line, " ", from);
    append_versions(&line, json_array_size(from) ? " -> " : " ", json_object_get(library, "to"));
    print_line(stdout, "%s", line.data);
    cld_buffer_clear(&line);
}

static void print_item(const char *sign, const json_t *item)
{
    json_t *from = json_object_get(item, "from"), *to = json_object_get(item, "to");
    const char *name = text_at(item, "name"), *source = text_at(item, "source");
    if (json_is_array(from))
        print_library(sign, item);
    else if (*text_at(from, "source"))
        print_line(stdout, "  %s: %s (%s) -> %s (%s)", name, source_label_at(from),
                   text_at(from, "loader"), source_label_at(to), text_at(to, "loader"));
    else if (*text_at(item, "loader"))
        print_line(stdout, "  %s %s (%s)", sign, name, *source ? source : text_at(item, "loader"));
    else
        print_line(stdout, "  %s %s", sign, name);
    if (!*text_at(from, "source"))
        print_settings(from, to);
}

static void print_list(const char *sign, const json_t *list, bool all)
{
    size_t count = json_array_size(list), shown = all ? count : CLD_MIN(count, (size_t)NAMES_SHOWN);
    for (size_t i = 0; i < shown; i++)
        print_item(sign, json_array_get(list, i));
    if (shown < count)
        print_line(stdout, "  and %zu more; --all shows them", count - shown);
}

/* In the report itself, since a library that could not be read would pass for a removed one. */
static void print_gaps(const json_t *report)
{
    size_t i;
    const json_t *gap;
    json_array_foreach (json_object_get(report, "unsearched"), i, gap)
        print_line(stdout, "libraries may be missing from the %s side: %s: %s",
                   strcmp(text_at(gap, "side"), "from") == 0 ? "first" : "second",
                   text_at(gap, "location"), text_at(gap, "reason"));
}

static void print_report(const json_t *report, bool all)
{
    static const char *const sections[] = {"loaders", "sources", "libraries", "classes",
                                           "resources"};
    print_gaps(report);
    for (size_t i = 0; i < CLD_COUNT_OF(sections); i++) {
        const json_t *section = json_object_get(report, sections[i]);
        const json_t *added = json_object_get(section, "added"),
                     *removed = json_object_get(section, "removed");
        const json_t *changed = json_object_get(section, "changed");
        if (json_array_size(added) + json_array_size(removed) + json_array_size(changed) > 0)
            print_line(stdout, "%s: %zu added, %zu removed, %zu changed", sections[i],
                       json_array_size(added), json_array_size(removed), json_array_size(changed));
        print_list("+", added, all);
        print_list("-", removed, all);
        print_list("~", changed, all);
    }
    const json_t *moved = json_object_get(report, "moved"),
                 *findings = json_object_get(report, "new_findings");
    if (json_array_size(moved) > 0)
        print_line(stdout, "winners that moved: %zu", json_array_size(moved));
    print_list("", moved, all);
    if (json_array_size(findings) > 0)
        print_line(stdout, "new findings: %zu", json_array_size(findings));
    print_findings(stdout, findings, all);
    if (json_is_true(json_object_get(report, "same")))
        puts("No difference.");
}

/* CLASSD_TOKEN may be meant for the https server alone. One in the URL is that side's own. */
static void keep_token_from_plain_side(struct remote *side, const struct remote *other,
                                       const char *url)
{
    struct remote parsed = {0};
    cld_error parsed_before;
    if (!side->ns || !other->ns || cld_starts_with(side->server, "https:") ||
        !cld_starts_with(other->server, "https:") ||
        remote_parse(&parsed, url, &parsed_before) != CLD_OK)
        return;
    free(side->token);
    side->token = cld_copy_text(parsed.token);
    remote_close(&parsed);
}

static int diff(const struct command *command, struct arguments *arguments)
{
    cld_error err;
    if (arguments->words.count != SIDES)
        return command_wrong_use(command, "give two sides, one word each: a.jar:b.jar, or a URL");
    for (size_t i = 0; i < SIDES; i++)
        if (is_url(arguments->words.items[i]) &&
            remote_open_namespace(&arguments->remotes[i], arguments->words.items[i], &err))
            return command_wrong_use(command, "%s", err.message);
    for (size_t i = 0; i < SIDES; i++)
        keep_token_from_plain_side(&arguments->remotes[i], &arguments->remotes[!i],
                                   arguments->words.items[i]);
    cld_check_options options;
    if (check_options_read(&options, &arguments->check, &err) != CLD_OK)
        return command_wrong_use(command, "%s", err.message);

    json_t *report = NULL;
    struct remote *remotes = arguments->remotes;
    cld_status status = is_one_namespace(&remotes[0], &remotes[1]) &&
                                !(options.jdk_home && remote_lacks_jdk(remotes))
                            ? ask_server(&report, arguments, &err)
                            : compare_here(&report, arguments, &options, &err);
    check_options_clear(&options);
    if (status != CLD_OK)
        return command_failed(&err);
    if (arguments->as_json)
        print_json(report);
    else
        print_report(report, arguments->all);
    int exit_status = json_is_true(json_object_get(report, "same")) ? EXIT_FINE : EXIT_FAILED;
    json_decref(report);
    return exit_status;
}

static int run(const struct command *command, int argc, char **argv)
{
    struct arguments arguments = {0};
    const struct command_option options[] = {
        {"main", "CLASS", "for the findings, as in check", .value = &arguments.check.main_class},
        {"java", "N", "likewise", .value = &arguments.check.java},
        {"ignore", "PATTERN", "likewise", .values = &arguments.check.ignore},
        ALLOW_FOLDER_OPTION(arguments.allowed_folders),
        {"all", NULL, "list every name and warning", .is_set = &arguments.all},
        {"json", NULL, "report as JSON", .is_set = &arguments.as_json},
        {0},
    };
    command_parse(&arguments.words, command, options, argc, argv);
    int status = diff(command, &arguments);
    for (size_t i = 0; i < SIDES; i++)
        remote_close(&arguments.remotes[i]);
    cld_list_clear(&arguments.words);
    cld_list_clear(&arguments.allowed_folders);
    cld_list_clear(&arguments.check.ignore);
    return status;
}

const struct command diff_command = {
    "diff",
    "[OPTION]... BEFORE AFTER",
    "Compare two snapshots or class paths.\n"
    "Each side is one word: a.jar:b.jar, or a URL like http://host:8083/ns/shop@stable.\n"
    "The exit status is 1 if they differ.",
    run,
};
