#include "server/replica/records.h"

#include <string.h>

#include "loader/base/clock.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/names.h"

#define FORMAT_KEY "classd-format"
#define FORMAT_TEXT "1\n"
#define RECORDS "records/"
#define RECORD_SUFFIX ".json"

enum {
    MAX_PROBES = 10
};

static record_version version_of(const s3_etag *etag)
{
    record_version version;
    static_assert(sizeof version.text == sizeof etag->text, "every ETag must fit");
    memcpy(version.text, etag->text, sizeof version.text);
    return version;
}

/* Over version `etag`; or, if that is empty, only where there is no object yet. */
static cld_status put_if(struct s3_call *call, struct s3 *s3, const char *key, const char *text,
                         const char *etag, enum s3_spelling spelling, cld_error *err)
{
    cld_digest digest = cld_digest_of(text, strlen(text));
    *call = (struct s3_call){
        .method = "PUT",
        .key = key,
        .if_match = *etag ? etag : NULL,
        .if_none_match = *etag ? NULL : "*",
        .spelling = spelling,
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

/* Sets `etag` to that of the format marker, which a new store is given. */
static cld_status read_marker(s3_etag *etag, struct s3 *s3, cld_error *err)
{
    struct s3_call call = {.method = "GET", .key = FORMAT_KEY};
    cld_status status = s3_perform(s3, &call, err);
    if (status == CLD_OK && (!call.body.data || strcmp(call.body.data, FORMAT_TEXT) != 0))
        status = cld_fail(err, CLD_INVALID, "a newer classd wrote it; upgrade this one");
    cld_buffer_clear(&call.body);
    if (status == CLD_NOT_FOUND)
        status = put_if(&call, s3, FORMAT_KEY, FORMAT_TEXT, "", S3_UNTRIED, err);
    *etag = call.etag;
    if (status == CLD_OK && !*etag->text)
        return cld_fail(err, CLD_INVALID, "the service gives no ETag for " FORMAT_KEY);
    if (status == CLD_UNAVAILABLE && call.status > 0 && !call.is_transient)
        return cld_fail_as(err, CLD_INVALID);
    return status;
}

static bool may_pass(cld_status status, const struct s3_call *call)
{
    return status == CLD_STARVED || (status != CLD_OK && (call->is_transient || call->status == 0));
}

/* A service that took this would let two publishes both win, and lose one. */
static cld_status try_false_condition(struct s3 *s3, const char *etag, enum s3_spelling spelling,
                                      cld_error *err)
{
    struct s3_call call;
    cld_status status = put_if(&call, s3, FORMAT_KEY, FORMAT_TEXT, etag, spelling, err);
    if (status == CLD_OK || call.status == 501)
        return cld_fail(err, CLD_INVALID,
                        "the service does not honour %s on a PUT, so publishes could be lost; "
                        "use one that has conditional writes",
                        *etag ? "If-Match" : "If-None-Match");
    return may_pass(status, &call) ? status : CLD_OK;
}

/*
 * CLD_STALE if neither spelling matches. Any other refusal leaves the question open, since a
 * replica that may not write, or whose bucket is full, is still a good one.
 */
static cld_status try_true_condition(enum s3_spelling *out, struct s3 *s3, const s3_etag *etag,
                                     cld_error *err)
{
    cld_status status = CLD_STALE;
    struct s3_call call;
    for (enum s3_spelling each = S3_QUOTED; status == CLD_STALE && each <= S3_BARE; each++) {
        status = put_if(&call, s3, FORMAT_KEY, FORMAT_TEXT, etag->text, each, err);
        *out = status == CLD_OK ? each : S3_UNTRIED;
    }
    return status == CLD_STALE || may_pass(status, &call) ? status : CLD_OK;
}

/* Where an ETag is not a digest of the bytes, each replica that starts gives the marker another. */
static cld_status find_spelling(enum s3_spelling *out, struct s3 *s3, cld_error *err)
{
    s3_etag refused = {""}, etag;
    for (unsigned probes = 1; probes <= MAX_PROBES; probes++) {
        cld_status status = read_marker(&etag, s3, err);
        if (status == CLD_OK && strcmp(etag.text, refused.text) == 0)
            return cld_fail(err, CLD_INVALID,
                            "the service refuses a PUT whose If-Match is right, with quotes and "
                            "without, so no change could be made; use one that has conditional "
                            "writes");
        if (status == CLD_OK) {
            status = try_true_condition(out, s3, &etag, err);
            refused = etag;
        }
        if (status != CLD_STALE)
            return status;
        cld_back_off(probes);
    }
    return cld_fail(err, CLD_UNAVAILABLE, "other replicas keep rewriting " FORMAT_KEY);
}

cld_status bucket_claim(struct s3 *s3, cld_error *err)
{
    enum s3_spelling spelling = S3_UNTRIED;
    CLD_TRY(find_spelling(&spelling, s3, err));
    CLD_TRY(try_false_condition(s3, "", spelling, err));
    CLD_TRY(try_false_condition(s3, "00000000000000000000000000000000", spelling, err));
    if (spelling != S3_UNTRIED)
        s3_note_spelling(s3, spelling);
    return CLD_OK;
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

cld_status bucket_swap_record(record_version *version, bool *is_in_doubt, struct s3 *s3,
                              const char *ns, const cld_bytes *text, cld_error *err)
{
    *is_in_doubt = false;
    /* The replica may have started during an outage, or before it was allowed to write. */
    if (s3_spelling(s3) == S3_UNTRIED && bucket_claim(s3, err) != CLD_OK)
        return cld_fail_as(err, CLD_UNAVAILABLE);
    char *key = bucket_record_key(ns);
    struct s3_call call;
    cld_status status = put_if(&call, s3, key, text->data, version->text, s3_spelling(s3), err);
    free(key);
    if (status == CLD_OK && *call.etag.text) {
        *version = version_of(&call.etag);
        return CLD_OK;
    }
    *is_in_doubt = status == CLD_OK || call.is_in_doubt;
    if (*is_in_doubt)
        return cld_fail(err, CLD_UNAVAILABLE, "the bucket did not confirm the change");
    if (status == CLD_STALE || status == CLD_NOT_FOUND || call.status == 409)
        return cld_fail(err, CLD_STALE, "the namespace changed meanwhile");
    return status;
}
