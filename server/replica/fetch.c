#include "server/replica/fetch.h"

#include <utlist.h>

#include "loader/base/memory.h"
#include "loader/base/parallel.h"
#include "loader/store/description.h"

/* On the stack of the thread that downloads. */
struct download {
    const cld_digest *digest;
    struct download *next;
};

static bool is_under_way(const struct shelf *shelf, const cld_digest *digest)
{
    const struct download *download = shelf->downloads;
    while (download && !cld_digest_equal(download->digest, digest))
        download = download->next;
    return download != NULL;
}

static cld_status download_if_absent(struct shelf *shelf, const cld_digest *digest, cld_error *err)
{
    if (cld_store_holds(shelf->copy, digest))
        return CLD_OK;
    CLD_TRY(s3_require_up(shelf->s3, err));
    cld_status status = shelf_download(shelf, digest, err);
    return status == CLD_NOT_FOUND ? CLD_OK : status;
}

cld_status fetch_blob(struct shelf *shelf, const cld_digest *digest, cld_error *err)
{
    if (!shelf->s3)
        return CLD_OK;
    struct download mine = {digest, NULL};
    pthread_mutex_lock(&shelf->lock);
    while (is_under_way(shelf, digest))
        pthread_cond_wait(&shelf->download_ended, &shelf->lock);
    LL_PREPEND(shelf->downloads, &mine);
    pthread_mutex_unlock(&shelf->lock);

    cld_status status = download_if_absent(shelf, digest, err);

    pthread_mutex_lock(&shelf->lock);
    LL_DELETE(shelf->downloads, &mine);
    pthread_cond_broadcast(&shelf->download_ended);
    pthread_mutex_unlock(&shelf->lock);
    return status;
}

struct batch {
    struct shelf *shelf;
    cld_digest *absent;
};

static cld_status fetch_one_of(void *context, size_t index, cld_error *err)
{
    struct batch *batch = context;
    return fetch_blob(batch->shelf, &batch->absent[index], err);
}

cld_status fetch_blobs(struct shelf *shelf, const cld_list *digests, cld_error *err)
{
    if (!shelf->s3)
        return CLD_OK;
    struct batch batch = {shelf, cld_alloc_zeroed(digests->count, sizeof(cld_digest))};
    size_t count = 0;
    for (size_t i = 0; i < digests->count; i++)
        count += cld_digest_parse(&batch.absent[count], digests->items[i]) &&
                 !cld_store_holds(shelf->copy, &batch.absent[count]);
    cld_status status = cld_parallel(count, SHELF_TRANSFERS, fetch_one_of, &batch, err);
    free(batch.absent);
    return status;
}

cld_status fetch_snapshot(struct shelf *shelf, const cld_digest *id, cld_error *err)
{
    if (!shelf->s3)
        return CLD_OK;
    cld_description description = {0};
    CLD_TRY(fetch_blob(shelf, id, err));
    CLD_TRY(cld_description_load(&description, shelf->copy, id, err));
    cld_list digests = {0};
    cld_description_blobs(&digests, &description);
    cld_status status = fetch_blobs(shelf, &digests, err);
    cld_list_clear(&digests);
    cld_description_clear(&description);
    return status;
}
