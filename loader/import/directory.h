/* A directory of classes and resources, packed into a jar. */
#ifndef CLD_IMPORT_DIRECTORY_H
#define CLD_IMPORT_DIRECTORY_H

#include "loader/import/import.h"

/* `root` is absolute and free of symlinks. */
cld_status cld_import_directory(cld_import *import, cld_loader_spec *loader, const char *root,
                                const char *name, cld_error *err);

#endif
