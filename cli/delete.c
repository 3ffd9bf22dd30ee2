#include "cli/api_command.h"
#include "loader/base/memory.h"

static cld_status make(json_t **report, struct remote *remote, struct call *call,
                       const cld_list *words, cld_error *err)
{
    /* That is how "$URL/$LOADER" looks when the variable is unset. */
    if (remote->has_empty_loader)
        return cld_fail(err, CLD_INVALID,
                        "to delete a whole namespace, end the URL at its name, without a slash");
    if (words->count && !remote->loader)
        return cld_fail(err, CLD_INVALID, "to delete a source, give its loader's URL");
    char *path = remote->loader ? cld_format("/loaders/%s", remote->loader) : NULL;
    if (words->count) {
        char *sources = cld_format("%s/sources/", path);
        free(path);
        path = path_with(sources, words->items[0]);
        free(sources);
    }
    call->method = "DELETE";
    call->path = path;
    cld_status status = remote_call(report, remote, call, err);
    free(path);
    return status;
}

static void print(const json_t *report)
{
    if (json_object_get(report, "snapshot"))
        print_snapshot_id(report);
}

static int run(const struct command *command, int argc, char **argv)
{
    const struct api_command form = {0, 1, true, make, print};
    return run_api_command(command, &form, argc, argv);
}

const struct command delete_command = {
    "delete",
    "[OPTION]... URL [FILE]",
    "Delete a namespace, a loader, or one of a loader's sources.\n"
    "The last two make a new snapshot, and can be rolled back. The first is for good:\n"
    "it takes the history with it, and is refused while the namespace has pins.",
    run,
};
