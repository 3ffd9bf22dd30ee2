/* The words that java is given, and two ways to write them down. */
#ifndef CLIENT_START_ARGUMENTS_H
#define CLIENT_START_ARGUMENTS_H

#include "client/start/plan.h"
#include "loader/store/description.h"

struct arguments {
    const cld_description *lineage;
    const char *loader;
    const char *ns;
    const cld_digest *snapshot;
    const char *tree;
    const struct plan *plan;
    const cld_list *user_options;
};

/* Refuses an option of the user's that java would take for the main class, or would ignore. */
cld_status arguments_check_user_options(const cld_list *options, cld_error *err);

/*
 * Adds all that comes between "java" and the application's own arguments: first the options, and
 * then the words that say where the program is and what starts.
 */
cld_status arguments_add(cld_list *out, cld_list *program, const struct arguments *arguments,
                         cld_error *err);

/* For java @FILE. Readers see the old file or the new; a link or a device is written through. */
cld_status arguments_write_file(const char *path, const cld_list *words, cld_error *err);

/* For a person, as a shell would read them, but without values that may be secrets. */
char *arguments_describe(const cld_list *words);

#endif
