/* What training must know of the classes in a tree's jars. Names are like com/acme/Cart. */
#ifndef CLIENT_TRAIN_CLASSES_H
#define CLIENT_TRAIN_CLASSES_H

#include "client/start/plan.h"
#include "loader/archive/cache.h"

struct classes;

cld_status classes_open(struct classes **out, const char *tree, const struct plan *plan,
                        cld_cache *cache, cld_error *err);
void classes_close(struct classes *classes);

bool classes_have(const struct classes *classes, const char *name);

/* Adds those that this Java may take from META-INF/versions, and sorts. */
void classes_add_versioned(cld_list *out, const struct classes *classes, unsigned release);

/* Adds the classes that those of `names` refer to and no jar has, which are mostly the JDK's. */
void classes_add_outside_references(cld_list *out, const struct classes *classes,
                                    const cld_list *names);

/*
 * Lends the name of a class that calls System.setSecurityManager, if those of `names` lead to one
 * by any chain of references; or NULL. Call it once.
 */
const char *classes_find_security_manager(struct classes *classes, const cld_list *names);

#endif
