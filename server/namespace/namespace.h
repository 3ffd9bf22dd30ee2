/*
 * A name that points at its current snapshot, with a history and pins: the reading side.
 * change.h has the writing side. Thread-safe.
 */
#ifndef SERVER_NAMESPACE_NAMESPACE_H
#define SERVER_NAMESPACE_NAMESPACE_H

#include <pthread.h>

#include "loader/model/snapshot.h"
#include "server/metrics/traffic.h"
#include "server/replica/fetch.h"

#define MAX_OLD_SNAPSHOTS_OPEN 32

struct old_snapshot {
    cld_snapshot *snapshot; /* Owns one reference. NULL in a free place. */
    unsigned idle_trims;
};

/* What has happened to a namespace in this process. */
enum event {
    EVENT_PUBLISH,
    EVENT_ROLLBACK,
    EVENT_RELOAD,
    EVENT_FAILED_RELOAD,
    EVENT_FAILED_COLLECTION,
    EVENT_COLLECTED_BYTE,
    EVENT_COUNT,
};

/* The locks are taken in the order in which they stand here. */
struct namespace
{
    char *name;
    cld_store *store;
    struct shelf shelf;
    struct namespace *next; /* In the catalog's bucket. */
    struct traffic traffic;
    _Atomic uint64_t events[EVENT_COUNT];

    atomic_bool is_being_followed; /* The follower has a look at it queued, or under way. */

    /* On a replica, held to ask the bucket for news, so that a crowd asks once. */
    pthread_mutex_t looking;
    uint64_t looked_at; /* When the last look that succeeded began. */

    /* Held for the whole of a change or a collection. Its holder may read `record` freely. */
    pthread_mutex_t writing;
    struct lease *leases;

    /* Held to read an old snapshot from the store, so that a crowd reads it once. */
    pthread_mutex_t loading;

    pthread_mutex_t lock; /* Guards the rest. Never held across I/O. */
    cld_record record;
    s3_etag etag;          /* On a replica, the version of the record in the bucket. */
    uint64_t held_until;   /* And the number of the change up to which its copy is whole. */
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

/* `s3` is NULL except on a replica. */
struct namespace *namespace_new(const cld_folder *folder, struct s3 *s3, const char *name);
void namespace_free(struct namespace *ns);

/* Reads the record from the store. */
cld_status namespace_restore(struct namespace *ns, cld_error *err);

/* Takes over `record`, and a reference to `current`, which may be NULL. */
void namespace_install(struct namespace *ns, cld_record *record, cld_snapshot *current);

/* The same for `current` alone. */
void namespace_set_current(struct namespace *ns, cld_snapshot *current);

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

/* `warnings` and `error` may be NULL: the warnings then stay, and the error goes. True if the
 * error is news. */
bool namespace_note_import(struct namespace *ns, const cld_list *warnings, const char *error);

/* For the API: configured, pins, warnings and reload_error; and the history, newest first. */
json_t *namespace_status(struct namespace *ns);
json_t *namespace_history(struct namespace *ns);

/* For the metrics. */
struct namespace_figures {
    uint64_t revision;
    uint64_t changes;
    uint64_t pins;
    uint64_t current_since; /* 0 without a current snapshot, as are the next two. */
    uint64_t sources;
    uint64_t source_bytes;
    uint64_t open_snapshots;
    uint64_t is_behind; /* It does not serve what its configuration or its record says. */
};

struct namespace_figures namespace_figures(struct namespace *ns);

/* The latest report of a check without options, as JSON text: a new reference, or NULL. */
cld_bytes *namespace_check_report(struct namespace *ns, const cld_digest *id);
void namespace_keep_check_report(struct namespace *ns, const cld_digest *id, cld_bytes *report);

cld_status fail_no_namespace(const char *name, cld_error *err);

#endif
