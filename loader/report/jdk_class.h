/* A class that a client's own JDK has, for a snapshot that holds no JDK. */
#ifndef CLD_REPORT_JDK_CLASS_H
#define CLD_REPORT_JDK_CLASS_H

#include "loader/check/platform.h"
#include "loader/model/resolve.h"

typedef struct {
    char *module;     /* On Java 8, its jar. */
    bool is_boot;     /* Otherwise it is behind the platform loader, which is ext. */
    cld_bytes *bytes; /* NULL without a JDK at hand, when only its package is known. */
} cld_jdk_class;

/* By a name like java/lang/String.class. `jdk` may be NULL. The caller clears what it finds. */
bool cld_jdk_class_find(cld_jdk_class *out, const char *name, const cld_platform *jdk);
bool cld_jdk_class_equals(const cld_jdk_class *found, const cld_copy *copy);
void cld_jdk_class_clear(cld_jdk_class *found);

#endif
