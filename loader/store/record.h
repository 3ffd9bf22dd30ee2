/*
 * A namespace's one mutable document: its refs, and the log of how they got there.
 *
 * A ref is the current one or a pin. The record's snapshots are those that some entry of the log
 * has moved a ref to, so one need never have been current. They stay until those entries expire.
 */
#ifndef CLD_STORE_RECORD_H
#define CLD_STORE_RECORD_H

#include "loader/format/names.h"
#include "loader/store/log.h"
#include "loader/store/store.h"

typedef struct {
    char name[CLD_MAX_LABEL_LENGTH + 1];
    cld_digest snapshot;
} cld_pin;

/* When an old snapshot was last noted as still asked for. */
typedef struct {
    cld_digest snapshot;
    time_t time;
} cld_renewal;

/* That share of the instances gets the pin's snapshot for the current one. Zeroed, it is none. */
typedef struct {
    char pin[CLD_MAX_LABEL_LENGTH + 1];
    unsigned percent;
} cld_canary;

#define CLD_DEFAULT_RETENTION_DAYS 30

/* A zeroed record is that of a namespace that does not exist. */
typedef struct {
    uint64_t revision;
    uint64_t generation; /* In a bucket, the revision that last began to remove blobs; else 0. */
    bool configured;     /* The configuration owns the namespace; it is not published to. */
    bool is_deleted;     /* It has no current snapshot, and none of the others is served. */
    bool has_retention;  /* False only if it was stored without one. */
    uint64_t retention_days;
    uint64_t withheld_before; /* The entry that began anew after a delete; else 0. */
    cld_digest current;       /* Empty if no snapshot is. */
    cld_pin *pins;
    size_t pin_count;
    cld_canary canary;
    cld_list trusted_keys; /* Their ids, sorted. With any, a ref moves only to what one signed. */
    cld_renewal *renewals;
    size_t renewal_count;
    cld_log log;
} cld_record;

/* Who changes a record, when, and perhaps why. */
typedef struct {
    const char *actor;
    time_t time;
    const char *message;
} cld_author;

/* record.c */

cld_record cld_record_copy(const cld_record *record);

/* A copy with the next revision, to be edited and then committed. */
cld_record cld_record_successor(const cld_record *record);
void cld_record_clear(cld_record *record);

bool cld_record_retains(const cld_record *record, const cld_digest *snapshot);

/*
 * A delete hides the whole history, and only a rollback undoes that. After a publish in its place,
 * each snapshot from before is withheld: kept, but not served until a ref moves to it again.
 */
bool cld_record_withholds(const cld_record *record, const cld_digest *snapshot);

/* Adds the id of each snapshot, and sorts. */
void cld_record_snapshots(cld_list *out, const cld_record *record);

/* The snapshot that a pin, an id or a unique prefix names. */
cld_status cld_record_select(cld_digest *out, const cld_record *record, const char *selector,
                             cld_error *err);

/* Whether the instance is in the canary's share. A larger share holds every smaller one. */
bool cld_canary_takes(const cld_canary *canary, const char *ns, const char *instance);

/* Here and below, a `pin` of NULL stands for the current ref. */

/* Where the ref is; empty if nowhere. */
cld_digest cld_record_ref(const cld_record *record, const char *pin);

/* Adds the names of the pins that are at the snapshot. */
void cld_record_pins_at(cld_list *out, const cld_record *record, const cld_digest *snapshot);

/* The ref's latest entry; and the one at which it last came to the snapshot. Either may be NULL. */
const cld_log_entry *cld_record_last_move(const cld_record *record, const char *pin);
const cld_log_entry *cld_record_last_arrival(const cld_record *record, const char *pin,
                                             const cld_digest *snapshot);

/* The entry that left the namespace without a current snapshot, or NULL. */
const cld_log_entry *cld_record_retirement(const cld_record *record);

/* Lends what is attached to the snapshot now, in an array that the caller frees. */
void cld_record_attachments(const cld_attachment ***attachments, size_t *count,
                            const cld_record *record, const cld_digest *snapshot);

/* record_retreat.c */

/* A snapshot, and where in the log a ref had it. The number is 0 if the ref never did. */
typedef struct {
    cld_digest snapshot;
    uint64_t number;
} cld_place;

cld_place cld_record_place(const cld_record *record, const char *pin, const cld_digest *snapshot);

/* What a rollback without an id goes to. Each in a row steps further back, but past no delete. */
cld_status cld_record_previous(cld_place *out, const cld_record *record, const char *pin,
                               cld_error *err);

/* Of the flags, one for each entry, sets those that such a rollback of any ref would go to. */
void cld_record_mark_ways_back(bool *flags, const cld_record *record);

/*
 * record_edit.c
 *
 * Each adds an entry to the log, unless it changes nothing. No limit refuses one that removes a
 * ref, takes one back, or ends the canary.
 */

/* `place` has a number only in a rollback. A move of the current ref ends the canary. */
cld_status cld_record_move(cld_record *record, const char *pin, const cld_place *place,
                           const char *action, const cld_author *author, cld_error *err);

/* Both leave the namespace without a current snapshot. The second needs a log that is not empty. */
cld_status cld_record_retire(cld_record *record, const cld_author *author, cld_error *err);
cld_status cld_record_delete(cld_record *record, const cld_author *author, cld_error *err);

/* It ends that pin's canary. */
cld_status cld_record_unpin(cld_record *record, const char *name, const cld_author *author,
                            cld_error *err);
cld_status cld_record_attach(cld_record *record, const cld_digest *snapshot,
                             const cld_attachment *attachment, const cld_author *author,
                             cld_error *err);

/* A `percent` of 0 ends it. */
cld_status cld_record_set_canary(cld_record *record, const char *pin, unsigned percent,
                                 const cld_author *author, cld_error *err);
cld_status cld_record_end_canary(cld_record *record, const cld_author *author, cld_error *err);

/* record_expiry.c */

/* In days. A record that has none gets a server's `setting`, but never less than the default. */
uint64_t cld_record_retention(const cld_record *record, uint64_t setting);

/* Until when a retired namespace can come back whole, under a retention of `days`; else 0. */
time_t cld_record_whole_until(const cld_record *record, uint64_t days);

/* Drops what has outlived the retention, and `least_days` too. */
void cld_record_expire(cld_record *record, time_t now, uint64_t least_days);

/* Adds, sorted, the snapshots that only `before` has. */
void cld_record_list_lost(cld_list *out, const cld_record *before, const cld_record *after);

/* Adds, sorted, those that a request at `now` would renew. For each, that is once a day at most. */
void cld_record_list_renewable(cld_list *out, const cld_record *record, time_t now);

/* Renews those of the snapshots that are renewable, and tells whether any was. */
bool cld_record_renew(cld_record *record, const cld_list *ids, time_t now);

/* record_json.c */

typedef struct {
    cld_status (*read)(cld_bytes **out, void *context, const cld_digest *digest, cld_error *err);
    void *context;
} cld_page_reader;

/*
 * Reads any format. The log's sealed pages are shared with `known` where it has them, and come from
 * `reader` otherwise.
 */
cld_status cld_record_parse(cld_record *out, const cld_bytes *text, const cld_record *known,
                            const cld_page_reader *reader, cld_error *err);

/* Adds the digests of the sealed pages, and returns the revision. What is no record has neither. */
uint64_t cld_record_peek(cld_list *pages, const cld_bytes *text);

/* NULL for none. */
json_t *cld_canary_to_json(const cld_canary *canary);

/* In the newest format. The caller stores the sealed pages first. */
cld_bytes *cld_record_render(const cld_record *record);

#endif
