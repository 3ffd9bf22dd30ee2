#include "cli/api_command.h"

#include <string.h>

#include "loader/base/memory.h"
#include "server/runtime/log.h"

static int call_and_print(const struct command *command, const struct api_command *form,
                          const cld_list *words, struct call *call, bool as_json, bool purges)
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
    char *url = cld_format("%s/ns/%s", remote.server, remote.ns);
    const struct api_arguments arguments = {url, {words->items + 1, words->count - 1}, purges};
    cld_status status = form->make(&report, &remote, call, &arguments, &err);
    free(url);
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
    bool as_json = false, purges = false;
    struct command_option options[4] = {0}, *option = options;
    if (form->writes)
        *option++ = (struct command_option){"if-match", "ID", "only if this snapshot is current",
                                            .value = &call.if_match};
    if (form->purge_help)
        *option++ = (struct command_option){"purge", NULL, form->purge_help, .is_set = &purges};
    *option = (struct command_option){"json", NULL, "report as JSON", .is_set = &as_json};
    cld_list words = {0};
    command_parse(&words, command, options, argc, argv);
    int status = call_and_print(command, form, &words, &call, as_json, purges);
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

void note_retirement(const json_t *report, const char *url)
{
    const json_t *retired = json_object_get(report, "retired");
    if (retired)
        log_line("note", "the namespace %s is retired: %s. Until %s, to undo: classd rollback %s",
                 text_at(report, "name"),
                 strcmp(text_at(retired, "action"), "delete") == 0
                     ? "it was deleted, and nothing of it is served"
                     : "it left the configuration, and is served only by id and pin",
                 text_at(retired, "until"), url);
}
