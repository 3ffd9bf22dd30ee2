/* From the records of a zip directory to the entries of a jar that is being opened. */
#ifndef CLD_ARCHIVE_LISTING_H
#define CLD_ARCHIVE_LISTING_H

#include "loader/archive/jar.h"

/* Needs the jar's span. Refuses an entry that cannot be served, and whatever is past a limit. */
cld_status cld_jar_list(cld_jar *jar, int fd, cld_error *err);

/* Notes why every Java would skip the jar. The first reason stays. */
void cld_jar_note_skip(cld_jar *jar, const char *format, ...) CLD_PRINTF(2, 3);

/* CLD_CORRUPT unless the file has the jar's digest, which it must know. */
cld_status cld_jar_check_digest(const cld_jar *jar, int fd, cld_error *err);

/* CLD_CORRUPT unless the file still has the directory that was listed. */
cld_status cld_jar_check_listing(const cld_jar *jar, int fd, cld_error *err);

#endif
