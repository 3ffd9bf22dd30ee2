#include "cli/api_command.h"
#include "loader/base/buffer.h"
#include "loader/format/names.h"
#include "server/runtime/log.h"

static cld_status make(json_t **report, struct remote *remote, struct call *call,
                       const struct api_arguments *arguments, cld_error *err)
{
    call->path = *(const bool *)arguments->own ? "/history?all=true" : "/history";
    CLD_TRY(remote_call(report, remote, call, err));
    note_retirement(*report, arguments->url);
    return CLD_OK;
}

/* Says what an entry is about, unless it moved the ref that was asked for. */
static bool append_subject(cld_buffer *line, const json_t *entry, const json_t *report)
{
    const json_t *attachment = json_object_get(entry, "attachment");
    const char *pin = cld_json_text_at(entry, "pin");
    if (attachment)
        cld_buffer_printf(line, "  %s %s", text_at(attachment, "kind"),
                          text_at(attachment, "name"));
    else if (json_object_get(entry, "percent"))
        cld_buffer_printf(line, "  @%s at %lld%%", text_at(entry, "pin"),
                          number_at(entry, "percent"));
    else if (pin && !json_object_get(report, "pin"))
        cld_buffer_printf(line, "  on @%s", pin);
    else
        return false;
    return true;
}

static void append_refs(cld_buffer *line, const json_t *entry, const json_t *report)
{
    const char *pin;
    json_t *pinned;
    if (json_is_true(json_object_get(entry, "current")) && !json_object_get(report, "pin"))
        cld_buffer_append_text(line, "  (current)");
    if (json_is_true(json_object_get(entry, "deleted")))
        cld_buffer_append_text(line, "  (deleted)");
    json_object_foreach (json_object_get(report, "pins"), pin, pinned)
        if (json_equal(pinned, json_object_get(entry, "snapshot")))
            cld_buffer_printf(line, "  @%s", pin);
}

static void print_entry(const json_t *entry, const json_t *report)
{
    const char *id = cld_json_text_at(entry, "snapshot"), *message = text_at(entry, "message");
    cld_buffer line = {0};
    cld_buffer_printf(&line, "%.*s  %s  %-8s  %s", CLD_MIN_ID_PREFIX_LENGTH,
                      id ? id : text_at(entry, "from"), text_at(entry, "time"),
                      text_at(entry, "action"), text_at(entry, "actor"));
    if (!append_subject(&line, entry, report))
        append_refs(&line, entry, report);
    if (*message)
        cld_buffer_printf(&line, "  \"%s\"", message);
    print_line(stdout, "%s", line.data);
    cld_buffer_clear(&line);
}

static void print(const json_t *report)
{
    size_t i;
    json_t *entry;
    json_array_foreach (json_object_get(report, "history"), i, entry)
        print_entry(entry, report);
    /* Not on stdout, where a script takes each line for a snapshot. */
    fflush(stdout);
    const json_t *canary = json_object_get(report, "canary");
    if (json_is_object(canary))
        log_line("note", "a canary gives @%s to %lld%% of the instances", text_at(canary, "pin"),
                 number_at(canary, "percent"));
    if (json_object_get(report, "revision"))
        log_line("note", "the retention is %lld days, and the revision is %lld",
                 number_at(report, "retention_days"), number_at(report, "revision"));
}

static int run(const struct command *command, int argc, char **argv)
{
    bool lists_all = false;
    const struct command_option options[] = {
        {"all", NULL, "also list pins, canaries, signatures and archives", .is_set = &lists_all},
        {0},
    };
    const struct api_command form = {
        .options = options, .own = &lists_all, .make = make, .print = print};
    return run_api_command(command, &form, argc, argv);
}

const struct command history_command = {
    "history",
    "[OPTION]... URL[@PIN]",
    "List where the current snapshot, or a pin, has been, newest first.",
    run,
};
