/* The frame of a command that takes a namespace's URL and a few words, and makes API calls. */
#ifndef CLI_API_COMMAND_H
#define CLI_API_COMMAND_H

#include "cli/command.h"
#include "client/remote.h"

/* clang-format off */
#define IF_MATCH_OPTION(text) \
    {"if-match", "ID", "only if the URL stands for this snapshot; or give a revision", .value = &(text)}
#define MESSAGE_OPTION(text) {"message", "TEXT", "say why, for the history", .value = &(text)}
/* clang-format on */

struct api_arguments {
    const char *url; /* The namespace's, without any secret, for a command that a note suggests. */
    cld_list words;  /* After the URL. Borrowed. */
    void *own;       /* The form's. */
};

struct api_command {
    size_t min_words; /* After the URL. */
    size_t max_words;
    bool writes;                          /* And so takes --if-match. */
    bool is_logged;                       /* And so takes --message. */
    const struct command_option *options; /* Its own; may be NULL. */
    void *own;                            /* Where those are read to. */

    /* `call` comes with its `if_match` and `message` set. */
    cld_status (*make)(json_t **report, struct remote *remote, struct call *call,
                       const struct api_arguments *arguments, cld_error *err);
    void (*print)(const json_t *report); /* May be NULL. */
};

int run_api_command(const struct command *command, const struct api_command *form, int argc,
                    char **argv);

/* Makes the call with a snapshot as its body, or with none if `selector` is NULL. */
cld_status call_naming_snapshot(json_t **report, struct remote *remote, struct call *call,
                                const char *selector, cld_error *err);

/* The same for the namespace as a whole. The snapshot is `word`, else the URL's "@selector". */
cld_status call_with_snapshot(json_t **report, struct remote *remote, struct call *call,
                              const char *word, cld_error *err);

void print_snapshot_id(const json_t *report);

/* For a publish or a promotion. `as_first` comes before the name of one that had no snapshot. */
void print_arrival(const json_t *report, const char *verb, const char *as_first);

/* Its warnings, but not those in `said`; any canary that it ended; and then `print`, if any. */
void print_report(const json_t *report, const cld_list *said, void (*print)(const json_t *report));

/* If the report is of a retired namespace, says how and until when it can be brought back. */
void note_retirement(const json_t *report, const char *url);

#endif
