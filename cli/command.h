/* What the commands share: their options, their help and their exit statuses. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "loader/base/json.h"

enum exit_status {
    EXIT_FINE = 0,
    EXIT_FAILED = 1, /* A finding, or a failure. */
    EXIT_WRONG_USE = 2,
    EXIT_INCOMPLETE = 3, /* Of an inventory: something could not be read. */
    EXIT_UNSURE = 4,     /* Of a search: all was read, but something has no telling name. */
};

struct command {
    const char *name;
    const char *synopsis;
    const char *summary;
    int (*run)(const struct command *command, int argc, char **argv);
};

/* An option has `argument` and `value` or `values`, or else `is_set`. A list ends with a zeroed
 * one. */
struct command_option {
    const char *name;
    const char *argument;
    const char *help;
    const char **value;
    cld_list *values; /* For one that may be repeated. */
    bool *is_set;
    bool takes_options; /* Its value may begin with "--", as another program's option does. */
    bool is_letter;     /* It is written with one dash and its value attached, like -J-Xmx2g. */
};

extern const struct command serve_command, run_command, train_command, explain_command,
    check_command, diff_command, publish_command, history_command, rollback_command, pin_command,
    unpin_command, delete_command, retention_command, token_command, gc_command, verify_command,
    promote_command, canary_command, fleet_command, key_command, sign_command, trust_command,
    find_command, sbom_command;

/* Adds the words that are not options. Exits on --help, and on wrong use. */
void command_parse(cld_list *words, const struct command *command,
                   const struct command_option *options, int argc, char **argv);

/* The same, but the options end at the first other word: the rest are another program's. */
void command_parse_leading(cld_list *words, const struct command *command,
                           const struct command_option *options, int argc, char **argv);

/* Each prints the message and returns the exit status. */
int command_wrong_use(const struct command *command, const char *format, ...) CLD_PRINTF(2, 3);
int command_failed(const cld_error *err);

void print_json(const json_t *json);

/* The string at `key`, or "" if there is none: a report is printed whatever a server sent. */
const char *text_at(const json_t *object, const char *key);

/* The number at `key`, or 0. */
long long number_at(const json_t *object, const char *key);

/* The ending of a noun that follows this count. */
const char *plural(size_t count);

#endif
