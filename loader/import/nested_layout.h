/* Which archives hold a class path inside them, and where. */
#ifndef CLD_IMPORT_NESTED_LAYOUT_H
#define CLD_IMPORT_NESTED_LAYOUT_H

#include "loader/archive/jar.h"

#define CLD_BOOT_LOADER_FOLDER "org/springframework/boot/loader/"

typedef struct {
    const char *root;
    const char *classes;
    const char *libraries[2];
    bool is_boot_jar; /* `java -jar` then has the archive's own META-INF on the class path. */
} cld_nested_layout;

/* NULL for an archive that is served as it is. `name` is that of its file. */
const cld_nested_layout *cld_nested_layout_of(const cld_jar *jar, const char *name);

/* Classes outside the layout's root, other than those of Spring Boot's launcher. */
bool cld_has_outer_classes(const cld_jar *jar, const cld_nested_layout *layout);

/* In any case of letters. */
bool cld_has_extension(const char *name, const char *extension);

#endif
