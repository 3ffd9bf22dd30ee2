/* A start-up list: the names that a run uses, one to a line, in order of use. */
#ifndef CLD_FORMAT_STARTUP_LIST_H
#define CLD_FORMAT_STARTUP_LIST_H

#include "loader/base/bytes.h"
#include "loader/base/error.h"
#include "loader/base/list.h"

/*
 * Adds each name once. Blank lines, lines that begin with #, and blanks around a name are dropped.
 */
cld_status cld_startup_list_parse(cld_list *names, const char *text, size_t size, cld_error *err);

/* The one form that is stored, so that line ends and comments do not change a snapshot's id. */
cld_bytes *cld_startup_list_render(const cld_list *names);

#endif
