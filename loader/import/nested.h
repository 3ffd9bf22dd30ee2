/* Wars and Spring Boot jars: their classes, and then their libraries in their own order. */
#ifndef CLD_IMPORT_NESTED_H
#define CLD_IMPORT_NESTED_H

#include "loader/import/import.h"

/* False for one that starts itself, or that merely carries such a folder: that is a plain jar. */
bool cld_is_nested_archive(const cld_jar *jar, const char *name);

/* The classes become a source called `name`. One level only: a library is a plain jar. */
cld_status cld_import_nested(cld_import *import, cld_loader_spec *loader, const cld_jar *jar,
                             const char *name, cld_error *err);

#endif
