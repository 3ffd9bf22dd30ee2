/* A module's descriptor (JVM specification, 4.7.25 to 4.7.27), and the names that java derives. */
#ifndef CLD_FORMAT_MODULE_INFO_H
#define CLD_FORMAT_MODULE_INFO_H

#include "loader/base/error.h"
#include "loader/base/list.h"

#define CLD_MODULE_INFO_NAME "module-info.class"
#define CLD_FIRST_JAVA_WITH_MODULES 9

typedef struct {
    char *module;
    bool is_transitive;
    bool is_static;
} cld_requirement;

/* A package and the modules that may use it, where none means all; or a service and providers. */
typedef struct {
    char *name;
    cld_list list;
    bool only_opens; /* The package is opened. A linker takes that for an export. */
} cld_directive;

/* Modules are named with dots, and packages and classes with slashes. It owns all its text. */
typedef struct cld_module_info {
    char *name;
    char *main_class; /* Or NULL. */
    bool is_open;
    cld_requirement *requirements;
    size_t requirement_count;
    cld_directive *exports; /* With the packages that it opens. */
    size_t export_count;
    cld_directive *services;
    size_t service_count;
    cld_list uses;
    cld_list packages; /* Sorted. Empty if the descriptor leaves them to be found in the jar. */
} cld_module_info;

/* CLD_CORRUPT if malformed, and `out` is then zeroed. */
cld_status cld_module_info_parse(cld_module_info *out, const void *data, size_t size,
                                 cld_error *err);
void cld_module_info_clear(cld_module_info *info);

/* "commons-io-2.11.jar" gives "commons.io", which may be no valid name. The caller frees it. */
char *cld_automatic_module_name(const char *file_name);

/* Whether the parts between the separators are all identifiers, and none is a keyword. */
bool cld_is_qualified_name(const char *name, char separator);

#endif
