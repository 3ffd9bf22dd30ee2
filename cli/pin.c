/* pin and unpin. */
#include "cli/api_command.h"
#include "server/runtime/log.h"

static void note_way_back(const json_t *report, const char *url)
{
    const json_t *previous = json_object_get(report, "previous");
    if (json_is_string(previous) && !json_equal(previous, json_object_get(report, "snapshot")))
        log_line("note", "%s was at %.12s; to undo: classd pin %s %s %.12s", text_at(report, "pin"),
                 json_string_value(previous), url, text_at(report, "pin"),
                 json_string_value(previous));
}

static cld_status make_pin(json_t **report, struct remote *remote, struct call *call,
                           const struct api_arguments *arguments, cld_error *err)
{
    const cld_list *words = &arguments->words;
    char *path = path_with("/pins/", words->items[0]);
    call->method = "PUT";
    call->path = path;
    cld_status status =
        call_with_snapshot(report, remote, call, words->count > 1 ? words->items[1] : NULL, err);
    free(path);
    note_way_back(*report, arguments->url);
    return status;
}

static int run_pin(const struct command *command, int argc, char **argv)
{
    const struct api_command form = {.min_words = 1,
                                     .max_words = 2,
                                     .writes = true,
                                     .is_logged = true,
                                     .make = make_pin,
                                     .print = print_snapshot_id};
    return run_api_command(command, &form, argc, argv);
}

const struct command pin_command = {
    "pin",
    "[OPTION]... URL NAME [ID | PIN]",
    "Give a snapshot a name, as in shop@stable, and keep it for as long as it has one.\n"
    "The default is the current snapshot. A pin that exists is moved.",
    run_pin,
};

static cld_status make_unpin(json_t **report, struct remote *remote, struct call *call,
                             const struct api_arguments *arguments, cld_error *err)
{
    const cld_list *words = &arguments->words;
    if (!words->count == !remote->selector)
        return cld_fail(err, CLD_INVALID, "name the pin once: after @, or as a word");
    char *path = path_with("/pins/", words->count ? words->items[0] : remote->selector);
    struct remote plain = remote_at(remote, NULL);
    call->method = "DELETE";
    call->path = path;
    cld_status status = remote_call(report, &plain, call, err);
    free(path);
    note_way_back(*report, arguments->url);
    return status;
}

static int run_unpin(const struct command *command, int argc, char **argv)
{
    const struct api_command form = {
        .max_words = 1, .writes = true, .is_logged = true, .make = make_unpin};
    return run_api_command(command, &form, argc, argv);
}

const struct command unpin_command = {
    "unpin",
    "[OPTION]... URL NAME",
    "Remove a pin.\nIts snapshot stays for the namespace's retention, and can be pinned again.",
    run_unpin,
};
