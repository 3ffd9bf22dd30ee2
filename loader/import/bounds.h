/*
 * Where a manifest may lead. Serving is publishing, and whoever built a jar wrote its Class-Path,
 * so that must not reach for a file that the operator never meant to show.
 */
#ifndef CLD_IMPORT_BOUNDS_H
#define CLD_IMPORT_BOUNDS_H

#include "loader/import/import.h"

/* Takes in a directory source, or the folder of a jar: both as written, and behind its symlink. */
void cld_bounds_add_source(cld_import *import, const char *path);

bool cld_bounds_contain(const cld_import *import, const char *real_path);

/*
 * For a file out of bounds, which `entry` names at `path`. CLD_CONFLICT unless that is the usual
 * way to a library: a relative entry, or a symlink within bounds, to a file that is named as a jar.
 */
cld_status cld_bounds_check_leaving(const cld_import *import, const char *entry, const char *path,
                                    const char *real_path, cld_error *err);

#endif
