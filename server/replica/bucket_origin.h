/* A bucket as one namespace's origin. docs/store.md describes the keys. Thread-safe. */
#ifndef SERVER_REPLICA_BUCKET_ORIGIN_H
#define SERVER_REPLICA_BUCKET_ORIGIN_H

#include "server/replica/replica.h"
#include "server/replica/sound_keys.h"
#include "server/s3/s3.h"

struct bucket_origin {
    struct origin origin;
    struct s3 *s3;
    const char *ns;

    pthread_mutex_t lock; /* Guards `downloads`. */
    pthread_cond_t download_ended;
    struct download *downloads; /* Those under way, which are not begun a second time. */

    struct sound_keys sound_keys;
    struct replica replica;
};

/* For an origin_maker, whose context is the `struct s3`. */
struct origin *bucket_origin_new(void *s3, const char *ns, cld_store *copy);

struct bucket_origin *bucket_origin_of(struct origin *origin);

#endif
