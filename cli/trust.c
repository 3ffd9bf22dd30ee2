#include "cli/api_command.h"
#include "loader/signing/key.h"
#include "server/runtime/log.h"

static cld_status read_key_ids(json_t *ids, const cld_list *files, cld_error *err)
{
    cld_keyring ring = {0};
    cld_status status = CLD_OK;
    for (size_t i = 0; status == CLD_OK && i < files->count; i++)
        status = cld_keyring_add_file(&ring, files->items[i], err);
    for (size_t i = 0; i < ring.count; i++)
        json_array_append_new(ids, json_string(cld_key_id(ring.keys[i]).hex));
    cld_keyring_clear(&ring);
    return status;
}

static cld_status show(json_t **report, struct remote *remote, const struct call *call,
                       cld_error *err)
{
    if (call->if_match)
        return cld_fail(err, CLD_INVALID, "--if-match goes with files of keys, or with --none");
    json_t *history = NULL;
    CLD_TRY(remote_call(&history, remote, &(struct call){.path = "/history"}, err));
    *report = json_pack("{s:s, s:O*, s:O*}", "name", remote->ns, "revision",
                        json_object_get(history, "revision"), "trusted_keys",
                        json_object_get(history, "trusted_keys"));
    json_decref(history);
    return CLD_OK;
}

static cld_status make(json_t **report, struct remote *remote, struct call *call,
                       const struct api_arguments *arguments, cld_error *err)
{
    const bool trusts_none = *(const bool *)arguments->own;
    if (trusts_none && arguments->words.count)
        return cld_fail(err, CLD_INVALID, "give files of keys, or --none");
    if (!trusts_none && !arguments->words.count)
        return show(report, remote, call, err);
    json_t *body = json_pack("{s:[]}", "trusted_keys");
    call->method = "PUT";
    call->path = "/trust";
    call->body = body;
    cld_status status = read_key_ids(json_object_get(body, "trusted_keys"), &arguments->words, err);
    if (status == CLD_OK)
        status = remote_call(report, remote, call, err);
    json_decref(body);
    return status;
}

static void print(const json_t *report)
{
    size_t i;
    json_t *text, *ids = json_object_get(report, "trusted_keys");
    json_array_foreach (ids, i, text)
        if (json_is_string(text))
            print_line(stdout, "%s", json_string_value(text));
    fflush(stdout);
    if (json_array_size(ids) == 0)
        log_line("note", "%s takes unsigned versions", text_at(report, "name"));
    json_array_foreach (json_object_get(report, "unsigned"), i, text)
        if (json_is_string(text))
            log_line("warning",
                     "%s is still served, but none of these keys has signed it, so no rollback can "
                     "go there; see classd sign",
                     json_string_value(text));
}

static int run(const struct command *command, int argc, char **argv)
{
    bool trusts_none = false;
    const struct command_option options[] = {
        {"none", NULL, "take unsigned versions again", .is_set = &trusts_none},
        {0},
    };
    const struct api_command form = {.max_words = SIZE_MAX,
                                     .writes = true,
                                     .options = options,
                                     .own = &trusts_none,
                                     .make = make,
                                     .print = print};
    return run_api_command(command, &form, argc, argv);
}

const struct command trust_command = {
    "trust",
    "[OPTION]... URL [FILE]...",
    "Make a namespace refuse versions that none of these public keys has signed.\n"
    "The keys in the files replace the earlier ones, and their ids are printed. Without a file\n"
    "it only prints them. This catches mistakes; only a client's --trust guards against a server.",
    run,
};
