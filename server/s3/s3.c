#include "server/s3/s3.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

#include "loader/base/clock.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "server/s3/checksum.h"
#include "server/s3/connections.h"
#include "server/s3/endpoint.h"

enum {
    MAX_ATTEMPTS = 5,
    MAX_TIMEOUTS = 2,
    SILENT_SECONDS = 5,
    SILENT_UPLOAD_SECONDS = 30, /* The service answers only when it has stored every copy. */
};

struct s3 {
    struct endpoint endpoint;
    char *signing;
    struct connections *connections;
    _Atomic enum s3_spelling spelling;
    atomic_bool is_cancelled;
    atomic_bool is_down;
    _Atomic time_t last_answer;
    _Atomic uint64_t requests, failures, sent_bytes, received_bytes;
};

struct attempt {
    struct s3 *s3;
    struct s3_call *call;
    const s3_checksum *checksum;
    struct connection connection;
    cld_hasher *hasher; /* If the call wants only a digest. */
    cld_error *err;
    bool disk_failed;
    bool timed_out;
    bool is_unreadable; /* The service answers, as one does whose disk has lost the object. */
};

cld_status s3_open(struct s3 **out, const char *url, cld_error *err)
{
    struct endpoint endpoint;
    if (endpoint_read(&endpoint, url, err) != CLD_OK) {
        endpoint_clear(&endpoint);
        return cld_fail_in(err, "store");
    }
    curl_global_init(CURL_GLOBAL_DEFAULT);
    struct s3 *s3 = cld_alloc_zeroed(1, sizeof *s3);
    s3->endpoint = endpoint;
    s3->signing = cld_format("aws:amz:%s:s3", endpoint.region);
    s3->connections = connections_new();
    *out = s3;
    return CLD_OK;
}

void s3_close(struct s3 *s3)
{
    if (!s3)
        return;
    connections_free(s3->connections);
    endpoint_clear(&s3->endpoint);
    free(s3->signing);
    free(s3);
    curl_global_cleanup();
}

const char *s3_name(const struct s3 *s3)
{
    return s3->endpoint.name;
}

const char *s3_address(const struct s3 *s3)
{
    return s3->endpoint.root;
}

void s3_cancel(struct s3 *s3)
{
    s3->is_cancelled = true;
}

enum s3_spelling s3_spelling(const struct s3 *s3)
{
    return s3->spelling;
}

void s3_note_spelling(struct s3 *s3, enum s3_spelling spelling)
{
    s3->spelling = spelling;
}

static size_t receive(char *data, size_t size, size_t count, void *context)
{
    struct attempt *attempt = context;
    struct s3_call *call = attempt->call;
    curl_easy_getinfo(attempt->connection.curl, CURLINFO_RESPONSE_CODE, &call->status);
    attempt->s3->received_bytes += size * count;
    if (call->download && call->status == 200) {
        attempt->disk_failed = cld_draft_write(call->download, data, size * count, attempt->err);
        return attempt->disk_failed ? 0 : size * count;
    }
    if (attempt->hasher && call->status == 200) {
        cld_hasher_add(attempt->hasher, data, size * count);
        return size * count;
    }
    cld_buffer_append(&call->body, data, size * count);
    return call->body.size <= CLD_MAX_RECORD_BYTES ? size * count : 0;
}

static void add_header(struct curl_slist **headers, const char *name, const char *quote,
                       const char *value)
{
    if (!value)
        return;
    char *line = cld_format("%s: %s%s%s", name, quote, value, quote);
    *headers = cld_must(curl_slist_append(*headers, line));
    free(line);
}

static struct curl_slist *headers_of(const struct attempt *attempt)
{
    const struct s3 *s3 = attempt->s3;
    const struct s3_call *call = attempt->call;
    struct curl_slist *headers = NULL;
    cld_digest payload = call->upload ? *call->upload_digest : cld_digest_of("", 0);
    const char *unless = call->if_none_match;
    add_header(&headers, "x-amz-content-sha256", "", payload.hex);
    add_header(&headers, "x-amz-security-token", "", s3->endpoint.session_token);
    add_header(&headers, "Content-MD5", "",
               *attempt->checksum->text ? attempt->checksum->text : NULL);
    add_header(&headers, "If-Match", call->spelling == S3_BARE ? "" : "\"", call->if_match);
    add_header(&headers, "If-None-Match", unless && strcmp(unless, "*") == 0 ? "" : "\"", unless);
    return headers;
}

static void set_options(struct attempt *attempt)
{
    CURL *curl = attempt->connection.curl;
    const struct endpoint *endpoint = &attempt->s3->endpoint;
    const struct s3_call *call = attempt->call;
    char *url = call->query ? cld_format("%s?%s", endpoint->root, call->query)
                            : cld_format("%s%s%s", endpoint->root, endpoint->prefix, call->key);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    free(url);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, call->method);
    curl_easy_setopt(curl, CURLOPT_AWS_SIGV4, attempt->s3->signing);
    curl_easy_setopt(curl, CURLOPT_USERNAME, endpoint->key_id);
    curl_easy_setopt(curl, CURLOPT_PASSWORD, endpoint->secret);
    if (endpoint->ca_bundle)
        curl_easy_setopt(curl, CURLOPT_CAINFO, endpoint->ca_bundle);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "classd/" CLASSD_VERSION);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME,
                     (long)(call->upload ? SILENT_UPLOAD_SECONDS : SILENT_SECONDS));
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, attempt);
    if (call->upload) {
        curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
        curl_easy_setopt(curl, CURLOPT_READDATA, call->upload);
        curl_easy_setopt(curl, CURLOPT_INFILESIZE_LARGE, (curl_off_t)call->upload_size);
    }
}

/*
 * When a kept connection turns out to be dead, libcurl sends the request again by itself, which
 * would hide that the first may have arrived. So it may not rewind, and the retry is ours.
 */
static int refuse_to_rewind(void *context, curl_off_t offset, int origin)
{
    (void)context, (void)offset, (void)origin;
    return CURL_SEEKFUNC_FAIL;
}

static cld_status judge_silence(struct attempt *attempt, CURLcode code)
{
    if (attempt->disk_failed)
        return cld_failed(attempt->err->status);
    long sent = 0;
    curl_easy_getinfo(attempt->connection.curl, CURLINFO_REQUEST_SIZE, &sent);
    attempt->call->status = 0;
    attempt->call->is_in_doubt |= sent > 0;
    attempt->timed_out = code == CURLE_OPERATION_TIMEDOUT;
    attempt->is_unreadable = code == CURLE_PARTIAL_FILE;
    if (sent == 0 && !attempt->timed_out && connection_was_starved(&attempt->connection, code))
        return cld_fail(attempt->err, CLD_STARVED, "cannot connect to the bucket: %s",
                        strerror(EMFILE));
    bool is_distrusted = code == CURLE_PEER_FAILED_VERIFICATION;
    attempt->call->is_transient = !is_distrusted;
    return cld_fail(attempt->err, CLD_UNAVAILABLE, "the bucket does not answer: %s%s",
                    curl_easy_strerror(code),
                    is_distrusted ? "; for a private CA, set AWS_CA_BUNDLE" : "");
}

static bool blames_credentials(const struct s3_fault *fault)
{
    static const char *const codes[] = {"InvalidAccessKeyId", "SignatureDoesNotMatch",
                                        "RequestTimeTooSkewed", "ExpiredToken"};
    for (size_t i = 0; i < CLD_COUNT_OF(codes); i++)
        if (strcmp(fault->code, codes[i]) == 0)
            return true;
    return false;
}

static const char *advice_on(const struct s3_fault *fault, const struct s3_call *call)
{
    if (strcmp(fault->code, "ExpiredToken") == 0)
        return "; restart the replica with new credentials";
    if (strcmp(fault->code, "AccessDenied") != 0)
        return "";
    if (call->query)
        return "; the credentials need s3:ListBucket on the bucket";
    if (strcmp(call->method, "GET") == 0)
        return "; the credentials need s3:GetObject, and s3:ListBucket on the bucket, without "
               "which a missing key is a 403 too";
    return call->upload ? "; the credentials need s3:PutObject"
                        : "; the credentials need s3:DeleteObject";
}

static cld_status judge_answer(struct attempt *attempt)
{
    struct s3_call *call = attempt->call;
    struct curl_header *header;
    curl_easy_getinfo(attempt->connection.curl, CURLINFO_RESPONSE_CODE, &call->status);
    if (curl_easy_header(attempt->connection.curl, "ETag", 0, CURLH_HEADER, -1, &header) ==
        CURLHE_OK)
        s3_etag_parse(&call->etag, header->value);
    if (call->status / 100 == 2 || call->status == 304)
        return CLD_OK;

    /* A missing bucket is a 404 too, and so is whatever a misplaced proxy says. */
    struct s3_fault fault = s3_fault_parse(call->body.data, call->body.size);
    bool lacks_key = call->status == 404 && strcmp(fault.code, "NoSuchKey") == 0;
    if (lacks_key && call->query)
        return cld_fail(
            attempt->err, CLD_UNAVAILABLE,
            "the service takes the bucket's name for a key; leave it out of AWS_ENDPOINT_URL");
    if (lacks_key)
        return cld_fail(attempt->err, CLD_NOT_FOUND, "the bucket has no %s", call->key);
    if (call->status == 412)
        return cld_fail(attempt->err, CLD_STALE, "%s changed meanwhile", call->key);

    /* The listing that found it has worked, so this object is archived, or under another key. */
    if (call->status == 403 && call->is_listed && !blames_credentials(&fault))
        return cld_fail(attempt->err, CLD_CORRUPT, "the bucket withholds %s: %s: %s", call->key,
                        fault.code, fault.message);

    /* 409 is a conditional write that met another. RequestTimeout comes with a 400. */
    bool is_their_fault = call->status >= 500 && call->status != 501;
    call->is_in_doubt |= is_their_fault;
    call->is_transient = is_their_fault || call->status == 408 || call->status == 409 ||
                         call->status == 429 || strcmp(fault.code, "RequestTimeout") == 0;
    attempt->is_unreadable =
        strcmp(fault.code, "InternalError") == 0 || strcmp(fault.code, "SlowDownRead") == 0;
    bool is_elsewhere = curl_easy_header(attempt->connection.curl, "x-amz-bucket-region", 0,
                                         CURLH_HEADER, -1, &header) == CURLHE_OK &&
                        strcmp(header->value, attempt->s3->endpoint.region) != 0;
    return cld_fail(attempt->err, CLD_UNAVAILABLE, "the bucket answers %ld %s%s%s%s%.40s",
                    call->status, fault.code, *fault.code ? ": " : "",
                    *fault.code ? fault.message : "without an S3 error",
                    is_elsewhere ? "; set AWS_REGION to " : advice_on(&fault, call),
                    is_elsewhere ? header->value : "");
}

static cld_status make_attempt(struct attempt *attempt)
{
    struct s3 *s3 = attempt->s3;
    struct s3_call *call = attempt->call;
    cld_buffer_clear(&call->body);
    call->is_transient = false;
    if (call->upload && fseek(call->upload, 0, SEEK_SET) != 0)
        return cld_fail_errno(attempt->err, "cannot read what is to be uploaded");
    if (call->download)
        CLD_TRY(cld_draft_rewind(call->download, attempt->err));

    connection_borrow(&attempt->connection, s3->connections);
    attempt->hasher = call->hashed ? cld_hasher_new() : NULL;
    struct curl_slist *headers = headers_of(attempt);
    set_options(attempt);
    curl_easy_setopt(attempt->connection.curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(attempt->connection.curl, CURLOPT_SEEKFUNCTION, refuse_to_rewind);
    CURLcode code = connection_perform(&attempt->connection, &s3->is_cancelled);
    cld_status status = code == CURLE_OK ? judge_answer(attempt) : judge_silence(attempt, code);
    /*
     * After an upload that failed, libcurl 8.14 still means to rewind it, even past a reset, and
     * our refusal would fail each later request on this handle.
     */
    connection_give_back(&attempt->connection, s3->connections, !call->upload || status == CLD_OK);
    if (call->hashed)
        *call->hashed = cld_hasher_finish(&attempt->hasher);
    curl_slist_free_all(headers);

    s3->requests++;
    s3->failures += status == CLD_UNAVAILABLE;
    s3->sent_bytes += status == CLD_OK ? call->upload_size : 0;
    return status;
}

cld_status s3_perform(struct s3 *s3, struct s3_call *call, cld_error *err)
{
    s3_checksum checksum = {""};
    if (call->upload)
        CLD_TRY(s3_checksum_of(&checksum, call->upload, err));
    cld_status status;
    unsigned unreadable = 0;
    for (unsigned attempts = 1, timeouts = 0;; attempts++) {
        struct attempt attempt = {.s3 = s3, .call = call, .checksum = &checksum, .err = err};
        status = make_attempt(&attempt);
        timeouts += attempt.timed_out;
        unreadable += attempt.is_unreadable;
        if (!call->is_transient || attempts == MAX_ATTEMPTS || timeouts == MAX_TIMEOUTS ||
            s3->is_down || s3->is_cancelled)
            break;
        cld_back_off(attempts);
    }
    if (status == CLD_STARVED)
        return status; /* That says nothing of the bucket. */
    /* A service that keeps checksums of its own gives no wrong bytes: it fails, or breaks off. */
    if (call->is_listed && unreadable == MAX_ATTEMPTS) {
        cld_fail_in(err, "the bucket cannot read %s", call->key);
        status = cld_fail_as(err, CLD_CORRUPT);
    }
    /* Reads alone decide, since a replica whose key may not write is still a good one. */
    if (strcmp(call->method, "GET") == 0)
        s3->is_down = status == CLD_UNAVAILABLE;
    if (status != CLD_UNAVAILABLE)
        s3->last_answer = time(NULL);
    return status;
}

static cld_status list_page(struct s3_listing *out, struct s3 *s3, const char *start,
                            cld_error *err)
{
    cld_buffer query = {0};
    if (out->continuation) {
        cld_buffer_append_text(&query, "continuation-token=");
        cld_percent_encode(&query, out->continuation, "");
        cld_buffer_append_text(&query, "&");
    }
    cld_buffer_append_text(&query, "list-type=2&prefix=");
    cld_percent_encode(&query, s3->endpoint.prefix, "");
    cld_percent_encode(&query, start, "");
    struct s3_call call = {.method = "GET", .key = start, .query = query.data};
    char *asked = cld_copy_text(out->continuation);
    cld_status status = s3_perform(s3, &call, err);
    if (status == CLD_OK)
        status = s3_listing_parse(out, call.body.data, call.body.size, err);
    if (status == CLD_OK && asked && out->continuation && strcmp(asked, out->continuation) == 0)
        status = cld_fail(err, CLD_UNAVAILABLE, "the bucket's listing repeats a page");
    free(asked);
    cld_buffer_clear(&call.body);
    cld_buffer_clear(&query);
    return status;
}

cld_status s3_list(struct s3_listing *out, struct s3 *s3, const char *start, cld_error *err)
{
    do
        CLD_TRY(list_page(out, s3, start, err));
    while (out->continuation);

    size_t skipped = strlen(s3->endpoint.prefix);
    for (size_t i = 0; i < out->count; i++) {
        char *key = out->objects[i].key;
        if (!cld_starts_with(key, s3->endpoint.prefix) || !cld_starts_with(key + skipped, start))
            return cld_fail(err, CLD_UNAVAILABLE, "the bucket lists keys that were not asked for");
        memmove(key, key + skipped, strlen(key + skipped) + 1);
    }
    return CLD_OK;
}

cld_status s3_require_up(const struct s3 *s3, cld_error *err)
{
    return s3->is_down
               ? cld_fail(
                     err, CLD_UNAVAILABLE,
                     "this replica does not hold that, and cannot reach its bucket to look for it")
               : CLD_OK;
}

struct s3_figures s3_figures(const struct s3 *s3)
{
    return (struct s3_figures){!s3->is_down, s3->last_answer, s3->requests,
                               s3->failures, s3->sent_bytes,  s3->received_bytes};
}
