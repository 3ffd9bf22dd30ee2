/*
 * One change to a namespace, from taking its `writing` lock to the audit line. A change is built
 * privately, made durable, and only then shown to readers. It blocks, so it is a worker's job.
 */
#ifndef SERVER_NAMESPACE_CHANGE_H
#define SERVER_NAMESPACE_CHANGE_H

#include "server/namespace/namespace.h"

/* The caller sets the first group, and zeroes the rest. */
struct change {
    struct namespace *ns;
    const char *actor;    /* A token's name, or "configuration". */
    const char *client;   /* Its address, or NULL. */
    const char *pin;      /* The ref that it addresses; NULL for the current one. */
    const char *message;  /* For the log, or NULL. */
    const char *if_match; /* The header: where that ref may be, or a revision. NULL for any. */
    const char *if_none_match;
    const char *key; /* With `signature`, in base64: it signs what the change brings. Or NULL. */
    const char *signature;
    /*
     * May be NULL. Asked just before each commit, under `writing`, and its failure prevents that.
     */
    cld_status (*confirm)(void *context, cld_error *err);
    void *confirm_context;

    record_version base; /* Of the record that `next` follows. */
    cld_record next;     /* For the operation to edit. */
    cld_digest previous; /* Where the ref was; empty if nowhere. */
    cld_canary previous_canary;
    bool is_first; /* The log was empty. */
    time_t now;
    unsigned attempts;
    bool lost_a_race;
};

/*
 * Every change that was begun is ended. Except on a replica, ending takes back the blobs that it
 * added, unless it came to something.
 */
void change_begin(struct change *change);
void change_end(struct change *change);

/*
 * The condition of a loop around one operation, whose outcome the caller puts in `status`:
 *
 *     while (change_attempt(&change, &status, &err))
 *         status = change_delete(&change, &err);
 *
 * The body starts from the origin's record. So it runs again if someone else changes that first,
 * and not at all if that cannot be read.
 */
bool change_attempt(struct change *change, cld_status *status, cld_error *err);

/* Fails for a namespace that has no snapshot at all. */
cld_status change_check_history(const struct change *change, cld_error *err);

/* That, and it also fails for one that is deleted. */
cld_status change_check_undeleted(const struct change *change, cld_error *err);

/* Checks If-Match and If-None-Match. The second also refuses what the configuration owns. */
cld_status change_check_conditions(const struct change *change, cld_error *err);
cld_status change_check_publishable(const struct change *change, cld_error *err);

/* All of those, and that it has no pins: they say that somebody counts on it. */
cld_status change_check_deletable(const struct change *change, cld_error *err);

/* For attaching to a snapshot: the conditions, and that the snapshot is served. */
cld_status change_check_served(const struct change *change, const cld_digest *id, cld_error *err);

cld_author change_author(const struct change *change);

/* Enters in `next` an attachment whose blob is in the data folder. */
cld_status change_attach(struct change *change, const cld_digest *id,
                         const cld_attachment *attachment, cld_error *err);

/* Whether the log of `next` has a new entry. */
bool change_has_logged(const struct change *change);

/* Stores `next` and installs it, with `current` (borrowed; may be NULL). */
cld_status change_commit(struct change *change, cld_snapshot *current, cld_error *err);

/* The same, when no other snapshot becomes current. */
cld_status change_commit_in_place(struct change *change, cld_error *err);

void change_audit(const struct change *change, const char *action, const char *format, ...)
    CLD_PRINTF(3, 4);

/* Where the ref was, as an audit line has it. */
const char *change_previous(const struct change *change);

#endif
