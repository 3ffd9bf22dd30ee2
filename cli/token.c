#include <string.h>
#include <unistd.h>

#include "cli/command.h"
#include "loader/base/memory.h"
#include "server/config/access.h"

static void add_grant(json_t *entry, const char *key, const char *namespaces)
{
    if (!namespaces)
        return;
    cld_list names = {0};
    cld_list_add_split(&names, namespaces, ", ");
    json_object_set_new(entry, key, cld_json_from_list(&names));
    cld_list_clear(&names);
}

/* The server's own reader says whether the entry is right. */
static cld_status check_entry(json_t *entry, cld_error *err)
{
    json_t *config = json_pack("{s:[O]}", "tokens", entry);
    struct rules rules = {0};
    cld_status status = rules_read(&rules, config, false, err);
    rules_clear(&rules);
    json_decref(config);
    return status;
}

static void print(const char *token, json_t *entry, bool as_json)
{
    if (as_json) {
        json_t *report = json_pack("{s:s, s:O}", "token", token, "entry", entry);
        print_json(report);
        json_decref(report);
        return;
    }
    fputs("Add this to \"tokens\" in the configuration, and reload:\n\n  ", stderr);
    json_dumpf(entry, stderr, 0);
    fputs("\n\nThe token is stored nowhere, and is shown only now:\n\n", stderr);
    puts(token);
}

static int run(const struct command *command, int argc, char **argv)
{
    const char *name = NULL, *read = NULL, *publish = NULL;
    bool as_json = false;
    const struct command_option options[] = {
        {"read", "NS,NS", "the namespaces that it may read; '*' for all", .value = &read},
        {"publish", "NS,NS", "those that it may also change", .value = &publish},
        {"name", "NAME", "who it is, in the history and the logs", .value = &name},
        {"json", NULL, "print the token and its entry as JSON", .is_set = &as_json},
        {0},
    };
    cld_list words = {0};
    command_parse(&words, command, options, argc, argv);
    size_t word_count = words.count;
    cld_list_clear(&words);
    if (word_count || (!read && !publish))
        return command_wrong_use(command, "say what it grants, like --read shop or --publish shop");

    unsigned char random[32];
    cld_error err;
    if (getentropy(random, sizeof random) != 0 && cld_fail_errno(&err, "no random bytes"))
        return command_failed(&err);
    char *token = cld_format("classd_%.40s", cld_digest_of(random, sizeof random).hex);
    json_t *entry = json_pack("{s:o*, s:s}", "name", name ? cld_json_from_text(name) : NULL,
                              "sha256", cld_digest_of(token, strlen(token)).hex);
    add_grant(entry, "read", read);
    add_grant(entry, "publish", publish);
    int status = EXIT_FINE;
    if (check_entry(entry, &err) == CLD_OK)
        print(token, entry, as_json);
    else
        status = command_wrong_use(command, "%s", err.message + strlen("tokens[0]: "));
    json_decref(entry);
    free(token);
    return status;
}

const struct command token_command = {
    "token",
    "[OPTION]...",
    "Make a token, and the entry for it that goes into the configuration.\n"
    "The token is alone on stdout.",
    run,
};
