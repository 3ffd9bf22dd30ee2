/* pin and unpin. */
#include "cli/api_command.h"

static cld_status make_pin(json_t **report, struct remote *remote, struct call *call,
                           const cld_list *words, cld_error *err)
{
    char *path = path_with("/pins/", words->items[0]);
    call->method = "PUT";
    call->path = path;
    cld_status status =
        call_with_snapshot(report, remote, call, words->count > 1 ? words->items[1] : NULL, err);
    free(path);
    return status;
}

static int run_pin(const struct command *command, int argc, char **argv)
{
    const struct api_command form = {1, 2, true, make_pin, print_snapshot_id};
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
                             const cld_list *words, cld_error *err)
{
    if (!words->count == !remote->selector)
        return cld_fail(err, CLD_INVALID, "name the pin once: after @, or as a word");
    char *path = path_with("/pins/", words->count ? words->items[0] : remote->selector);
    free(remote->selector);
    remote->selector = NULL;
    call->method = "DELETE";
    call->path = path;
    cld_status status = remote_call(report, remote, call, err);
    free(path);
    return status;
}

static int run_unpin(const struct command *command, int argc, char **argv)
{
    const struct api_command form = {0, 1, true, make_unpin, NULL};
    return run_api_command(command, &form, argc, argv);
}

const struct command unpin_command = {
    "unpin",
    "[OPTION]... URL NAME",
    "Remove a pin.\nIts snapshot stays for retention_days more.",
    run_unpin,
};
