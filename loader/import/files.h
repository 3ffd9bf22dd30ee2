/* Copies archives into the store: each once in an import, and many at a time. */
#ifndef CLD_IMPORT_FILES_H
#define CLD_IMPORT_FILES_H

#include "loader/import/import.h"

cld_status cld_import_file(cld_blob *out, cld_import *import, const char *real_path,
                           cld_error *err);

/*
 * Copies and opens the regular files among these on every core, so that cld_import_file finds its
 * work done. It stops at a failure, which that call then meets again, and reports in its place.
 */
void cld_import_files_ahead(cld_import *import, const cld_list *paths);

#endif
