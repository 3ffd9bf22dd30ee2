/*
 * What libzip reads an archive through. Its own file source makes three seeks, each a
 * system call, for every entry; here a seek is an assignment. Mapping the file is no faster, and a
 * disk error would then end the server instead of one request.
 */
#ifndef CLD_ARCHIVE_SPAN_SOURCE_H
#define CLD_ARCHIVE_SPAN_SOURCE_H

#include <zip.h>

#include "loader/format/archive_span.h"

/* Takes over the descriptor. The result is for one thread at a time. */
zip_source_t *cld_span_source_new(int fd, cld_archive_span span);

#endif
