/* The frame of a command that takes a namespace's URL and a few words, and makes API calls. */
#ifndef CLI_API_COMMAND_H
#define CLI_API_COMMAND_H

#include "cli/command.h"
#include "client/remote.h"

struct api_arguments {
    const char *url; /* The namespace's, without any secret, for a command that a note suggests. */
    cld_list words;  /* After the URL. Borrowed. */
    bool purges;
};

struct api_command {
    size_t min_words; /* After the URL. */
    size_t max_words;
    bool writes;            /* And so takes --if-match. */
    const char *purge_help; /* NULL unless it takes --purge. */

    /* `call` comes with its `if_match` set. */
    cld_status (*make)(json_t **report, struct remote *remote, struct call *call,
                       const struct api_arguments *arguments, cld_error *err);
    void (*print)(const json_t *report); /* May be NULL. */
};

int run_api_command(const struct command *command, const struct api_command *form, int argc,
                    char **argv);

/* Makes the call with a snapshot as its body: `word`, else the URL's "@selector", else none. */
cld_status call_with_snapshot(json_t **report, struct remote *remote, struct call *call,
                              const char *word, cld_error *err);

void print_snapshot_id(const json_t *report);

/* If the report is of a retired namespace, says how and until when it can be brought back. */
void note_retirement(const json_t *report, const char *url);

#endif
