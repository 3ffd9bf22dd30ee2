/*
 * A name that points at its current snapshot, with a history and pins: the reading side.
 * changes.h has the writing side. Thread-safe.
 */
#ifndef SERVER_CORE_NAMESPACE_H
#define SERVER_CORE_NAMESPACE_H

#include <pthread.h>

#include "loader/model/snapshot.h"
#include "server/core/traffic.h"

#define MAX_OLD_SNAPSHOTS_OPEN 32

struct old_snapshot {
    cld_snapshot *snapshot; /* Owns one reference. NULL in a free place. */
    unsigned idle_trims;
};

/* The locks are taken in the order in which they stand here. */
struct namespace
{
    char *name;
    cld_store *store;
    struct namespace *next; /* In the catalog's bucket. */
    struct traffic traffic;

    /* Held for the whole of a change or a collection. Its holder may read `record` freely. */
    pthread_mutex_t writing;
    struct lease *leases;

    /* Held to read an old snapshot from the store, so that a crowd reads it once. */
    pthread_mutex_t loading;

    pthread_mutex_t lock; /* Guards the rest. Never held across I/O. */
    cld_record record;
    cld_snapshot *current; /* Owns one reference. NULL if there is none, or it will not open. */
    struct old_snapshot old[MAX_OLD_SNAPSHOTS_OPEN];
    struct retained_source *sources; /* Of the changes up to number `sources_until`. */
    uint64_t sources_until;
    cld_list unread; /* The ids among them whose descriptions could not be read. */
    cld_list warnings;
    char *reload_error;
    cld_digest checked; /* The snapshot that `check_report` is the plain check of. */
    cld_bytes *check_report;
};

struct namespace *namespace_new(const cld_folder *folder, const char *name);
void namespace_free(struct namespace *ns);

/* Reads the record from the store. */
cld_status namespace_restore(struct namespace *ns, cld_error *err);

/* Takes over `record`, and a reference to `current`, which may be NULL. */
void namespace_install(struct namespace *ns, cld_record *record, cld_snapshot *current);

/* Whether it has a current snapshot; and whether any, as a retired namespace does. */
bool namespace_exists(struct namespace *ns);
bool namespace_has_history(struct namespace *ns);

/* A new reference, or NULL. */
cld_snapshot *namespace_current(struct namespace *ns);

/*
 * `selector` is what follows "@", or NULL for the current snapshot. Unless `may_block`, a snapshot
 * that is not open yet gives CLD_OK and NULL.
 */
cld_status namespace_acquire(cld_snapshot **out, struct namespace *ns, const char *selector,
                             bool may_block, cld_error *err);

/* Closes the old snapshots that nobody has asked for in several calls. */
void namespace_trim(struct namespace *ns);

/* `warnings` and `error` may be NULL: the warnings then stay, and the error goes. */
void namespace_note_import(struct namespace *ns, const cld_list *warnings, const char *error);

/* For the API: configured, pins, warnings and reload_error; and the history, newest first. */
json_t *namespace_status(struct namespace *ns);
json_t *namespace_history(struct namespace *ns);

/* The latest report of a check without options, as JSON text: a new reference, or NULL. */
cld_bytes *namespace_check_report(struct namespace *ns, const cld_digest *id);
void namespace_keep_check_report(struct namespace *ns, const cld_digest *id, cld_bytes *report);

cld_status fail_no_namespace(const char *name, cld_error *err);

#endif
