/* The frame of gc and verify: each namespace of a running server, or of a data folder at rest. */
#ifndef CLI_MAINTENANCE_H
#define CLI_MAINTENANCE_H

#include "cli/command.h"
#include "server/config/config.h"
#include "server/namespace/namespace.h"

struct maintenance {
    struct invocation invocation; /* --config, --data and the like; its sources are the words. */
    bool as_json;
    bool dry_run;

    const char *remote_path;
    cld_status (*at_rest)(json_t **report, struct namespace *ns,
                          const struct maintenance *maintenance, const struct settings *settings,
                          cld_error *err);
    void (*print)(const json_t *report); /* One namespace's. */
};

/* Fails if a namespace does, or reports "ok": false; the others are still done. */
int run_maintenance(const struct command *command, struct maintenance *maintenance,
                    const struct command_option *options, int argc, char **argv);

#endif
