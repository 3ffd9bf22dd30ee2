/* One loader's class path: URLClassPath's depth-first walk over Class-Path. */
#ifndef CLD_IMPORT_CLASS_PATH_H
#define CLD_IMPORT_CLASS_PATH_H

#include "loader/import/import.h"

/* Adds the files and directories that the operator named, each followed by all that it brings. */
cld_status cld_import_class_path(cld_import *import, cld_loader_spec *loader, const cld_list *paths,
                                 cld_error *err);

#endif
