/* A name that points at its current snapshot. Thread-safe. */
#ifndef SERVER_CORE_NAMESPACE_H
#define SERVER_CORE_NAMESPACE_H

#include <pthread.h>

#include "server/core/recipe.h"

struct namespace
{
    char *name;
    cld_store *store;
    struct namespace *next; /* In the catalog's bucket. */

    pthread_mutex_t lock;  /* Guards the rest. Never held across I/O. */
    cld_snapshot *current; /* Owns one reference. NULL while the namespace does not exist. */
    cld_list warnings;
};

struct namespace *namespace_new(const cld_folder *folder, const char *name);
void namespace_free(struct namespace *ns);

bool namespace_exists(struct namespace *ns);

/* A new reference, or NULL while the namespace does not exist. */
cld_snapshot *namespace_current(struct namespace *ns);

/* Makes the recipe's snapshot the current one, and logs its warnings. */
cld_status namespace_follow(struct namespace *ns, const struct recipe *recipe, cld_error *err);

/* `selector` is what follows "@", or NULL for the current snapshot. */
cld_status namespace_acquire(cld_snapshot **out, struct namespace *ns, const char *selector,
                             cld_error *err);

json_t *namespace_warnings(struct namespace *ns);

#endif
