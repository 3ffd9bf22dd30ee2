#include "cli/api_command.h"
#include "server/runtime/log.h"

static void note_what_changed(const json_t *report)
{
    const char *left = text_at(report, "left");
    if (*left && strcmp(left, text_at(report, "previous")) == 0)
        log_line("note", "%s%s went back from %.12s to %.12s",
                 *text_at(report, "pin") ? "@" : "the current snapshot", text_at(report, "pin"),
                 left, text_at(report, "snapshot"));
    if (json_is_true(json_object_get(report, "still_current")))
        log_line("note", "%.12s, which this left, is still the current snapshot", left);
    size_t i;
    json_t *pin;
    cld_buffer pins = {0};
    json_array_foreach (json_object_get(report, "still_pinned"), i, pin)
        if (json_is_string(pin))
            cld_buffer_printf(&pins, "%s@%s", pins.data ? ", " : "", json_string_value(pin));
    if (pins.data)
        log_line("note", "%.12s, which this left, is still named by %s", left, pins.data);
    cld_buffer_clear(&pins);
}

static cld_status make(json_t **report, struct remote *remote, struct call *call,
                       const struct api_arguments *arguments, cld_error *err)
{
    const char *word = arguments->words.count ? arguments->words.items[0] : NULL;
    if (remote->loader)
        log_line("warning", "a rollback moves the whole namespace, and not just %s",
                 remote->loader);
    call->method = "POST";
    call->path = "/rollback";
    CLD_TRY(cld_pin_in(remote->selector) ? call_naming_snapshot(report, remote, call, word, err)
                                         : call_with_snapshot(report, remote, call, word, err));
    note_what_changed(*report);
    return CLD_OK;
}

static int run(const struct command *command, int argc, char **argv)
{
    const struct api_command form = {.max_words = 1,
                                     .writes = true,
                                     .is_logged = true,
                                     .make = make,
                                     .print = print_snapshot_id};
    return run_api_command(command, &form, argc, argv);
}

const struct command rollback_command = {
    "rollback",
    "[OPTION]... URL[@PIN] [ID | PIN]",
    "Go back to an earlier snapshot, and print its id.\n"
    "It moves the URL's pin, or else the current snapshot. Without an id, each rollback steps\n"
    "one further back; during a canary, the first only ends that. It moves the whole namespace,\n"
    "and brings back one that was deleted.",
    run,
};
