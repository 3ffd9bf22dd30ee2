/* The whole configuration: the file, the variables and the command line together. */
#ifndef SERVER_CONFIG_CONFIG_H
#define SERVER_CONFIG_CONFIG_H

#include "server/config/access.h"
#include "server/config/definition.h"
#include "server/config/settings.h"

/* What the command line said. The strings are borrowed from it. */
struct invocation {
    const char *file;
    const char *flags[SETTING_COUNT];
    struct bare_loader bare;
    bool is_public;
};

struct config {
    struct settings settings;
    struct definition *definitions;
    size_t definition_count;
    struct rules rules;
};

cld_status config_load(struct config *out, const struct invocation *invocation, cld_error *err);

/* The same, for a file whose text the caller has read. */
cld_status config_parse(struct config *out, const struct invocation *invocation, const char *text,
                        size_t size, cld_error *err);

/*
 * For a configuration that was refused: its access rules alone, so that a fault elsewhere in the
 * file does not keep a revoked token alive. False if they cannot be made out, or decide nothing.
 */
bool config_salvage_rules(struct rules *out, const struct invocation *invocation,
                          struct access *in_force);

const struct definition *config_definition(const struct config *config, const char *name);
void config_clear(struct config *config);

#endif
