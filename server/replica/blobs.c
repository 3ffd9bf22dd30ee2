#include "server/replica/blobs.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "server/namespace/leases.h"
#include "server/runtime/log.h"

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

/* Both the caller's to clear in any case. */
static cld_status list_from(struct inventory *out, struct s3_listing *listing,
                            const struct bucket_origin *bucket, const char *digits, cld_error *err)
{
    char *start = cld_format("blobs/%s/%s", bucket->ns, digits);
    cld_status status = s3_list(listing, bucket->s3, start, err);
    *out = (struct inventory){.items = cld_alloc_zeroed(listing->count, sizeof *out->items)};
    for (size_t i = 0; status == CLD_OK && i < listing->count; i++)
        out->count += read_key(&out->items[out->count], bucket, &listing->objects[i]);
    qsort(out->items, out->count, sizeof *out->items, by_digest_and_generation);
    free(start);
    return status;
}

cld_status bucket_list_blobs(struct inventory *out, struct bucket_origin *bucket, cld_error *err)
{
    struct s3_listing listing = {0};
    cld_status status = list_from(out, &listing, bucket, "", err);
    if (status == CLD_OK)
        sound_keys_keep_only(&bucket->sound_keys, &listing);
    s3_listing_clear(&listing);
    return status;
}

static cld_status fail_no_blob(const cld_digest *digest, cld_error *err)
{
    return cld_fail(err, CLD_NOT_FOUND, "the bucket has no blob %s", digest->hex);
}

/* Reads one key to where `call` says. CLD_CORRUPT unless its bytes match its name. */
static cld_status get(struct s3_call *call, struct bucket_origin *bucket,
                      const struct stored_blob *item, cld_error *err)
{
    char *key = key_of(bucket, &item->blob.digest, item->generation);
    call->method = "GET";
    call->key = key;
    call->is_listed = true;
    cld_status status = s3_perform(bucket->s3, call, err);
    if (status == CLD_OK && call->download)
        status = cld_draft_finish(call->download, err);
    if (status == CLD_OK) {
        cld_digest actual = call->download ? call->download->digest
                            : call->hashed ? *call->hashed
                                           : cld_digest_of(call->body.data, call->body.size);
        if (!cld_digest_equal(&actual, &item->blob.digest))
            status = cld_fail(err, CLD_CORRUPT, "the bucket's %s does not match its name", key);
    }
    sound_keys_note(&bucket->sound_keys, key, status == CLD_OK ? &call->etag : NULL);
    call->key = NULL;
    free(key);
    return status;
}

static cld_status check_key(struct bucket_origin *bucket, const struct stored_blob *item,
                            cld_error *err)
{
    cld_digest digest;
    struct s3_call call = {.hashed = &digest};
    cld_status status = get(&call, bucket, item, err);
    cld_buffer_clear(&call.body);
    return status;
}

static cld_status download_key(struct bucket_origin *bucket, const struct stored_blob *item,
                               cld_error *err)
{
    cld_draft draft = {0};
    CLD_TRY(cld_draft_open(&draft, cld_store_folder(bucket->origin.copy), err));
    struct s3_call call = {.download = &draft};
    cld_status status = get(&call, bucket, item, err);
    cld_blob blob;
    if (status == CLD_OK)
        status = cld_store_keep(&blob, bucket->origin.copy, &draft, err);
    cld_store_confirm_added(bucket->origin.copy);
    cld_draft_discard(&draft);
    cld_buffer_clear(&call.body);
    return status;
}

/* That the bucket lists the key under this namespace shows that a publisher had the bytes. */
static bool adopt_key(struct bucket_origin *bucket, const struct stored_blob *item)
{
    bool is_adopted = cld_store_adopt(bucket->origin.copy, &item->blob.digest);
    cld_store_confirm_added(bucket->origin.copy);
    return is_adopted;
}

static cld_status upload_key(struct bucket_origin *bucket, const cld_digest *digest,
                             uint64_t generation, cld_error *err)
{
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
    cld_status status = s3_perform(bucket->s3, &call, err);
    sound_keys_note(&bucket->sound_keys, key, status == CLD_OK ? &call.etag : NULL);
    fclose(call.upload);
    cld_buffer_clear(&call.body);
    free(key);
    return status;
}

/* Writes the copy over a key. `err` comes in with the damage, and keeps it whatever the outcome. */
static cld_status mend_key(struct bucket_origin *bucket, const struct stored_blob *item,
                           cld_error *err)
{
    cld_error damage = *err;
    cld_status status = cld_store_check(bucket->origin.copy, &item->blob.digest, err);
    if (status == CLD_OK)
        status = upload_key(bucket, &item->blob.digest, item->generation, err);
    if (status == CLD_OK)
        status = check_key(bucket, item, err);
    if (status != CLD_OK)
        return cld_fail_in(err, "%s, and could not be mended", damage.message);
    cld_error_set(err, CLD_OK, "%s; written again from a sound copy", damage.message);
    return CLD_OK;
}

/* One blob's keys, as they are read from the newest to the oldest. */
struct reading {
    struct bucket_origin *bucket;
    bool reads_all;   /* Else it ends at the first that is sound. */
    bool has_copy;    /* A sound one. Until then, a key is downloaded. */
    cld_bytes **text; /* If set, it goes there and not into the copy. */

    size_t sound_count;
    struct damage {
        struct stored_blob item;
        cld_error cause;
    } * damages;
    size_t damage_count;
};

static cld_status read_one(struct reading *reading, const struct stored_blob *item, cld_error *err)
{
    if (reading->has_copy)
        return check_key(reading->bucket, item, err);
    if (!reading->text) {
        if (reading->reads_all || !adopt_key(reading->bucket, item))
            CLD_TRY(download_key(reading->bucket, item, err));
        reading->has_copy = true;
        return CLD_OK;
    }
    struct s3_call call = {0};
    cld_status status = get(&call, reading->bucket, item, err);
    if (status == CLD_OK)
        *reading->text = cld_bytes_copy(call.body.data, call.body.size);
    cld_buffer_clear(&call.body);
    return status;
}

/* CLD_NOT_FOUND if one has gone: a newer key has just made it garbage, or nothing needs it. */
static cld_status read_keys(struct reading *reading, const struct inventory *keys, cld_error *err)
{
    reading->sound_count = reading->damage_count = 0;
    for (size_t i = keys->count; i-- > 0 && (reading->reads_all || !reading->sound_count);) {
        cld_status status = read_one(reading, &keys->items[i], err);
        if (status == CLD_CORRUPT)
            *CLD_PUSH(reading->damages, reading->damage_count) =
                (struct damage){keys->items[i], *err};
        else if (status == CLD_OK)
            reading->sound_count++;
        else
            return status;
    }
    return CLD_OK;
}

static cld_status list_and_read(struct reading *reading, const cld_digest *digest, cld_error *err)
{
    struct inventory keys;
    struct s3_listing listing = {0};
    cld_status status = list_from(&keys, &listing, reading->bucket, digest->hex, err);
    if (status == CLD_OK)
        status = keys.count ? read_keys(reading, &keys, err) : fail_no_blob(digest, err);
    s3_listing_clear(&listing);
    free(keys.items);
    return status;
}

/* `listed` is NULL if the caller has not listed the keys. Fails unless some place is sound. */
static cld_status read_blob(struct reading *reading, const cld_digest *digest,
                            const struct inventory *listed, cld_error *err)
{
    cld_status status =
        listed ? read_keys(reading, listed, err) : list_and_read(reading, digest, err);
    if (status == CLD_NOT_FOUND)
        status = list_and_read(reading, digest, err);
    if (status == CLD_OK && !reading->sound_count && !reading->has_copy)
        return cld_fail(err, CLD_CORRUPT,
                        "%s, and this replica has no sound copy; run verify on one that has, or "
                        "publish the same jars again",
                        reading->damages[0].cause.message);
    return status;
}

cld_status bucket_download(struct bucket_origin *bucket, const cld_digest *digest, cld_error *err)
{
    struct reading reading = {.bucket = bucket};
    cld_status status = read_blob(&reading, digest, NULL, err);
    /* A collection keeps the newest key alone, so that must not stay the damaged one. */
    for (size_t i = 0; status == CLD_OK && i < reading.damage_count; i++) {
        struct damage *damage = &reading.damages[i];
        bool is_mended = mend_key(bucket, &damage->item, &damage->cause) == CLD_OK;
        log_line(is_mended ? "warning" : "error", "%s: %s", bucket->ns, damage->cause.message);
    }
    free(reading.damages);
    return status;
}

cld_status bucket_read_blob(cld_bytes **out, struct bucket_origin *bucket, const cld_digest *digest,
                            cld_error *err)
{
    struct reading reading = {.bucket = bucket, .text = out};
    cld_status status = read_blob(&reading, digest, NULL, err);
    free(reading.damages);
    return status;
}

cld_status bucket_verify(cld_list *mended, struct bucket_origin *bucket,
                         const struct inventory *listed, cld_error *err)
{
    const cld_digest *digest = &listed->items[0].blob.digest;
    cld_status of_copy = cld_store_check(bucket->origin.copy, digest, err);
    if (of_copy == CLD_STARVED)
        return of_copy;
    struct reading reading = {.bucket = bucket, .reads_all = true, .has_copy = of_copy == CLD_OK};
    cld_status status = read_blob(&reading, digest, listed, err);
    if (reading.has_copy && of_copy != CLD_OK && of_copy != CLD_NOT_FOUND)
        cld_list_add(mended, "this replica's copy was damaged; fetched again from the bucket");
    for (size_t i = 0; status == CLD_OK && i < reading.damage_count; i++) {
        *err = reading.damages[i].cause;
        if (mend_key(bucket, &reading.damages[i].item, err) == CLD_OK)
            cld_list_add(mended, err->message);
        else /* Whatever kept it from being mended, the damage is the finding. */
            status = cld_fail_as(err, CLD_CORRUPT);
    }
    free(reading.damages);
    return status;
}

/* CLD_NOT_FOUND if it has gone since the listing. */
static cld_status make_sound(struct bucket_origin *bucket, const struct stored_blob *item,
                             const struct s3_listing *listing, cld_error *err)
{
    char *key = key_of(bucket, &item->blob.digest, item->generation);
    bool is_known = sound_keys_vouch(&bucket->sound_keys, key, listing);
    free(key);
    cld_status status = is_known ? CLD_OK : check_key(bucket, item, err);
    if (status != CLD_CORRUPT)
        return status;
    CLD_TRY(mend_key(bucket, item, err));
    log_line("warning", "%s: %s", bucket->ns, err->message);
    return CLD_OK;
}

cld_status bucket_upload(struct bucket_origin *bucket, const cld_digest *digest,
                         uint64_t generation, uint64_t oldest_usable, cld_error *err)
{
    struct inventory keys;
    struct s3_listing listing = {0};
    cld_status status = list_from(&keys, &listing, bucket, digest->hex, err);
    if (status == CLD_OK && keys.count > 0 &&
        keys.items[keys.count - 1].generation >= oldest_usable)
        status = make_sound(bucket, &keys.items[keys.count - 1], &listing, err);
    else if (status == CLD_OK)
        status = CLD_NOT_FOUND;
    s3_listing_clear(&listing);
    free(keys.items);
    return status == CLD_NOT_FOUND ? upload_key(bucket, digest, generation, err) : status;
}

cld_status bucket_remove(struct bucket_origin *bucket, const struct stored_blob *item,
                         cld_error *err)
{
    char *key = key_of(bucket, &item->blob.digest, item->generation);
    struct s3_call call = {.method = "DELETE", .key = key};
    cld_status status = s3_perform(bucket->s3, &call, err);
    cld_buffer_clear(&call.body);
    free(key);
    return status == CLD_NOT_FOUND ? CLD_OK : status;
}
