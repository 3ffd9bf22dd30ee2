#include "server/replica/blobs.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"

static char *key_of(const struct shelf *shelf, const cld_digest *digest, uint64_t generation)
{
    return cld_format("blobs/%s/%s.%" PRIu64, shelf->ns, digest->hex, generation);
}

/* False for a key that is not ours, which is then left alone. */
static bool read_key(struct shelved *out, const struct shelf *shelf, const struct s3_object *object)
{
    *out = (struct shelved){.blob.size = object->size, .modified = object->modified};
    char *name = cld_copy_text(cld_last_segment(object->key)), *generation = name;
    strsep(&generation, ".");
    bool parses = generation && cld_digest_parse(&out->blob.digest, name) &&
                  cld_parse_number(&out->generation, generation, INT64_MAX);
    char *key = key_of(shelf, &out->blob.digest, out->generation);
    bool is_ours = parses && strcmp(key, object->key) == 0;
    free(key);
    free(name);
    return is_ours;
}

static int by_digest_and_generation(const void *left, const void *right)
{
    const struct shelved *a = left, *b = right;
    int order = strcmp(a->blob.digest.hex, b->blob.digest.hex);
    return order ? order : (a->generation > b->generation) - (a->generation < b->generation);
}

static cld_status list_from(struct shelved **out, size_t *count, const struct shelf *shelf,
                            const char *digits, cld_error *err)
{
    char *start = cld_format("blobs/%s/%s", shelf->ns, digits);
    struct s3_listing listing = {0};
    cld_status status = s3_list(&listing, shelf->s3, start, err);
    *out = cld_alloc_zeroed(listing.count, sizeof **out);
    *count = 0;
    for (size_t i = 0; status == CLD_OK && i < listing.count; i++)
        *count += read_key(&(*out)[*count], shelf, &listing.objects[i]);
    qsort(*out, *count, sizeof **out, by_digest_and_generation);
    s3_listing_clear(&listing);
    free(start);
    return status;
}

cld_status shelf_list(struct shelved **out, size_t *count, const struct shelf *shelf,
                      cld_error *err)
{
    return list_from(out, count, shelf, "", err);
}

static cld_status find_newest(struct shelved *out, const struct shelf *shelf,
                              const cld_digest *digest, cld_error *err)
{
    struct shelved *all;
    size_t count;
    cld_status status = list_from(&all, &count, shelf, digest->hex, err);
    if (status == CLD_OK && count == 0)
        status = cld_fail(err, CLD_NOT_FOUND, "the bucket has no blob %s", digest->hex);
    if (status == CLD_OK)
        *out = all[count - 1];
    free(all);
    return status;
}

static cld_status download_key(const struct shelf *shelf, const struct shelved *shelved,
                               cld_error *err)
{
    cld_draft draft = {0};
    CLD_TRY(cld_draft_open(&draft, cld_store_folder(shelf->copy), err));
    char *key = key_of(shelf, &shelved->blob.digest, shelved->generation);
    struct s3_call call = {.method = "GET", .key = key, .download = &draft};
    cld_status status = s3_perform(shelf->s3, &call, err);
    if (status == CLD_OK)
        status = cld_draft_finish(&draft, err);
    if (status == CLD_OK && !cld_digest_equal(&draft.digest, &shelved->blob.digest))
        status =
            cld_fail(err, CLD_CORRUPT,
                     "the bucket's %s does not match its name; delete it, and publish again", key);
    cld_blob blob;
    if (status == CLD_OK)
        status = cld_store_keep(&blob, shelf->copy, &draft, err);
    cld_draft_discard(&draft);
    cld_buffer_clear(&call.body);
    free(key);
    return status;
}

cld_status shelf_download(const struct shelf *shelf, const cld_digest *digest, cld_error *err)
{
    struct shelved newest;
    CLD_TRY(find_newest(&newest, shelf, digest, err));
    cld_status status = download_key(shelf, &newest, err);
    if (status != CLD_NOT_FOUND)
        return status;
    /* Just now a newer one has made it garbage, or nothing needs it any more. */
    CLD_TRY(find_newest(&newest, shelf, digest, err));
    return download_key(shelf, &newest, err);
}

cld_status shelf_upload(const struct shelf *shelf, const cld_digest *digest, uint64_t generation,
                        uint64_t oldest_usable, cld_error *err)
{
    struct shelved newest;
    cld_status status = find_newest(&newest, shelf, digest, err);
    if (status == CLD_OK ? newest.generation >= oldest_usable : status != CLD_NOT_FOUND)
        return status;

    int fd;
    CLD_TRY(cld_store_open_blob(&fd, shelf->copy, digest, err));
    struct stat file = {0};
    fstat(fd, &file);
    char *key = key_of(shelf, digest, generation);
    struct s3_call call = {.method = "PUT",
                           .key = key,
                           .upload = cld_must(fdopen(fd, "rb")),
                           .upload_size = (uint64_t)file.st_size,
                           .upload_digest = digest};
    status = s3_perform(shelf->s3, &call, err);
    fclose(call.upload);
    cld_buffer_clear(&call.body);
    free(key);
    return status;
}

cld_status shelf_remove(const struct shelf *shelf, const struct shelved *shelved, cld_error *err)
{
    char *key = key_of(shelf, &shelved->blob.digest, shelved->generation);
    struct s3_call call = {.method = "DELETE", .key = key};
    cld_status status = s3_perform(shelf->s3, &call, err);
    cld_buffer_clear(&call.body);
    free(key);
    return status == CLD_NOT_FOUND ? CLD_OK : status;
}
