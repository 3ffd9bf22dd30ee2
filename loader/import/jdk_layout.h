/* Where an installed JDK or JRE keeps its classes, and which of its loaders has which. */
#ifndef CLD_IMPORT_JDK_LAYOUT_H
#define CLD_IMPORT_JDK_LAYOUT_H

#include "loader/base/error.h"
#include "loader/base/list.h"

/* Either `image`, from Java 9 on, or the two lists of Java 8's jars. All are paths. */
typedef struct {
    char *image;
    cld_list bootstrap;
    cld_list ext;
} cld_jdk_layout;

cld_status cld_jdk_layout_find(cld_jdk_layout *out, const char *home, cld_error *err);
void cld_jdk_layout_clear(cld_jdk_layout *layout);

/* "bootstrap", "ext" or "app". The image does not say, so this is a table for Java 9 to 25. */
const char *cld_loader_of_module(const char *module, bool is_empty);

#endif
