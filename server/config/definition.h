/* A namespace as the configuration describes it: checked, but with no jar read yet. */
#ifndef SERVER_CONFIG_DEFINITION_H
#define SERVER_CONFIG_DEFINITION_H

#include "loader/import/import.h"
#include "loader/model/snapshot.h"

struct definition {
    char *name;
    json_t *json;
    char *directory; /* What its paths are relative to; NULL for the working directory. */
    char *place;     /* "FILE: namespaces.NAME", for errors; NULL for a command line's sources. */
};

cld_status definition_read(struct definition *out, const char *name, json_t *json, const char *file,
                           cld_error *err);

/* What a command line can say of one loader. The strings are borrowed. */
struct bare_loader {
    const char *name; /* NULL for app. */
    cld_list sources;
    cld_list module_path;
    cld_list agents;
    cld_list jvm_options;
    cld_list allowed_folders;
    const char *main_class; /* These three may be NULL. */
    const char *module;
    const char *startup;
};

/* Whether it names a program, and whether it says anything else about one. */
bool bare_loader_has_jars(const struct bare_loader *loader);
bool bare_loader_has_settings(const struct bare_loader *loader);

/* Clears its lists, for a caller that owns them. */
void bare_loader_clear(struct bare_loader *loader);

/* Bare sources mean namespace "default", with one loader. */
cld_status definition_of_sources(struct definition *out, const struct bare_loader *loader,
                                 cld_error *err);

/* Copies the sources into `import->store`. The warnings and the inputs are left in `import`. */
cld_status definition_build(cld_snapshot **out, const struct definition *definition,
                            cld_import *import, cld_error *err);

void definition_clear(struct definition *definition);

#endif
