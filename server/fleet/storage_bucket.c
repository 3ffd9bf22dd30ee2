#include <string.h>

#include "loader/base/memory.h"
#include "server/fleet/storage.h"

/* The follower finds out when a bucket that was away is back, so nothing here waits for one. */
static cld_status require_up(const struct s3 *s3, cld_error *err)
{
    return s3_figures(s3).is_up ? CLD_OK : cld_fail(err, CLD_UNAVAILABLE, "the bucket is away");
}

static cld_status perform(struct s3 *s3, struct s3_call *call, const char *name, cld_error *err)
{
    CLD_TRY(require_up(s3, err));
    char *key = cld_format(FLEET_DIRECTORY "%s", name);
    call->key = key;
    cld_status status = s3_perform(s3, call, err);
    call->key = NULL;
    free(key);
    return status;
}

static cld_status list_objects(void *s3, cld_list *out, cld_error *err)
{
    CLD_TRY(require_up(s3, err));
    struct s3_listing listing = {0};
    cld_status status = s3_list(&listing, s3, FLEET_DIRECTORY, err);
    for (size_t i = 0; status == CLD_OK && i < listing.count; i++)
        cld_list_add(out, listing.objects[i].key + strlen(FLEET_DIRECTORY));
    s3_listing_clear(&listing);
    return status;
}

static cld_status read_object(void *s3, cld_bytes **out, const char *name, cld_error *err)
{
    struct s3_call call = {.method = "GET", .is_listed = true};
    cld_status status = perform(s3, &call, name, err);
    if (status == CLD_OK)
        *out = cld_buffer_take_bytes(&call.body);
    cld_buffer_clear(&call.body);
    return status;
}

static cld_status write_object(void *s3, const char *name, const cld_buffer *text, cld_error *err)
{
    cld_digest digest = cld_digest_of(text->data, text->size);
    struct s3_call call = {.method = "PUT",
                           .upload = cld_must(fmemopen(text->data, text->size, "r")),
                           .upload_size = text->size,
                           .upload_digest = &digest};
    cld_status status = perform(s3, &call, name, err);
    fclose(call.upload);
    cld_buffer_clear(&call.body);
    return status;
}

static cld_status remove_object(void *s3, const char *name, cld_error *err)
{
    struct s3_call call = {.method = "DELETE"};
    cld_status status = perform(s3, &call, name, err);
    cld_buffer_clear(&call.body);
    return status == CLD_NOT_FOUND ? CLD_OK : status;
}

struct storage storage_in_bucket(struct s3 *s3)
{
    return (struct storage){s3, list_objects, read_object, write_object, remove_object};
}
