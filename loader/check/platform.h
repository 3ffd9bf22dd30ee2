/*
 * An installed JDK, read where it lies: the stand-in for a client's own when a snapshot has none.
 * For one thread.
 */
#ifndef CLD_CHECK_PLATFORM_H
#define CLD_CHECK_PLATFORM_H

#include "loader/archive/jar.h"

typedef struct cld_platform cld_platform;
typedef struct cld_platform_class cld_platform_class;

cld_status cld_platform_open(cld_platform **out, const char *home, cld_cache *cache,
                             cld_error *err);
void cld_platform_close(cld_platform *platform);

/* By a name like java/lang/String.class, or "MODULE/module-info.class"; NULL if there is none. */
const cld_platform_class *cld_platform_find(const cld_platform *platform, const char *name);

/* Its module or jar. */
const char *cld_platform_origin(const cld_platform_class *found);
cld_status cld_platform_read(cld_bytes **out, const cld_platform *platform,
                             const cld_platform_class *found, cld_error *err);

/* Calls `visit` with the name of each class. */
void cld_platform_each(const cld_platform *platform, void (*visit)(void *context, const char *name),
                       void *context);

#endif
