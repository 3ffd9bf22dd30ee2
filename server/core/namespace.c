#include "server/core/namespace.h"

#include <string.h>
#include <strings.h>

#include "loader/base/memory.h"
#include "loader/format/names.h"
#include "server/core/log.h"

struct namespace *namespace_new(const cld_folder *folder, const char *name)
{
    struct namespace *ns = cld_alloc_zeroed(1, sizeof *ns);
    ns->name = cld_copy_text(name);
    ns->store = cld_store_new(folder, name);
    pthread_mutex_init(&ns->lock, NULL);
    return ns;
}

void namespace_free(struct namespace *ns)
{
    cld_snapshot_release(&ns->current);
    cld_list_clear(&ns->warnings);
    cld_store_free(ns->store);
    pthread_mutex_destroy(&ns->lock);
    free(ns->name);
    free(ns);
}

bool namespace_exists(struct namespace *ns)
{
    pthread_mutex_lock(&ns->lock);
    bool exists = ns->current != NULL;
    pthread_mutex_unlock(&ns->lock);
    return exists;
}

cld_snapshot *namespace_current(struct namespace *ns)
{
    pthread_mutex_lock(&ns->lock);
    cld_snapshot *current = ns->current ? cld_snapshot_acquire(ns->current) : NULL;
    pthread_mutex_unlock(&ns->lock);
    return current;
}

cld_status namespace_follow(struct namespace *ns, const struct recipe *recipe, cld_error *err)
{
    cld_import import = {.store = ns->store};
    cld_snapshot *snapshot = NULL;
    cld_status status = recipe_build(&snapshot, recipe, &import, err);
    if (status == CLD_OK) {
        for (size_t i = 0; i < import.warnings.count; i++)
            log_line("warning", "%s/%s", ns->name, import.warnings.items[i]);
        pthread_mutex_lock(&ns->lock);
        cld_snapshot *previous = ns->current;
        ns->current = snapshot;
        cld_list_clear(&ns->warnings);
        cld_list_add_all(&ns->warnings, &import.warnings);
        pthread_mutex_unlock(&ns->lock);
        cld_snapshot_release(&previous);
    }
    cld_import_clear(&import);
    return status;
}

cld_status namespace_acquire(cld_snapshot **out, struct namespace *ns, const char *selector,
                             cld_error *err)
{
    pthread_mutex_lock(&ns->lock);
    cld_snapshot *current = ns->current;
    bool selected =
        current && (!selector || (cld_is_id_prefix(selector) &&
                                  !strncasecmp(current->id.hex, selector, strlen(selector))));
    if (selected)
        *out = cld_snapshot_acquire(current);
    pthread_mutex_unlock(&ns->lock);
    if (selected)
        return CLD_OK;
    return current ? cld_fail(err, CLD_NOT_FOUND, "%s has no snapshot %.80s", ns->name, selector)
                   : cld_fail(err, CLD_NOT_FOUND, "no namespace named %s", ns->name);
}

json_t *namespace_warnings(struct namespace *ns)
{
    pthread_mutex_lock(&ns->lock);
    json_t *warnings = cld_json_from_list(&ns->warnings);
    pthread_mutex_unlock(&ns->lock);
    return warnings;
}
