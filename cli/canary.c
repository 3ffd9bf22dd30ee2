#include <string.h>

#include "cli/api_command.h"
#include "server/runtime/log.h"

static cld_status read_percent(int *out, const char *text, cld_error *err)
{
    size_t digits = strspn(text, "0123456789");
    bool is_number =
        digits >= 1 && digits <= 3 && (!text[digits] || strcmp(text + digits, "%") == 0);
    *out = is_number ? (int)strtol(text, NULL, 10) : -1;
    if (*out >= 0 && *out <= 100)
        return CLD_OK;
    return cld_fail(err, CLD_INVALID,
                    "the share is a whole percentage from 0 to 100, not \"%.40s\"", text);
}

static cld_status make(json_t **report, struct remote *remote, struct call *call,
                       const struct api_arguments *arguments, cld_error *err)
{
    const cld_list *words = &arguments->words;
    if ((words->count == 2) == (remote->selector != NULL))
        return cld_fail(err, CLD_INVALID, "name the pin once, and then the share, as in: next 10");
    const char *pin = remote->selector ? remote->selector : words->items[0];
    int percent;
    CLD_TRY(read_percent(&percent, words->items[words->count - 1], err));
    json_t *body =
        json_pack("{s:o, s:i}", "pin", cld_json_from_text(pin + (*pin == '@')), "percent", percent);
    struct remote plain = remote_at(remote, NULL);
    call->method = "PUT";
    call->path = "/canary";
    call->body = body;
    cld_status status = remote_call(report, &plain, call, err);
    json_decref(body);
    return status;
}

static void print(const json_t *report)
{
    const char *id = text_at(report, "snapshot"), *current = text_at(report, "current");
    long long percent = number_at(report, "percent");
    if (percent == 0) {
        print_line(stdout, "Every instance gets %.12s, the current snapshot.", current);
        return;
    }
    print_line(stdout,
               "%lld%% of the instances get %.12s (@%s) at their next start; the rest get %.12s.",
               percent, id, text_at(report, "pin"), current);
}

static int run(const struct command *command, int argc, char **argv)
{
    const struct api_command form = {.min_words = 1,
                                     .max_words = 2,
                                     .writes = true,
                                     .is_logged = true,
                                     .make = make,
                                     .print = print};
    return run_api_command(command, &form, argc, argv);
}

const struct command canary_command = {
    "canary",
    "[OPTION]... URL PIN PERCENT",
    "Give a pin's snapshot, in place of the current one, to a share of the instances.\n"
    "An instance's name decides, so raising the share moves nobody back. A share of 0 ends\n"
    "the canary, and so does a promotion, a rollback or a new current snapshot.",
    run,
};
