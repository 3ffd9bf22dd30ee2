#include "cli/api_command.h"

#include <string.h>

#include "loader/base/memory.h"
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
    char *url = cld_format("%s/ns/%s", remote.server, remote.ns);
    const struct api_arguments arguments = {url, {words->items + 1, words->count - 1}, form->own};
    cld_status status = form->make(&report, &remote, call, &arguments, &err);
    free(url);
    if (status == CLD_OK)
        print_report(report, &(cld_list){0}, as_json ? print_json : form->print);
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
    struct command_option *options = NULL;
    size_t count = 0;
    for (const struct command_option *own = form->options; own && own->name; own++)
        *CLD_PUSH(options, count) = *own;
    if (form->writes)
        *CLD_PUSH(options, count) = (struct command_option)IF_MATCH_OPTION(call.if_match);
    if (form->is_logged)
        *CLD_PUSH(options, count) = (struct command_option)MESSAGE_OPTION(call.message);
    *CLD_PUSH(options, count) =
        (struct command_option){"json", NULL, "report as JSON", .is_set = &as_json};
    *CLD_PUSH(options, count) = (struct command_option){0};
    cld_list words = {0};
    command_parse(&words, command, options, argc, argv);
    int status = call_and_print(command, form, &words, &call, as_json);
    free(options);
    cld_list_clear(&words);
    return status;
}

cld_status call_naming_snapshot(json_t **report, struct remote *remote, struct call *call,
                                const char *selector, cld_error *err)
{
    json_t *body = selector ? json_pack("{s:o}", "snapshot", cld_json_from_text(selector)) : NULL;
    call->body = body;
    cld_status status = remote_call(report, remote, call, err);
    json_decref(body);
    return status;
}

cld_status call_with_snapshot(json_t **report, struct remote *remote, struct call *call,
                              const char *word, cld_error *err)
{
    if (word && remote->selector)
        return cld_fail(err, CLD_INVALID, "name the snapshot once: after @, or as a word");
    struct remote plain = remote_at(remote, NULL);
    return call_naming_snapshot(report, &plain, call, word ? word : remote->selector, err);
}

void print_snapshot_id(const json_t *report)
{
    print_line(stdout, "%s", text_at(report, "snapshot"));
}

void print_arrival(const json_t *report, const char *verb, const char *as_first)
{
    const json_t *uploaded = json_object_get(report, "uploaded");
    long long files = number_at(uploaded, "blobs");
    const char *pin = cld_json_text_at(report, "pin");
    bool is_new = !*text_at(report, "previous");
    cld_buffer line = {0};
    if (!json_is_true(json_object_get(report, "changed")))
        cld_buffer_printf(&line, pin ? "Already at @%s" : "Already current%s", pin ? pin : "");
    else if (pin)
        cld_buffer_printf(&line, "%s to %s@%s", verb, is_new ? "the new pin " : "", pin);
    else
        cld_buffer_printf(&line, "%s%s%s", verb, is_new ? as_first : "",
                          is_new ? text_at(report, "name") : "");
    print_line(stderr, "%s; %lld file%s uploaded, %.1f MB", line.data, files, files == 1 ? "" : "s",
               (double)number_at(uploaded, "bytes") / 1e6);
    cld_buffer_clear(&line);
    print_snapshot_id(report);
}

void print_report(const json_t *report, const cld_list *said, void (*print)(const json_t *report))
{
    size_t i;
    json_t *warning;
    json_array_foreach (json_object_get(report, "warnings"), i, warning)
        if (json_is_string(warning) && !cld_list_contains(said, json_string_value(warning)))
            log_line("warning", "%s", json_string_value(warning));
    const json_t *canary = json_object_get(report, "canary_ended");
    if (canary)
        log_line("note", "the canary of @%s, at %lld%%, has ended", text_at(canary, "pin"),
                 number_at(canary, "percent"));
    if (print)
        print(report);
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
