/* Copies a jar with another manifest, without inflating or moving any other entry. */
#ifndef CLD_ARCHIVE_AMEND_H
#define CLD_ARCHIVE_AMEND_H

#include "loader/archive/jar.h"

typedef struct {
    const cld_buffer *manifest; /* NULL keeps the jar's own. */
    const char *dropped;        /* The name of an entry to leave out, or NULL. */
} cld_amendment;

/* `jar` is open on `path`, and `to` is an empty file. A script in front of the zip is left out. */
cld_status cld_jar_amend(int to, const cld_jar *jar, const char *path, cld_amendment amendment,
                         cld_error *err);

#endif
