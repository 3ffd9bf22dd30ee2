/* Which modules a JVM resolves when it starts a loader, with the command that classd run gives. */
#ifndef CLD_MODEL_MODULE_GRAPH_H
#define CLD_MODEL_MODULE_GRAPH_H

#include "loader/model/module.h"

/* It borrows the modules, and is immutable once resolved. */
struct cld_module_graph {
    const cld_module **modules; /* The lineage's module path, by number, and then the JDK's. */
    bool *is_resolved;          /* By the same position. */
    size_t count;
    json_t *by_name; /* The position of the module that wins the name. */
    cld_list roots;  /* The names that the command asks for, whether or not they exist. */
};

typedef struct {
    const cld_loader *loader;
    bool starts_class;     /* Although the loader may name a module to start. */
    const cld_module *jdk; /* Without them, the JDK is taken to use every service of its own. */
    size_t jdk_count;
} cld_module_start;

cld_module_graph *cld_module_graph_resolve(cld_module_start start);
void cld_module_graph_free(cld_module_graph *graph);

/* The module that wins the name, resolved or not; or NULL. */
const cld_module *cld_module_graph_find(const cld_module_graph *graph, const char *name);
bool cld_module_graph_has(const cld_module_graph *graph, const cld_module *module);

/* For a module that no JDK at hand can be asked about. */
bool cld_may_be_jdk_module(const char *name);

/*
 * Why the module system keeps the loader from a name that this source of its lineage has, for the
 * caller to free; NULL if it does not.
 */
char *cld_why_modules_hide(const cld_loader *loader, const cld_source *source, const char *name);

#endif
