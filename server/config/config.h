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

const struct definition *config_definition(const struct config *config, const char *name);
void config_clear(struct config *config);

#endif
