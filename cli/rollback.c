#include "cli/api_command.h"
#include "server/runtime/log.h"

static cld_status make(json_t **report, struct remote *remote, struct call *call,
                       const struct api_arguments *arguments, cld_error *err)
{
    const cld_list *words = &arguments->words;
    if (remote->loader)
        log_line("warning", "a rollback moves the whole namespace, and not just %s",
                 remote->loader);
    call->method = "POST";
    call->path = "/rollback";
    return call_with_snapshot(report, remote, call, words->count ? words->items[0] : NULL, err);
}

static int run(const struct command *command, int argc, char **argv)
{
    const struct api_command form = {
        .max_words = 1, .writes = true, .make = make, .print = print_snapshot_id};
    return run_api_command(command, &form, argc, argv);
}

const struct command rollback_command = {
    "rollback",
    "[OPTION]... URL [ID | PIN]",
    "Make an earlier snapshot current, and print its id.\n"
    "Without an id, each rollback steps one further back. It moves the whole namespace,\n"
    "and brings back one that was deleted.",
    run,
};
