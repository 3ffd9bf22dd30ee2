/*
 * The keys whose bytes this process has written, or has read and found right, each with the ETag
 * that it had then. A change need not read those again before it counts on them. Thread-safe.
 */
#ifndef SERVER_REPLICA_SOUND_KEYS_H
#define SERVER_REPLICA_SOUND_KEYS_H

#include "loader/base/json.h"
#include "server/runtime/lock.h"
#include "server/s3/answer.h"

struct sound_keys {
    struct lock lock;
    json_t *etags; /* By key. NULL before the first. */
};

/* NULL forgets the key. */
void sound_keys_note(struct sound_keys *keys, const char *key, const s3_etag *etag);

/* Whether the listing shows the key as it was when it was sound. */
bool sound_keys_vouch(struct sound_keys *keys, const char *key, const struct s3_listing *listing);

/* Forgets those that have been collected, given a listing of all. */
void sound_keys_keep_only(struct sound_keys *keys, const struct s3_listing *listing);

void sound_keys_clear(struct sound_keys *keys);

#endif
