#include "cli/api_command.h"
#include "loader/base/memory.h"
#include "server/runtime/log.h"

static cld_status make(json_t **report, struct remote *remote, struct call *call,
                       const struct api_arguments *arguments, cld_error *err)
{
    const cld_list *words = &arguments->words;
    const bool purges = *(const bool *)arguments->own;
    /* That is how "$URL/$LOADER" looks when the variable is unset. */
    if (remote->has_empty_loader)
        return cld_fail(err, CLD_INVALID,
                        "to delete a whole namespace, end the URL at its name, without a slash");
    if (words->count && !remote->loader)
        return cld_fail(err, CLD_INVALID, "to delete a source, give its loader's URL");
    if (purges && remote->loader)
        return cld_fail(err, CLD_INVALID, "--purge is for a whole namespace; end the URL there");
    char *path = remote->loader ? cld_format("/loaders/%s", remote->loader) : NULL;
    if (words->count) {
        char *sources = cld_format("%s/sources/", path);
        free(path);
        path = path_with(sources, words->items[0]);
        free(sources);
    }
    call->method = "DELETE";
    /* Said outright, since a server that can only destroy then refuses the argument. */
    const char *purge = purges ? "?purge=true" : "?purge=false";
    call->path = path ? path : purge;
    cld_status status = remote_call(report, remote, call, err);
    free(path);
    CLD_TRY(status);
    note_retirement(*report, arguments->url);
    if (purges)
        log_line("note", "the namespace %s is destroyed, with all its history", remote->ns);
    else if (json_is_true(json_object_get(*report, "changed")) && *text_at(*report, "previous"))
        log_line("note", "to undo: classd rollback %s%s%s %.12s", arguments->url,
                 remote->selector ? "@" : "", text_at(*report, "pin"),
                 text_at(*report, "previous"));
    return CLD_OK;
}

static void print(const json_t *report)
{
    if (json_object_get(report, "snapshot"))
        print_snapshot_id(report);
}

static int run(const struct command *command, int argc, char **argv)
{
    bool purges = false;
    const struct command_option options[] = {
        {"purge", NULL, "destroy the namespace and its history, for good", .is_set = &purges},
        {0},
    };
    const struct api_command form = {.max_words = 1,
                                     .writes = true,
                                     .is_logged = true,
                                     .options = options,
                                     .own = &purges,
                                     .make = make,
                                     .print = print};
    return run_api_command(command, &form, argc, argv);
}

const struct command delete_command = {
    "delete",
    "[OPTION]... URL [FILE]",
    "Delete a namespace, a loader, or one of a loader's sources.\n"
    "A rollback undoes each. A deleted namespace is retired: nothing of it is served, and its\n"
    "history stays for its retention, or for a day if that is 0. Its pins must go first.",
    run,
};
