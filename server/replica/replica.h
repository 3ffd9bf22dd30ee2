/*
 * How one namespace of a replica keeps up with its bucket. The bucket alone decides: replicas never
 * talk to each other. Thread-safe.
 */
#ifndef SERVER_REPLICA_REPLICA_H
#define SERVER_REPLICA_REPLICA_H

#include "server/namespace/namespace.h"

struct replica {
    atomic_bool has_look_queued; /* By the follower, or under way. */
    uint64_t tried_until; /* The follower's: it has looked for what was there by this time. */

    struct lock looking; /* Held to ask the bucket for news, so that a crowd asks once. */
    uint64_t looked_at;  /* When the last look that succeeded began. */

    struct lock lock;     /* Guards `held`. */
    struct log_mark held; /* The copy has the snapshots of the log up to here. */
};

/* clang-format off */
#define REPLICA_INITIALIZER {.looking = LOCK_INITIALIZER, .lock = LOCK_INITIALIZER}
/* clang-format on */

/* Whether it holds every retained snapshot; true on a server that is no replica. */
bool replica_is_whole(struct namespace *ns);

/* The others block. */

/* Takes up the bucket's record, unless a look that began after the time `since` has done so. */
cld_status replica_look(struct namespace *ns, uint64_t since, cld_error *err);

/* Fetches the retained snapshots that it lacks: the pinned ones, then the newest. */
cld_status replica_complete(struct namespace *ns, cld_error *err);

#endif
