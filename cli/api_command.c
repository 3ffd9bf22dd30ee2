#include "cli/api_command.h"

#include "server/runtime/log.h"

static int call_and_print(const struct command *command, const struct api_command *form,
                          const cld_list *words, struct call *call, bool as_json)
{
    if (words->count <= form->min_words || words->count - 1 > form->max_words)
        return command_wrong_use(command, "wrong number of arguments");
    if (cld_list_contains(words, ""))
        return command_wrong_use(command, "an argument is empty; is a variable unset?");
    struct remote remote = {0};
    cld_error err;
    if (remote_open_namespace(&remote, words->items[0], &err) != CLD_OK)
        return command_wrong_use(command, "%s", err.message);

    json_t *report = NULL;
    const cld_list rest = {words->items + 1, words->count - 1};
    cld_status status = form->make(&report, &remote, call, &rest, &err);
    if (status == CLD_OK && (as_json || form->print))
        (as_json ? print_json : form->print)(report);
    json_decref(report);
    remote_close(&remote);
    if (status == CLD_INVALID)
        return command_wrong_use(command, "%s", err.message);
    return status == CLD_OK ? EXIT_FINE : command_failed(&err);
}

int run_api_command(const struct command *command, const struct api_command *form, int argc,
                    char **argv)
{
    struct call call = {0};
    bool as_json = false;
    const struct command_option options[] = {
        {"if-match", "ID", "only if this snapshot is current", .value = &call.if_match},
        {"json", NULL, "report as JSON", .is_set = &as_json},
        {0},
    };
    cld_list words = {0};
    command_parse(&words, command, form->writes ? options : options + 1, argc, argv);
    int status = call_and_print(command, form, &words, &call, as_json);
    cld_list_clear(&words);
    return status;
}

cld_status call_with_snapshot(json_t **report, struct remote *remote, struct call *call,
                              const char *word, cld_error *err)
{
    if (word && remote->selector)
        return cld_fail(err, CLD_INVALID, "name the snapshot once: after @, or as a word");
    const char *selector = word ? word : remote->selector;
    json_t *body = selector ? json_pack("{s:o}", "snapshot", cld_json_from_text(selector)) : NULL;
    free(remote->selector);
    remote->selector = NULL;
    call->body = body;
    cld_status status = remote_call(report, remote, call, err);
    json_decref(body);
    return status;
}

void print_snapshot_id(const json_t *report)
{
    print_line(stdout, "%s", text_at(report, "snapshot"));
}
