/* A namespace's one mutable file: which snapshot is current, which were, and the pins. */
#ifndef CLD_STORE_RECORD_H
#define CLD_STORE_RECORD_H

#include <time.h>

#include "loader/base/digest.h"
#include "loader/base/json.h"

#define CLD_RECORD_FORMAT 1

/* One time that a snapshot became current. A snapshot is retained while a change names it. */
typedef struct {
    uint64_t number; /* The revision of the record that it first appeared in. */
    cld_digest snapshot;
    time_t time;
    time_t until;      /* When it stopped being current or pinned; 0 while it is current. */
    uint64_t restores; /* For a rollback, the number of the change it went back to; else 0. */
    char *action;
    char *actor;
} cld_change;

typedef struct {
    char *name;
    cld_digest snapshot;
} cld_pin;

/* A zeroed record is that of a namespace that does not exist. */
typedef struct {
    uint64_t revision;
    uint64_t generation; /* In a bucket, the revision that last began to remove blobs; else 0. */
    bool configured;     /* The configuration owns the namespace; it is not published to. */
    cld_change *history; /* Oldest first. */
    size_t change_count;
    cld_pin *pins;
    size_t pin_count;
} cld_record;

/* record_json.c */

cld_status cld_record_parse(cld_record *out, const char *text, size_t size, cld_error *err);
cld_bytes *cld_record_render(const cld_record *record);

/* record.c */

/* A copy with the next revision, to be edited and then swapped in. */
cld_record cld_record_successor(const cld_record *record);
void cld_record_clear(cld_record *record);

/* The number of the latest change, or 0. */
uint64_t cld_record_last_number(const cld_record *record);

/* Whether the history of `record` is that of `earlier`, whole, and perhaps more. */
bool cld_record_extends(const cld_record *record, const cld_record *earlier);

bool cld_record_retains(const cld_record *record, const cld_digest *snapshot);

/* NULL when no snapshot is current. */
const cld_change *cld_record_current(const cld_record *record);

/* The latest change to the snapshot that a pin, an id or a unique prefix names. */
cld_status cld_record_select(const cld_change **out, const cld_record *record, const char *selector,
                             cld_error *err);

/* What a rollback without an id goes to. Each in a row steps further back. */
cld_status cld_record_previous(const cld_change **out, const cld_record *record, cld_error *err);

/* `restored` is the change that a rollback goes to, from the record's predecessor; else NULL. */
cld_status cld_record_advance(cld_record *record, const cld_digest *snapshot, const char *action,
                              const char *actor, const cld_change *restored, time_t now,
                              cld_error *err);

/* Leaves the namespace without a current snapshot. */
void cld_record_retire(cld_record *record, time_t now);

cld_status cld_record_pin(cld_record *record, const char *name, const cld_digest *snapshot,
                          time_t now, cld_error *err);
cld_status cld_record_unpin(cld_record *record, const char *name, time_t now, cld_error *err);

/* Drops the changes that ended at `deadline` or before, unless their snapshot is pinned. */
void cld_record_expire(cld_record *record, time_t deadline);

/* Adds the id of each retained snapshot, sorted. */
void cld_record_snapshots(cld_list *out, const cld_record *record);

#endif
