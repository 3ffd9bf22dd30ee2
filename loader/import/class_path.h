/* One loader's class path as it grows: URLClassPath's depth-first walk over Class-Path. */
#ifndef CLD_IMPORT_CLASS_PATH_H
#define CLD_IMPORT_CLASS_PATH_H

#include "loader/import/import.h"

/* Set `import` and `loader`, and zero the rest. */
typedef struct {
    cld_import *import;
    cld_loader_spec *loader;
    json_t *seen_urls;  /* A set. Each is expanded once, as in a JVM. */
    json_t *seen_files; /* By real path, to the source's position. Each is a source once. */
} cld_class_path;

/* Adds a file or directory that the operator named, and then all that it brings. */
cld_status cld_class_path_add(cld_class_path *class_path, const char *path, cld_error *err);
void cld_class_path_clear(cld_class_path *class_path);

#endif
