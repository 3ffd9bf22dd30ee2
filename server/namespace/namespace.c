#include "server/namespace/namespace.h"

#include <string.h>
#include <sys/eventfd.h>

#include "loader/base/memory.h"
#include "loader/model/resolve.h"
#include "server/namespace/leases.h"
#include "server/namespace/renewal.h"
#include "server/namespace/retained.h"

enum {
    MAX_OLD_SNAPSHOTS_OPEN = 32,
    IDLE_TRIMS_BEFORE_CLOSING = 4,
};

struct old_snapshot {
    cld_snapshot *snapshot; /* Owns one reference. NULL in a free place. */
    unsigned idle_trims;
};

struct served {
    struct lock loading; /* Held to open an old snapshot, so that a crowd opens it once. */

    struct lock lock; /* Guards the rest. Never held across I/O. */
    cld_record
        record; /* These three change only under `writing` too, whose holder may read them. */
    record_version version;
    struct log_mark mark;
    cld_snapshot *current; /* Owns one reference. NULL if there is none, or it is not open. */
    struct old_snapshot old[MAX_OLD_SNAPSHOTS_OPEN];
    cld_list warnings;
    char *error;
};

struct namespace *namespace_new(const cld_folder *folder, const struct origin_maker *maker,
                                const char *name)
{
    struct namespace *ns = cld_alloc(sizeof *ns);
    *ns = (struct namespace){.name = cld_copy_text(name),
                             .store = cld_store_new(folder, name),
                             .changes_fd = -1,
                             .writing = LOCK_INITIALIZER,
                             .served = cld_alloc(sizeof *ns->served),
                             .retained = retained_new(),
                             .requests = requests_new(),
                             .check_cache.lock = LOCK_INITIALIZER};
    traffic_init(&ns->traffic, maker != NULL);
    *ns->served = (struct served){.loading = LOCK_INITIALIZER, .lock = LOCK_INITIALIZER};
    ns->folder = folder_origin_new(ns->store);
    ns->origin = maker ? maker->make(maker->context, ns->name, ns->store) : ns->folder;
    return ns;
}

static void free_served(struct served *served)
{
    for (size_t i = 0; i < MAX_OLD_SNAPSHOTS_OPEN; i++)
        cld_snapshot_release(&served->old[i].snapshot);
    cld_snapshot_release(&served->current);
    cld_record_clear(&served->record);
    cld_list_clear(&served->warnings);
    free(served->error);
    free(served);
}

void namespace_free(struct namespace *ns)
{
    free_served(ns->served);
    retained_free(ns->retained);
    requests_free(ns->requests);
    leases_clear(&ns->leases);
    check_cache_clear(&ns->check_cache);
    traffic_clear(&ns->traffic);
    if (ns->origin != ns->folder)
        origin_free(ns->origin);
    origin_free(ns->folder);
    cld_store_free(ns->store);
    free(ns->name);
    free(ns);
}

cld_status fail_no_namespace(const char *name, cld_error *err)
{
    return cld_fail(err, CLD_NOT_FOUND, "no namespace named %.80s", name);
}

/* Closes those that are no longer retained and, if `ageing`, those that have been idle. */
static void close_old_snapshots(struct served *served, bool ageing)
{
    for (size_t i = 0; i < MAX_OLD_SNAPSHOTS_OPEN; i++) {
        struct old_snapshot *old = &served->old[i];
        cld_snapshot *closing = NULL;
        lock_take(&served->lock);
        if (old->snapshot && (!cld_record_retains(&served->record, &old->snapshot->id) ||
                              (ageing && ++old->idle_trims > IDLE_TRIMS_BEFORE_CLOSING))) {
            closing = old->snapshot;
            old->snapshot = NULL;
        }
        lock_release(&served->lock);
        cld_snapshot_release(&closing);
    }
}

const cld_record *namespace_record(struct namespace *ns)
{
    lock_assert_held(&ns->writing);
    return &ns->served->record;
}

static struct log_mark advance_mark(struct log_mark mark, const cld_record *before,
                                    const cld_record *after)
{
    if (!cld_log_extends(&after->log, &before->log) ||
        after->withheld_before != before->withheld_before) {
        mark.losses++;
        if (after->revision <= before->revision)
            return (struct log_mark){cld_log_last_number(&after->log), mark.losses,
                                     mark.restorations + 1};
    }
    uint64_t known = cld_log_last_number(&before->log);
    cld_log_cursor cursor = cld_log_walk(&after->log);
    for (const cld_log_entry *entry; (entry = cld_log_next(&cursor)) && entry->number > known;) {
        if (entry->attachment ||
            (*entry->snapshot.hex && (!cld_record_retains(before, &entry->snapshot) ||
                                      cld_record_withholds(before, &entry->snapshot)))) {
            mark.number = entry->number;
            break;
        }
    }
    return mark;
}

static void announce_edition(struct namespace *ns)
{
    ns->edition++;
    if (ns->changes_fd >= 0)
        eventfd_write(ns->changes_fd, 1);
}

/* Both own a reference, since a reader may displace the current snapshot as soon as it is in. */
struct succession {
    cld_snapshot *previous, *current;
};

static struct succession replace_current(struct served *served, cld_snapshot *current)
{
    lock_assert_held(&served->lock);
    struct succession succession = {served->current,
                                    current ? cld_snapshot_acquire(current) : NULL};
    served->current = current;
    return succession;
}

/* What JVMs have loaded stays known, and so stays quick to find. */
static void finish_succession(struct succession succession)
{
    if (succession.current && succession.previous && succession.current != succession.previous)
        cld_resolve_again(succession.current, succession.previous);
    cld_snapshot_release(&succession.previous);
    cld_snapshot_release(&succession.current);
}

void namespace_install(struct namespace *ns, cld_record *record, const record_version *version,
                       cld_snapshot *current)
{
    struct served *served = ns->served;
    cld_record previous_record = *namespace_record(ns);
    struct log_mark mark = advance_mark(served->mark, &previous_record, record);
    bool has_lost_entries = mark.losses != served->mark.losses;

    lock_take(&served->lock);
    struct succession succession = replace_current(served, current);
    served->record = *record;
    served->version = *version;
    served->mark = mark;
    lock_release(&served->lock);
    announce_edition(ns);

    if (has_lost_entries)
        close_old_snapshots(served, false);
    *record = (cld_record){0};
    cld_record_clear(&previous_record);
    finish_succession(succession);
}

void namespace_set_current(struct namespace *ns, cld_snapshot *current)
{
    lock_assert_held(&ns->writing);
    lock_take(&ns->served->lock);
    struct succession succession = replace_current(ns->served, current);
    lock_release(&ns->served->lock);
    announce_edition(ns);
    finish_succession(succession);
}

cld_record namespace_copy_record(struct namespace *ns)
{
    cld_record record;
    namespace_mark_and_record(&record, ns);
    return record;
}

record_version namespace_version(struct namespace *ns)
{
    lock_take(&ns->served->lock);
    record_version version = ns->served->version;
    lock_release(&ns->served->lock);
    return version;
}

bool namespace_is_at(struct namespace *ns, const char *version)
{
    return strcmp(namespace_version(ns).text, version) == 0;
}

struct log_mark namespace_mark(struct namespace *ns)
{
    lock_take(&ns->served->lock);
    struct log_mark mark = ns->served->mark;
    lock_release(&ns->served->lock);
    return mark;
}

struct log_mark namespace_mark_and_record(cld_record *out, struct namespace *ns)
{
    lock_take(&ns->served->lock);
    *out = cld_record_copy(&ns->served->record);
    struct log_mark mark = ns->served->mark;
    lock_release(&ns->served->lock);
    return mark;
}

bool namespace_exists(struct namespace *ns)
{
    lock_take(&ns->served->lock);
    bool exists = *ns->served->record.current.hex;
    lock_release(&ns->served->lock);
    return exists;
}

bool namespace_has_history(struct namespace *ns)
{
    lock_take(&ns->served->lock);
    bool has_history = ns->served->record.log.count > 0;
    lock_release(&ns->served->lock);
    return has_history;
}

bool namespace_is_deleted(struct namespace *ns)
{
    lock_take(&ns->served->lock);
    bool is_deleted = ns->served->record.is_deleted;
    lock_release(&ns->served->lock);
    return is_deleted;
}

bool namespace_is_configured(struct namespace *ns)
{
    lock_take(&ns->served->lock);
    bool is_configured = ns->served->record.configured;
    lock_release(&ns->served->lock);
    return is_configured;
}

bool namespace_retains(struct namespace *ns, const cld_digest *id)
{
    lock_take(&ns->served->lock);
    bool retains = cld_record_retains(&ns->served->record, id);
    lock_release(&ns->served->lock);
    return retains;
}

cld_snapshot *namespace_current(struct namespace *ns)
{
    struct served *served = ns->served;
    lock_take(&served->lock);
    cld_snapshot *current = served->current ? cld_snapshot_acquire(served->current) : NULL;
    lock_release(&served->lock);
    return current;
}

bool namespace_serves_current(struct namespace *ns)
{
    struct served *served = ns->served;
    lock_take(&served->lock);
    bool serves = served->current ? cld_digest_equal(&served->current->id, &served->record.current)
                                  : !*served->record.current.hex;
    lock_release(&served->lock);
    return serves;
}

static cld_status select_id(cld_digest *out, const struct namespace *ns, const char *selector,
                            cld_error *err)
{
    lock_assert_held(&ns->served->lock);
    const cld_record *record = &ns->served->record;
    if (record->log.count == 0 || record->is_deleted)
        return fail_no_namespace(ns->name, err);
    if (selector && cld_record_select(out, record, selector, err) != CLD_OK)
        return cld_fail_in(err, "%s", ns->name);
    /* Without its id, since readers see the causes of others' refusals. */
    if (selector && cld_record_withholds(record, out))
        return cld_fail(err, CLD_NOT_FOUND,
                        "%s: that snapshot was deleted; a rollback to it or a pin brings it back",
                        ns->name);
    if (selector)
        return CLD_OK;
    if (!*record->current.hex)
        return cld_fail(err, CLD_NOT_FOUND, "namespace %s %s", ns->name,
                        record->log.history_count ? "is no longer in the configuration"
                                                  : "has no current snapshot");
    *out = record->current;
    return CLD_OK;
}

static cld_snapshot *acquire_open(struct served *served, const cld_digest *id)
{
    lock_assert_held(&served->lock);
    if (served->current && cld_digest_equal(&served->current->id, id))
        return cld_snapshot_acquire(served->current);
    for (size_t i = 0; i < MAX_OLD_SNAPSHOTS_OPEN; i++) {
        struct old_snapshot *old = &served->old[i];
        if (old->snapshot && cld_digest_equal(&old->snapshot->id, id)) {
            old->idle_trims = 0;
            return cld_snapshot_acquire(old->snapshot);
        }
    }
    return NULL;
}

/* Where a snapshot that has just been opened belongs. */
static cld_snapshot **place_for(struct served *served, const cld_snapshot *snapshot)
{
    lock_assert_held(&served->lock);
    if (cld_digest_equal(&served->record.current, &snapshot->id))
        return &served->current;
    struct old_snapshot *best = served->old;
    for (struct old_snapshot *old = best; old < served->old + MAX_OLD_SNAPSHOTS_OPEN; old++)
        if (best->snapshot && (!old->snapshot || old->idle_trims > best->idle_trims))
            best = old;
    best->idle_trims = 0;
    return &best->snapshot;
}

static bool is_old(const struct served *served, const cld_digest *id, const char *selector)
{
    lock_assert_held(&served->lock);
    return !cld_digest_equal(id, &served->record.current) && cld_is_id_prefix(selector);
}

static cld_status find_open(cld_snapshot **out, cld_digest *id, struct namespace *ns,
                            struct wish wish, cld_error *err)
{
    struct served *served = ns->served;
    const char *selector = wish.selector;
    lock_take(&served->lock);
    const cld_canary *canary = &served->record.canary;
    if (!selector && wish.instance && cld_canary_takes(canary, ns->name, wish.instance))
        selector = canary->pin;
    cld_status status = CLD_OK;
    if (!selector && served->current)
        *out = cld_snapshot_acquire(served->current);
    else if ((status = select_id(id, ns, selector, err)) == CLD_OK)
        *out = acquire_open(served, id);
    bool renews = selector && status == CLD_OK && is_old(served, id, selector);
    lock_release(&served->lock);
    if (renews)
        renewal_note(ns, id);
    return status;
}

void namespace_note_selector(struct namespace *ns, const char *selector)
{
    if (!selector)
        return;
    cld_digest id;
    cld_error ignored;
    lock_take(&ns->served->lock);
    bool renews =
        select_id(&id, ns, selector, &ignored) == CLD_OK && is_old(ns->served, &id, selector);
    lock_release(&ns->served->lock);
    if (renews)
        renewal_note(ns, &id);
}

static cld_status open_from_store(cld_snapshot **out, struct namespace *ns, const cld_digest *id,
                                  cld_error *err)
{
    lock_assert_held(&ns->served->loading);
    CLD_TRY(cld_snapshot_load(out, ns->store, id, err));
    lock_take(&ns->served->lock);
    cld_snapshot **place = place_for(ns->served, *out), *displaced = *place;
    *place = cld_snapshot_acquire(*out);
    lock_release(&ns->served->lock);
    if (place == &ns->served->current)
        announce_edition(ns);
    cld_snapshot_release(&displaced);
    return CLD_OK;
}

cld_status namespace_acquire(cld_snapshot **out, struct namespace *ns, struct wish wish,
                             bool may_block, cld_error *err)
{
    cld_digest id;
    *out = NULL;
    CLD_TRY(find_open(out, &id, ns, wish, err));
    if (*out || !may_block)
        return CLD_OK;
    CLD_TRY(origin_fetch_snapshot(ns->origin, &id, err));
    lock_take(&ns->served->loading);
    cld_status status = find_open(out, &id, ns, wish, err);
    if (status == CLD_OK && !*out)
        status = open_from_store(out, ns, &id, err);
    lock_release(&ns->served->loading);
    return status;
}

cld_status namespace_open(cld_snapshot **out, struct namespace *ns, const cld_digest *id,
                          cld_error *err)
{
    lock_assert_held(&ns->writing);
    lock_take(&ns->served->lock);
    *out = acquire_open(ns->served, id);
    lock_release(&ns->served->lock);
    if (*out)
        return CLD_OK;
    CLD_TRY(origin_fetch_snapshot(ns->origin, id, err));
    return cld_snapshot_load(out, ns->store, id, err);
}

size_t namespace_open_snapshots(struct namespace *ns)
{
    lock_take(&ns->served->lock);
    size_t count = ns->served->current != NULL;
    for (size_t i = 0; i < MAX_OLD_SNAPSHOTS_OPEN; i++)
        count += ns->served->old[i].snapshot != NULL;
    lock_release(&ns->served->lock);
    return count;
}

void namespace_trim(struct namespace *ns)
{
    close_old_snapshots(ns->served, true);
}

bool namespace_note_import(struct namespace *ns, const cld_list *warnings, const char *error)
{
    struct served *served = ns->served;
    lock_take(&served->lock);
    if (warnings) {
        cld_list_clear(&served->warnings);
        cld_list_add_all(&served->warnings, warnings);
    }
    bool is_news = error && !(served->error && strcmp(served->error, error) == 0);
    free(served->error);
    served->error = cld_copy_text(error);
    lock_release(&served->lock);
    return is_news;
}

char *namespace_import_notes(cld_list *warnings, struct namespace *ns)
{
    lock_take(&ns->served->lock);
    cld_list_add_all(warnings, &ns->served->warnings);
    char *error = cld_copy_text(ns->served->error);
    lock_release(&ns->served->lock);
    return error;
}
