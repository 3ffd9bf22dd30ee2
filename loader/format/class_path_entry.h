/* The entries of a manifest's Class-Path, which are URLs relative to the jar that lists them. */
#ifndef CLD_FORMAT_CLASS_PATH_ENTRY_H
#define CLD_FORMAT_CLASS_PATH_ENTRY_H

#include "loader/base/error.h"
#include "loader/base/list.h"

/* CLD_CORRUPT for an entry with a scheme that Java does not know: a JVM then drops the jar. */
cld_status cld_class_path_split(cld_list *out, const char *header, cld_error *err);

/*
 * The path part of the URL that a JVM makes of an absolute file path. A JVM tells class-path
 * entries apart by this text, not by the file behind it. The caller frees it.
 */
char *cld_class_path_url(const char *path);

/* The same for `entry`, as listed by the jar at `base_url`. NULL if it is no local file. */
char *cld_class_path_resolve(const char *base_url, const char *entry);

#endif
