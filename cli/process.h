/* What classd changes in its own process, and gives back to a program that takes its place. */
#ifndef CLI_PROCESS_H
#define CLI_PROCESS_H

#include "loader/base/error.h"
#include "loader/base/list.h"

/* First of all, before any thread starts. */
void process_adapt(void);

/*
 * Lets SIGINT and SIGTERM end the process even as number 1, which ignores what it does not handle.
 * Any other process dies of them as it is.
 */
void process_heed_termination(void);

/* As it was before process_adapt. */
char *const *process_given_environment(void);

/*
 * Runs the command as this process, with the environment and the signals that classd was given.
 * Returns only if that fails.
 */
cld_status process_become(const cld_list *command, cld_error *err);

#endif
