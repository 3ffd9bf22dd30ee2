/* A JVM as a child process. */
#ifndef CLIENT_TRAIN_JVM_H
#define CLIENT_TRAIN_JVM_H

#include <stdint.h>

#include "loader/base/error.h"
#include "loader/base/list.h"

struct jvm_run {
    const cld_list *command;
    const cld_list *environment;
    const char *log;   /* A file for its output; or NULL, and it has our streams. */
    uint64_t limit_ms; /* After which it is asked to end, which is no failure; or 0. */
};

/*
 * Waits for it, and fails unless it succeeds. SIGINT and SIGTERM are passed on, and make this fail
 * once the JVM has gone.
 */
cld_status jvm_run(struct jvm_run run, cld_error *err);

#endif
