#include "server/replica/records.h"

#include <string.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/names.h"

#define FORMAT_KEY "classd-format"
#define FORMAT_TEXT "1\n"
#define RECORDS "records/"
#define RECORD_SUFFIX ".json"

static record_version version_of(const s3_etag *etag)
{
    record_version version;
    static_assert(sizeof version.text == sizeof etag->text, "every ETag must fit");
    memcpy(version.text, etag->text, sizeof version.text);
    return version;
}

/* Over version `etag`; or, if that is empty, only where there is no object yet. */
static cld_status put_if(struct s3_call *call, struct s3 *s3, const char *key, const char *text,
                         const char *etag, cld_error *err)
{
    cld_digest digest = cld_digest_of(text, strlen(text));
    *call = (struct s3_call){
        .method = "PUT",
        .key = key,
        .if_match = *etag ? etag : NULL,
        .if_none_match = *etag ? NULL : "*",
        .upload = cld_must(fmemopen((void *)text, strlen(text), "r")),
        .upload_size = strlen(text),
        .upload_digest = &digest,
    };
    cld_status status = s3_perform(s3, call, err);
    fclose(call->upload);
    cld_buffer_clear(&call->body);
    call->upload_digest = NULL;
    return status;
}

/* Such a service would let two publishes both win, and lose one. */
static cld_status check_conditions_hold(struct s3 *s3, cld_error *err)
{
    static const char *const wrong[] = {"", "00000000000000000000000000000000"};
    for (size_t i = 0; i < CLD_COUNT_OF(wrong); i++) {
        struct s3_call call;
        cld_status status = put_if(&call, s3, FORMAT_KEY, FORMAT_TEXT, wrong[i], err);
        if (status == CLD_OK || call.status == 501)
            return cld_fail(err, CLD_INVALID,
                            "the service does not honour %s on a PUT, so publishes could be lost; "
                            "use one that has conditional writes",
                            i ? "If-Match" : "If-None-Match");
        if (call.is_transient)
            return status;
    }
    return CLD_OK;
}

cld_status bucket_claim(struct s3 *s3, cld_error *err)
{
    struct s3_call call = {.method = "GET", .key = FORMAT_KEY};
    cld_status status = s3_perform(s3, &call, err);
    if (status == CLD_OK && (!call.body.data || strcmp(call.body.data, FORMAT_TEXT) != 0))
        status = cld_fail(err, CLD_INVALID, "a newer classd wrote it; upgrade this one");
    cld_buffer_clear(&call.body);
    if (status == CLD_NOT_FOUND)
        status = put_if(&call, s3, FORMAT_KEY, FORMAT_TEXT, "", err);
    if (status == CLD_OK || status == CLD_STALE)
        return check_conditions_hold(s3, err);
    if (status == CLD_UNAVAILABLE && call.status > 0 && !call.is_transient)
        err->status = CLD_INVALID;
    return cld_failed(err->status);
}

cld_status bucket_list_records(struct s3_listing *out, struct s3 *s3, cld_error *err)
{
    CLD_TRY(s3_list(out, s3, RECORDS, err));
    size_t kept = 0;
    for (size_t i = 0; i < out->count; i++) {
        struct s3_object object = out->objects[i];
        const char *file = object.key + strlen(RECORDS);
        bool is_record = cld_ends_with(file, RECORD_SUFFIX);
        char *name =
            cld_format("%.*s", is_record ? (int)(strlen(file) - strlen(RECORD_SUFFIX)) : 0, file);
        free(object.key);
        object.key = name;
        if (cld_check_label(name, "namespace", err) == CLD_OK)
            out->objects[kept++] = object;
        else
            free(name);
    }
    out->count = kept;
    return CLD_OK;
}

char *bucket_record_key(const char *ns)
{
    return cld_format(RECORDS "%s" RECORD_SUFFIX, ns);
}

cld_status bucket_read_record(cld_bytes **text, record_version *version, struct s3 *s3,
                              const char *ns, cld_error *err)
{
    char *key = bucket_record_key(ns);
    struct s3_call call = {
        .method = "GET", .key = key, .if_none_match = *version->text ? version->text : NULL};
    *text = NULL;
    cld_status status = s3_perform(s3, &call, err);
    bool has_news = status == CLD_OK && call.status != 304;
    if (status == CLD_NOT_FOUND) {
        *version = (record_version){""};
        status = CLD_OK;
    } else if (has_news && !*call.etag.text) {
        status = cld_fail(err, CLD_UNAVAILABLE, "the bucket gives no ETag for %s", key);
    } else if (has_news && strcmp(call.etag.text, version->text) != 0) {
        *text = cld_bytes_copy(call.body.data ? call.body.data : "", call.body.size);
        *version = version_of(&call.etag);
    }
    cld_buffer_clear(&call.body);
    free(key);
    return status;
}

/* A write whose answer was lost may have arrived, and then its own repetition gets the 412. */
static cld_status find_outcome(record_version *version, struct s3 *s3, const char *ns,
                               const cld_bytes *text, uint64_t revision, cld_error *err)
{
    cld_bytes *stored = NULL;
    record_version stored_version = {""};
    cld_list pages = {0};
    bucket_read_record(&stored, &stored_version, s3, ns, &(cld_error){0});
    bool is_ours = stored && strcmp(stored->data, text->data) == 0;
    bool is_a_rivals = stored && !is_ours && cld_record_peek(&pages, stored) == revision;
    cld_list_clear(&pages);
    cld_bytes_release(&stored);
    if (is_ours) {
        *version = stored_version;
        return CLD_OK;
    }
    if (is_a_rivals)
        return cld_fail(err, CLD_STALE, "the namespace changed meanwhile");
    return cld_fail(err, CLD_UNAVAILABLE,
                    "the bucket did not confirm the change, which may or may not have been made; "
                    "see the history");
}

cld_status bucket_swap_record(record_version *version, struct s3 *s3, const char *ns,
                              const cld_bytes *text, uint64_t revision, cld_error *err)
{
    char *key = bucket_record_key(ns);
    struct s3_call call;
    cld_status status = put_if(&call, s3, key, text->data, version->text, err);
    if (status == CLD_OK && *call.etag.text)
        *version = version_of(&call.etag);
    else if (status == CLD_OK || call.is_in_doubt)
        status = find_outcome(version, s3, ns, text, revision, err);
    else if (status == CLD_STALE || status == CLD_NOT_FOUND || call.status == 409)
        status = cld_fail(err, CLD_STALE, "the namespace changed meanwhile");
    free(key);
    return status;
}
