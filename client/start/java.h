/* The java command on this machine. */
#ifndef CLIENT_START_JAVA_H
#define CLIENT_START_JAVA_H

#include <stdbool.h>

#include "loader/base/digest.h"

/* `named`, which may be NULL; else that of $JAVA_HOME; else that on $PATH. The caller frees it. */
cld_status java_find(char **out, const char *named, cld_error *err);

/* What the files around a java say of it. */
struct jdk {
    unsigned release; /* Like 17; 0 for a wrapper, such as a version manager's script. */
    char version[20]; /* Like 17.0.12 or 1.8.0_412; empty without a file "release". */

    /* From Java 9 on. */
    char processor[16];
    cld_digest build; /* The same wherever this build lies, and for no other. */
};

struct jdk java_identify(const char *java);

/* Whether the locale that java will inherit is one in which it opens a file whose name is UTF-8. */
bool java_reads_utf8_names(void);

#endif
