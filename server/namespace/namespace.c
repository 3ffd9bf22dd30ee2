#include "server/namespace/namespace.h"

#include <string.h>

#include "loader/base/memory.h"
#include "server/namespace/leases.h"
#include "server/namespace/retained.h"
#include "server/runtime/log.h"

enum {
    IDLE_TRIMS_BEFORE_CLOSING = 4
};

struct namespace *namespace_new(const cld_folder *folder, struct s3 *s3, const char *name)
{
    struct namespace *ns = cld_alloc_zeroed(1, sizeof *ns);
    ns->name = cld_copy_text(name);
    ns->store = cld_store_new(folder, name);
    ns->shelf = (struct shelf){
        s3, ns->name, ns->store, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL};
    pthread_mutex_init(&ns->traffic.lock, NULL);
    pthread_mutex_init(&ns->looking, NULL);
    pthread_mutex_init(&ns->writing, NULL);
    pthread_mutex_init(&ns->loading, NULL);
    pthread_mutex_init(&ns->lock, NULL);
    return ns;
}

void namespace_free(struct namespace *ns)
{
    namespace_install(ns, &(cld_record){0}, NULL);
    leases_clear(&ns->leases);
    traffic_clear(&ns->traffic);
    cld_bytes_release(&ns->check_report);
    cld_list_clear(&ns->warnings);
    cld_store_free(ns->store);
    free(ns->reload_error);
    free(ns->name);
    free(ns);
}

cld_status fail_no_namespace(const char *name, cld_error *err)
{
    return cld_fail(err, CLD_NOT_FOUND, "no namespace named %.80s", name);
}

/* Closes those that are no longer retained and, if `ageing`, those that have been idle. */
static void close_old_snapshots(struct namespace *ns, bool ageing)
{
    for (struct old_snapshot *old = ns->old; old < ns->old + MAX_OLD_SNAPSHOTS_OPEN; old++) {
        cld_snapshot *closing = NULL;
        pthread_mutex_lock(&ns->lock);
        if (old->snapshot && (!cld_record_retains(&ns->record, &old->snapshot->id) ||
                              (ageing && ++old->idle_trims > IDLE_TRIMS_BEFORE_CLOSING))) {
            closing = old->snapshot;
            old->snapshot = NULL;
        }
        pthread_mutex_unlock(&ns->lock);
        cld_snapshot_release(&closing);
    }
}

void namespace_install(struct namespace *ns, cld_record *record, cld_snapshot *current)
{
    pthread_mutex_lock(&ns->lock);
    cld_record previous_record = ns->record;
    cld_snapshot *previous = ns->current;
    ns->record = *record;
    ns->current = current;
    pthread_mutex_unlock(&ns->lock);

    if (!cld_record_extends(record, &previous_record)) {
        retained_forget(ns);
        close_old_snapshots(ns, false);
    }
    *record = (cld_record){0};
    cld_record_clear(&previous_record);
    cld_snapshot_release(&previous);
}

void namespace_set_current(struct namespace *ns, cld_snapshot *current)
{
    pthread_mutex_lock(&ns->lock);
    cld_snapshot *previous = ns->current;
    ns->current = current;
    pthread_mutex_unlock(&ns->lock);
    cld_snapshot_release(&previous);
}

cld_status namespace_restore(struct namespace *ns, cld_error *err)
{
    cld_record record;
    CLD_TRY(cld_store_load_record(&record, ns->store, err));
    const cld_change *change = cld_record_current(&record);
    cld_snapshot *current = namespace_current(ns);
    if (current && !(change && cld_digest_equal(&current->id, &change->snapshot)))
        cld_snapshot_release(&current);
    namespace_install(ns, &record, current);
    return CLD_OK;
}

bool namespace_exists(struct namespace *ns)
{
    pthread_mutex_lock(&ns->lock);
    bool exists = cld_record_current(&ns->record) != NULL;
    pthread_mutex_unlock(&ns->lock);
    return exists;
}

bool namespace_has_history(struct namespace *ns)
{
    pthread_mutex_lock(&ns->lock);
    bool has_history = ns->record.change_count > 0;
    pthread_mutex_unlock(&ns->lock);
    return has_history;
}

cld_snapshot *namespace_current(struct namespace *ns)
{
    pthread_mutex_lock(&ns->lock);
    cld_snapshot *current = ns->current ? cld_snapshot_acquire(ns->current) : NULL;
    pthread_mutex_unlock(&ns->lock);
    return current;
}

/* These three are called with the lock held. */

static cld_status select_id(cld_digest *out, const struct namespace *ns, const char *selector,
                            cld_error *err)
{
    if (ns->record.change_count == 0)
        return fail_no_namespace(ns->name, err);
    const cld_change *change = cld_record_current(&ns->record);
    if (selector && cld_record_select(&change, &ns->record, selector, err) != CLD_OK)
        return cld_fail_in(err, "%s", ns->name);
    if (!change)
        return cld_fail(err, CLD_NOT_FOUND, "namespace %s is no longer in the configuration",
                        ns->name);
    *out = change->snapshot;
    return CLD_OK;
}

static cld_snapshot *acquire_open(struct namespace *ns, const cld_digest *id)
{
    if (ns->current && cld_digest_equal(&ns->current->id, id))
        return cld_snapshot_acquire(ns->current);
    for (struct old_snapshot *old = ns->old; old < ns->old + MAX_OLD_SNAPSHOTS_OPEN; old++) {
        if (old->snapshot && cld_digest_equal(&old->snapshot->id, id)) {
            old->idle_trims = 0;
            return cld_snapshot_acquire(old->snapshot);
        }
    }
    return NULL;
}

/* Where a snapshot that has just been opened belongs. */
static cld_snapshot **place_for(struct namespace *ns, const cld_snapshot *snapshot)
{
    const cld_change *change = cld_record_current(&ns->record);
    if (change && cld_digest_equal(&change->snapshot, &snapshot->id))
        return &ns->current;
    struct old_snapshot *best = ns->old;
    for (struct old_snapshot *old = ns->old; old < ns->old + MAX_OLD_SNAPSHOTS_OPEN; old++)
        if (best->snapshot && (!old->snapshot || old->idle_trims > best->idle_trims))
            best = old;
    best->idle_trims = 0;
    return &best->snapshot;
}

static cld_status find_open(cld_snapshot **out, cld_digest *id, struct namespace *ns,
                            const char *selector, cld_error *err)
{
    pthread_mutex_lock(&ns->lock);
    cld_status status = CLD_OK;
    if (!selector && ns->current)
        *out = cld_snapshot_acquire(ns->current);
    else if ((status = select_id(id, ns, selector, err)) == CLD_OK)
        *out = acquire_open(ns, id);
    pthread_mutex_unlock(&ns->lock);
    return status;
}

static cld_status open_from_store(cld_snapshot **out, struct namespace *ns, const cld_digest *id,
                                  cld_error *err)
{
    CLD_TRY(cld_snapshot_load(out, ns->store, id, err));
    pthread_mutex_lock(&ns->lock);
    cld_snapshot **place = place_for(ns, *out), *displaced = *place;
    *place = cld_snapshot_acquire(*out);
    pthread_mutex_unlock(&ns->lock);
    cld_snapshot_release(&displaced);
    return CLD_OK;
}

cld_status namespace_acquire(cld_snapshot **out, struct namespace *ns, const char *selector,
                             bool may_block, cld_error *err)
{
    cld_digest id;
    *out = NULL;
    CLD_TRY(find_open(out, &id, ns, selector, err));
    if (*out || !may_block)
        return CLD_OK;
    CLD_TRY(fetch_snapshot(&ns->shelf, &id, err));
    pthread_mutex_lock(&ns->loading);
    cld_status status = find_open(out, &id, ns, selector, err);
    if (status == CLD_OK && !*out)
        status = open_from_store(out, ns, &id, err);
    pthread_mutex_unlock(&ns->loading);
    return status;
}

void namespace_trim(struct namespace *ns)
{
    close_old_snapshots(ns, true);
}

bool namespace_note_import(struct namespace *ns, const cld_list *warnings, const char *error)
{
    pthread_mutex_lock(&ns->lock);
    if (warnings) {
        cld_list_clear(&ns->warnings);
        cld_list_add_all(&ns->warnings, warnings);
    }
    bool is_news = error && !(ns->reload_error && strcmp(ns->reload_error, error) == 0);
    free(ns->reload_error);
    ns->reload_error = cld_copy_text(error);
    pthread_mutex_unlock(&ns->lock);
    return is_news;
}

cld_bytes *namespace_check_report(struct namespace *ns, const cld_digest *id)
{
    pthread_mutex_lock(&ns->lock);
    cld_bytes *report =
        cld_digest_equal(&ns->checked, id) ? cld_bytes_acquire(ns->check_report) : NULL;
    pthread_mutex_unlock(&ns->lock);
    return report;
}

void namespace_keep_check_report(struct namespace *ns, const cld_digest *id, cld_bytes *report)
{
    pthread_mutex_lock(&ns->lock);
    cld_bytes *previous = ns->check_report;
    ns->check_report = cld_bytes_acquire(report);
    ns->checked = *id;
    pthread_mutex_unlock(&ns->lock);
    cld_bytes_release(&previous);
}

static json_t *pins_to_json(const cld_record *record)
{
    json_t *pins = json_object();
    for (size_t i = 0; i < record->pin_count; i++)
        json_object_set_new(pins, record->pins[i].name, json_string(record->pins[i].snapshot.hex));
    return pins;
}

json_t *namespace_status(struct namespace *ns)
{
    pthread_mutex_lock(&ns->lock);
    json_t *status = json_pack("{s:s, s:b, s:o, s:o, s:o}", "name", ns->name, "configured",
                               ns->record.configured, "pins", pins_to_json(&ns->record), "warnings",
                               cld_json_from_list(&ns->warnings), "reload_error",
                               cld_json_from_text(ns->reload_error));
    pthread_mutex_unlock(&ns->lock);
    return status;
}

json_t *namespace_history(struct namespace *ns)
{
    /* A copy, since a long history takes too long to render under the lock. */
    pthread_mutex_lock(&ns->lock);
    cld_record record = cld_record_successor(&ns->record);
    pthread_mutex_unlock(&ns->lock);

    json_t *history = json_array();
    for (size_t i = record.change_count; i-- > 0;) {
        const cld_change *change = &record.history[i];
        json_array_append_new(
            history, json_pack("{s:s, s:s, s:s, s:s, s:b}", "snapshot", change->snapshot.hex,
                               "time", timestamp_of(change->time).text, "action", change->action,
                               "actor", change->actor, "current", !change->until));
    }
    json_t *report = json_pack("{s:s, s:o, s:o}", "name", ns->name, "history", history, "pins",
                               pins_to_json(&record));
    cld_record_clear(&record);
    return report;
}

struct namespace_figures namespace_figures(struct namespace *ns)
{
    pthread_mutex_lock(&ns->lock);
    const cld_change *change = cld_record_current(&ns->record);
    struct namespace_figures figures = {
        .revision = ns->record.revision,
        .changes = ns->record.change_count,
        .pins = ns->record.pin_count,
        .current_since = change ? (uint64_t)change->time : 0,
        .open_snapshots = ns->current != NULL,
        .is_behind = ns->reload_error || (change && !ns->current),
    };
    for (size_t i = 0; i < MAX_OLD_SNAPSHOTS_OPEN; i++)
        figures.open_snapshots += ns->old[i].snapshot != NULL;
    pthread_mutex_unlock(&ns->lock);

    cld_snapshot *current = namespace_current(ns);
    for (; current && figures.sources < current->source_count; figures.sources++)
        figures.source_bytes += current->by_digest[figures.sources]->spec->blob.size;
    cld_snapshot_release(&current);
    return figures;
}
