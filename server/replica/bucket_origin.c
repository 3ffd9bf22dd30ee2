#include "server/replica/bucket_origin.h"

#include <utlist.h>

#include "loader/base/memory.h"
#include "loader/base/parallel.h"
#include "server/replica/blobs.h"
#include "server/replica/outcome.h"
#include "server/replica/records.h"

enum {
    TRANSFERS_AT_A_TIME = 8 /* For one job. */
};

static cld_status read_record(cld_bytes **text, record_version *version, struct origin *origin,
                              cld_error *err)
{
    const struct bucket_origin *bucket = bucket_origin_of(origin);
    return bucket_read_record(text, version, bucket->s3, bucket->ns, err);
}

static cld_status commit(record_version *version, struct origin *origin, const cld_record *record,
                         const cld_bytes *text, cld_error *err)
{
    const struct bucket_origin *bucket = bucket_origin_of(origin);
    bool is_in_doubt;
    cld_status status =
        bucket_swap_record(version, &is_in_doubt, bucket->s3, bucket->ns, text, err);
    return is_in_doubt ? find_outcome(version, origin, record, text, err) : status;
}

/* On the stack of the thread that downloads. */
struct download {
    const cld_digest *digest;
    struct download *next;
};

static bool is_under_way(const struct bucket_origin *bucket, const cld_digest *digest)
{
    const struct download *download = bucket->downloads;
    while (download && !cld_digest_equal(download->digest, digest))
        download = download->next;
    return download != NULL;
}

static cld_status download_if_absent(struct bucket_origin *bucket, const cld_digest *digest,
                                     cld_error *err)
{
    if (cld_store_holds(bucket->origin.copy, digest))
        return CLD_OK;
    CLD_TRY(s3_require_up(bucket->s3, err));
    cld_status status = bucket_download(bucket, digest, err);
    return status == CLD_NOT_FOUND ? CLD_OK : status;
}

struct batch {
    struct bucket_origin *bucket;
    const cld_list *digests;
    uint64_t generation, oldest_usable; /* For uploads. */
    cld_error damage; /* For downloads: the first that was met. Under the bucket's lock. */
};

static cld_status fetch_one_of(void *context, size_t index, cld_error *err)
{
    struct batch *batch = context;
    struct bucket_origin *bucket = batch->bucket;
    cld_digest digest;
    cld_digest_parse(&digest, batch->digests->items[index]);
    struct download mine = {&digest, NULL};
    pthread_mutex_lock(&bucket->lock);
    while (is_under_way(bucket, &digest))
        pthread_cond_wait(&bucket->download_ended, &bucket->lock);
    LL_PREPEND(bucket->downloads, &mine);
    pthread_mutex_unlock(&bucket->lock);

    cld_status status = download_if_absent(bucket, &digest, err);

    pthread_mutex_lock(&bucket->lock);
    LL_DELETE(bucket->downloads, &mine);
    pthread_cond_broadcast(&bucket->download_ended);
    if (status == CLD_CORRUPT && batch->damage.status == CLD_OK)
        batch->damage = *err;
    pthread_mutex_unlock(&bucket->lock);
    return status == CLD_CORRUPT ? CLD_OK : status;
}

static cld_status fetch(struct origin *origin, const cld_list *digests, cld_error *err)
{
    cld_list absent = {0};
    for (size_t i = 0; i < digests->count; i++) {
        cld_digest digest;
        if (cld_digest_parse(&digest, digests->items[i]) && !cld_store_holds(origin->copy, &digest))
            cld_list_add(&absent, digest.hex);
    }
    struct batch batch = {.bucket = bucket_origin_of(origin), .digests = &absent};
    cld_status status = cld_parallel(absent.count, TRANSFERS_AT_A_TIME, fetch_one_of, &batch, err);
    cld_list_clear(&absent);
    if (status != CLD_OK || batch.damage.status == CLD_OK)
        return status;
    *err = batch.damage;
    return CLD_CORRUPT;
}

static cld_status read_blob(cld_bytes **out, struct origin *origin, const cld_digest *digest,
                            cld_error *err)
{
    if (cld_store_read(out, origin->copy, digest, err) == CLD_OK)
        return CLD_OK;
    return bucket_read_blob(out, bucket_origin_of(origin), digest, err);
}

static cld_status put_one_of(void *context, size_t index, cld_error *err)
{
    const struct batch *batch = context;
    cld_digest digest;
    cld_digest_parse(&digest, batch->digests->items[index]);
    return bucket_upload(batch->bucket, &digest, batch->generation, batch->oldest_usable, err);
}

static cld_status put(struct origin *origin, const cld_list *digests, uint64_t generation,
                      uint64_t oldest_usable, cld_error *err)
{
    struct batch batch = {.bucket = bucket_origin_of(origin),
                          .digests = digests,
                          .generation = generation,
                          .oldest_usable = oldest_usable};
    return cld_parallel(digests->count, TRANSFERS_AT_A_TIME, put_one_of, &batch, err);
}

static cld_status verify(cld_list *mended, struct origin *origin, const struct inventory *listed,
                         cld_error *err)
{
    return bucket_verify(mended, bucket_origin_of(origin), listed, err);
}

static cld_status list(struct inventory *out, struct origin *origin, cld_error *err)
{
    return bucket_list_blobs(out, bucket_origin_of(origin), err);
}

struct removal {
    struct bucket_origin *bucket;
    const struct inventory *garbage;
};

static cld_status remove_one_of(void *context, size_t index, cld_error *err)
{
    const struct removal *removal = context;
    return bucket_remove(removal->bucket, &removal->garbage->items[index], err);
}

static cld_status remove_blobs(struct tally *freed, struct origin *origin,
                               const struct inventory *garbage, cld_error *err)
{
    struct removal removal = {bucket_origin_of(origin), garbage};
    CLD_TRY(cld_parallel(garbage->count, TRANSFERS_AT_A_TIME, remove_one_of, &removal, err));
    for (size_t i = 0; i < garbage->count; i++)
        tally_add(freed, &garbage->items[i]);
    return CLD_OK;
}

static void clear(struct origin *origin)
{
    sound_keys_clear(&bucket_origin_of(origin)->sound_keys);
}

static const struct origin_kind bucket_kind = {
    .name = "the bucket",
    .is_shared = true,
    .read_record = read_record,
    .commit = commit,
    .fetch = fetch,
    .read = read_blob,
    .put = put,
    .verify = verify,
    .list = list,
    .remove = remove_blobs,
    .clear = clear,
};

struct origin *bucket_origin_new(void *s3, const char *ns, cld_store *copy)
{
    char *key = bucket_record_key(ns);
    struct bucket_origin *bucket = cld_alloc(sizeof *bucket);
    *bucket = (struct bucket_origin){
        .origin = {&bucket_kind, copy, cld_format("the bucket's %s", key)},
        .s3 = s3,
        .ns = ns,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .download_ended = PTHREAD_COND_INITIALIZER,
        .sound_keys.lock = LOCK_INITIALIZER,
        .replica = REPLICA_INITIALIZER,
    };
    free(key);
    return &bucket->origin;
}

struct bucket_origin *bucket_origin_of(struct origin *origin)
{
    assert(origin->kind == &bucket_kind);
    return (struct bucket_origin *)origin;
}
