/*
 * Files that a local class path offers once per jar, and a directory URL only once in all.
 * The class view joins their copies, so that no service provider is lost.
 */
#ifndef CLD_MODEL_JOINED_H
#define CLD_MODEL_JOINED_H

#include "loader/model/resolve.h"

/* By the standard patterns, and by the `merge` lists of the loader and its ancestors. */
bool cld_is_joined(const cld_loader *loader, const char *name);

/* The copies in order, with a newline between each two. */
cld_status cld_join(cld_bytes **out, const cld_copy *copies, size_t count, cld_error *err);

#endif
