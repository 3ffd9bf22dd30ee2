/* Which class starts a loader. */
#ifndef CLD_MODEL_MAIN_CLASS_H
#define CLD_MODEL_MAIN_CLASS_H

#include "loader/model/snapshot.h"

/*
 * As java reads a name: without blanks around it, and with dots for slashes. The caller frees it.
 * NULL if there is none.
 */
char *cld_binary_name(const char *written);

/* The jar whose manifest counts: the first of the loader's own class path. Or NULL. */
const cld_source *cld_main_jar(const cld_loader *loader);

/*
 * The class to start from the class path: `asked`, which may be NULL, or else the loader's own.
 * Fails if there is none, or if no Java would find it. The caller frees the name.
 */
cld_status cld_choose_main_class(char **out, const cld_loader *loader, const char *asked,
                                 cld_error *err);

/* The same for a loader that has a `module`. The name is NULL if only a JDK can tell it. */
cld_status cld_choose_class_of_module(char **out, const cld_loader *loader, cld_error *err);

#endif
