#include "cli/api_command.h"
#include "loader/base/buffer.h"
#include "loader/format/names.h"
#include "server/runtime/log.h"

static cld_status make(json_t **report, struct remote *remote, struct call *call,
                       const struct api_arguments *arguments, cld_error *err)
{
    call->path = "/history";
    CLD_TRY(remote_call(report, remote, call, err));
    note_retirement(*report, arguments->url);
    return CLD_OK;
}

static void print(const json_t *report)
{
    size_t i;
    const char *pin;
    json_t *change, *pinned;
    json_array_foreach (json_object_get(report, "history"), i, change) {
        const char *id = text_at(change, "snapshot");
        cld_buffer line = {0};
        cld_buffer_printf(&line, "%.*s  %s  %-8s  %s", CLD_MIN_ID_PREFIX_LENGTH, id,
                          text_at(change, "time"), text_at(change, "action"),
                          text_at(change, "actor"));
        if (json_is_true(json_object_get(change, "current")))
            cld_buffer_append_text(&line, "  (current)");
        if (json_is_true(json_object_get(change, "deleted")))
            cld_buffer_append_text(&line, "  (deleted)");
        json_object_foreach (json_object_get(report, "pins"), pin, pinned)
            if (json_equal(pinned, json_object_get(change, "snapshot")))
                cld_buffer_printf(&line, "  @%s", pin);
        print_line(stdout, "%s", line.data);
        cld_buffer_clear(&line);
    }
    /* Not on stdout, where a script takes each line for a snapshot. */
    fflush(stdout);
    if (json_object_get(report, "retention_days"))
        log_line("note", "the retention is %lld days", number_at(report, "retention_days"));
}

static int run(const struct command *command, int argc, char **argv)
{
    return run_api_command(command, &(struct api_command){.make = make, .print = print}, argc,
                           argv);
}

const struct command history_command = {
    "history",
    "[OPTION]... URL",
    "List a namespace's retained snapshots, newest first, with their pins.",
    run,
};
