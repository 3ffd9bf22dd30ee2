/* A jar on a module path, as java.lang.module.ModuleFinder describes it. Immutable once read. */
#ifndef CLD_MODEL_MODULE_H
#define CLD_MODEL_MODULE_H

#include "loader/format/module_info.h"
#include "loader/model/snapshot.h"

struct cld_module {
    cld_module_info info;     /* With all its packages. Zeroed if it has a fault. */
    const cld_source *source; /* NULL for a JDK's module. */
    char *fault;              /* Why java refuses it; or NULL. */
    bool is_automatic;
    size_t number; /* Its position on the module path of the whole lineage. */
};

/*
 * Reads the loader's own module path, once it is indexed. Fails only if a jar cannot be read now.
 */
cld_status cld_modules_read(cld_loader *loader, cld_error *err);
void cld_modules_clear(cld_loader *loader);

/* NULL for a source that is not on a module path. */
const cld_module *cld_module_of(const cld_source *source);

/* Whether the package of a name like com/acme/Cart is the module's. */
bool cld_module_has_package_of(const cld_module *module, const char *name);

/* The first module in the lineage that has the name's package, and is marked in `among`, by its
 * number, unless that is NULL. */
const cld_module *cld_module_with_package_of(const cld_loader *loader, const char *name,
                                             const bool *among);

#endif
