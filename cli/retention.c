#include <string.h>

#include "cli/api_command.h"
#include "loader/base/limits.h"
#include "server/runtime/log.h"

static cld_status show(json_t **report, struct remote *remote, struct call *call, cld_error *err)
{
    json_t *history = NULL;
    call->path = "/history";
    CLD_TRY(remote_call(&history, remote, call, err));
    *report = json_pack("{s:s, s:O}", "name", remote->ns, "retention_days",
                        json_object_get(history, "retention_days"));
    json_decref(history);
    return *report ? CLD_OK
                   : cld_fail(err, CLD_CONFLICT, "%s does not tell its retention; upgrade it",
                              remote->server);
}

static cld_status make(json_t **report, struct remote *remote, struct call *call,
                       const struct api_arguments *arguments, cld_error *err)
{
    const bool purges = *(const bool *)arguments->own;
    if (remote->loader || remote->selector)
        return cld_fail(err, CLD_INVALID,
                        "a retention is the whole namespace's; end the URL there");
    if (arguments->words.count == 0)
        return purges ? cld_fail(err, CLD_INVALID, "--purge goes with DAYS")
                      : show(report, remote, call, err);
    const char *days = arguments->words.items[0];
    json_int_t number = strtoll(days, NULL, 10);
    if (days[strspn(days, "0123456789")] || number > CLD_MAX_RETENTION_DAYS)
        return cld_fail(err, CLD_INVALID, "DAYS is a whole number from 0 to %d",
                        CLD_MAX_RETENTION_DAYS);
    json_t *body = json_pack("{s:I}", "retention_days", number);
    call->method = "PUT";
    call->path = purges ? "/retention?purge=true" : "/retention";
    call->body = body;
    cld_status status = remote_call(report, remote, call, err);
    json_decref(body);
    size_t expiring = json_array_size(json_object_get(*report, "expiring"));
    if (expiring > 0)
        log_line("note",
                 "the next collection removes %zu of the snapshots; until then, to undo: "
                 "classd retention %s %lld",
                 expiring, arguments->url, number_at(*report, "previous"));
    return status;
}

static void print(const json_t *report)
{
    print_line(stdout, "%lld", number_at(report, "retention_days"));
}

static int run(const struct command *command, int argc, char **argv)
{
    bool purges = false;
    const struct command_option options[] = {
        {"purge", NULL, "allow a shorter one, under which snapshots go sooner", .is_set = &purges},
        {0},
    };
    const struct api_command form = {.max_words = 1,
                                     .writes = true,
                                     .options = options,
                                     .own = &purges,
                                     .make = make,
                                     .print = print};
    return run_api_command(command, &form, argc, argv);
}

const struct command retention_command = {
    "retention",
    "[OPTION]... URL [DAYS]",
    "Print or set how many days a namespace keeps a snapshot after its last use.\n"
    "Shortening it needs --purge.",
    run,
};
