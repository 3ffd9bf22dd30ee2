/* The java command on this machine. */
#ifndef CLIENT_START_JAVA_H
#define CLIENT_START_JAVA_H

#include <stdbool.h>

#include "loader/base/error.h"

/* `named`, which may be NULL; else that of $JAVA_HOME; else that on $PATH. The caller frees it. */
cld_status java_find(char **out, const char *named, cld_error *err);

/* Like 17, from the files around it; 0 for a wrapper, such as a version manager's script. */
unsigned java_release(const char *java);

/* Whether the locale that java will inherit is one in which it opens a file whose name is UTF-8. */
bool java_reads_utf8_names(void);

#endif
