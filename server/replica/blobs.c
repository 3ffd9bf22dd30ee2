#include "server/replica/blobs.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "server/namespace/leases.h"

static char *key_of(const struct bucket_origin *bucket, const cld_digest *digest,
                    uint64_t generation)
{
    return cld_format("blobs/%s/%s.%" PRIu64, bucket->ns, digest->hex, generation);
}

/* False for a key that is not ours, which is then left alone. */
static bool read_key(struct stored_blob *out, const struct bucket_origin *bucket,
                     const struct s3_object *object)
{
    *out = (struct stored_blob){.blob.size = object->size,
                                .may_be_awaited = time(NULL) - object->modified < LEASE_SECONDS};
    char *name = cld_copy_text(cld_last_segment(object->key)), *generation = name;
    strsep(&generation, ".");
    bool parses = generation && cld_digest_parse(&out->blob.digest, name) &&
                  cld_parse_number(&out->generation, generation, INT64_MAX);
    char *key = key_of(bucket, &out->blob.digest, out->generation);
    bool is_ours = parses && strcmp(key, object->key) == 0;
    free(key);
    free(name);
    return is_ours;
}

static int by_digest_and_generation(const void *left, const void *right)
{
    const struct stored_blob *a = left, *b = right;
    int order = strcmp(a->blob.digest.hex, b->blob.digest.hex);
    return order ? order : (a->generation > b->generation) - (a->generation < b->generation);
}

static cld_status list_from(struct inventory *out, const struct bucket_origin *bucket,
                            const char *digits, cld_error *err)
{
    char *start = cld_format("blobs/%s/%s", bucket->ns, digits);
    struct s3_listing listing = {0};
    cld_status status = s3_list(&listing, bucket->s3, start, err);
    *out = (struct inventory){.items = cld_alloc_zeroed(listing.count, sizeof *out->items)};
    for (size_t i = 0; status == CLD_OK && i < listing.count; i++)
        out->count += read_key(&out->items[out->count], bucket, &listing.objects[i]);
    qsort(out->items, out->count, sizeof *out->items, by_digest_and_generation);
    s3_listing_clear(&listing);
    free(start);
    return status;
}

cld_status bucket_list_blobs(struct inventory *out, const struct bucket_origin *bucket,
                             cld_error *err)
{
    return list_from(out, bucket, "", err);
}

static cld_status find_newest(struct stored_blob *out, const struct bucket_origin *bucket,
                              const cld_digest *digest, cld_error *err)
{
    struct inventory all;
    cld_status status = list_from(&all, bucket, digest->hex, err);
    if (status == CLD_OK && all.count == 0)
        status = cld_fail(err, CLD_NOT_FOUND, "the bucket has no blob %s", digest->hex);
    if (status == CLD_OK)
        *out = all.items[all.count - 1];
    free(all.items);
    return status;
}

static cld_status download_key(const struct bucket_origin *bucket, const struct stored_blob *item,
                               cld_error *err)
{
    cld_draft draft = {0};
    CLD_TRY(cld_draft_open(&draft, cld_store_folder(bucket->origin.copy), err));
    char *key = key_of(bucket, &item->blob.digest, item->generation);
    struct s3_call call = {.method = "GET", .key = key, .download = &draft};
    cld_status status = s3_perform(bucket->s3, &call, err);
    if (status == CLD_OK)
        status = cld_draft_finish(&draft, err);
    if (status == CLD_OK && !cld_digest_equal(&draft.digest, &item->blob.digest))
        status =
            cld_fail(err, CLD_CORRUPT,
                     "the bucket's %s does not match its name; delete it, and publish again", key);
    cld_blob blob;
    if (status == CLD_OK)
        status = cld_store_keep(&blob, bucket->origin.copy, &draft, err);
    cld_store_confirm_added(bucket->origin.copy);
    cld_draft_discard(&draft);
    cld_buffer_clear(&call.body);
    free(key);
    return status;
}

cld_status bucket_download(const struct bucket_origin *bucket, const cld_digest *digest,
                           cld_error *err)
{
    struct stored_blob newest;
    CLD_TRY(find_newest(&newest, bucket, digest, err));
    cld_status status = download_key(bucket, &newest, err);
    if (status != CLD_NOT_FOUND)
        return status;
    /* Just now a newer one has made it garbage, or nothing needs it any more. */
    CLD_TRY(find_newest(&newest, bucket, digest, err));
    return download_key(bucket, &newest, err);
}

cld_status bucket_read_blob(cld_bytes **out, const struct bucket_origin *bucket,
                            const cld_digest *digest, cld_error *err)
{
    struct stored_blob newest;
    CLD_TRY(find_newest(&newest, bucket, digest, err));
    char *key = key_of(bucket, digest, newest.generation);
    struct s3_call call = {.method = "GET", .key = key};
    cld_status status = s3_perform(bucket->s3, &call, err);
    cld_digest actual = cld_digest_of(call.body.data, call.body.size);
    if (status == CLD_OK && !cld_digest_equal(&actual, digest))
        status = cld_fail(err, CLD_CORRUPT, "the bucket's %s does not match its name", key);
    if (status == CLD_OK)
        *out = cld_bytes_copy(call.body.data, call.body.size);
    cld_buffer_clear(&call.body);
    free(key);
    return status;
}

cld_status bucket_upload(const struct bucket_origin *bucket, const cld_digest *digest,
                         uint64_t generation, uint64_t oldest_usable, cld_error *err)
{
    struct stored_blob newest;
    cld_status status = find_newest(&newest, bucket, digest, err);
    if (status == CLD_OK ? newest.generation >= oldest_usable : status != CLD_NOT_FOUND)
        return status;

    int fd;
    CLD_TRY(cld_store_open_blob(&fd, bucket->origin.copy, digest, err));
    struct stat file = {0};
    fstat(fd, &file);
    char *key = key_of(bucket, digest, generation);
    struct s3_call call = {.method = "PUT",
                           .key = key,
                           .upload = cld_must(fdopen(fd, "rb")),
                           .upload_size = (uint64_t)file.st_size,
                           .upload_digest = digest};
    status = s3_perform(bucket->s3, &call, err);
    fclose(call.upload);
    cld_buffer_clear(&call.body);
    free(key);
    return status;
}

cld_status bucket_remove(const struct bucket_origin *bucket, const struct stored_blob *item,
                         cld_error *err)
{
    char *key = key_of(bucket, &item->blob.digest, item->generation);
    struct s3_call call = {.method = "DELETE", .key = key};
    cld_status status = s3_perform(bucket->s3, &call, err);
    cld_buffer_clear(&call.body);
    free(key);
    return status == CLD_NOT_FOUND ? CLD_OK : status;
}
