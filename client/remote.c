/* One call to the API. */
#include "client/remote.h"

#include <string.h>

#include "client/trust.h"
#include "loader/base/buffer.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

enum {
    CONNECT_SECONDS = 10,
    SILENT_SECONDS = 3600, /* Verifying a large store says nothing until it is done. */
};

static size_t collect(char *data, size_t size, size_t count, void *context)
{
    cld_buffer *body = context;
    if (body->size > 4 * CLD_MAX_DOCUMENT_BYTES)
        return 0;
    cld_buffer_append(body, data, size * count);
    return size * count;
}

static size_t save(char *data, size_t size, size_t count, void *draft)
{
    cld_error ignored; /* libcurl reports a failure to write. */
    return cld_draft_write(draft, data, size * count, &ignored) == CLD_OK ? size * count : 0;
}

static int report_progress(void *context, curl_off_t to_get, curl_off_t got, curl_off_t to_send,
                           curl_off_t sent)
{
    (void)to_get, (void)got, (void)to_send;
    const struct call *call = context;
    return !call->progress(call->context, (uint64_t)sent);
}

void remote_set_connection(CURL *curl)
{
    trust_configure(curl);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "classd");
    curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
}

static void set_patience(CURL *curl)
{
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)SILENT_SECONDS);
}

static void set_body(CURL *curl, struct call *call)
{
    if (call->upload) {
        curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
        curl_easy_setopt(curl, CURLOPT_READDATA, call->upload);
        curl_easy_setopt(curl, CURLOPT_INFILESIZE_LARGE, (curl_off_t)call->upload_size);
    } else if (call->method) {
        char *text = call->body ? cld_must(json_dumps(call->body, JSON_COMPACT)) : NULL;
        curl_easy_setopt(curl, CURLOPT_COPYPOSTFIELDS, text ? text : "");
        free(text);
    }
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, call->method);
    if (call->progress) {
        curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, report_progress);
        curl_easy_setopt(curl, CURLOPT_XFERINFODATA, call);
        curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    }
}

static cld_status add_header(struct curl_slist **headers, const char *start, const char *value,
                             cld_error *err)
{
    if (!value)
        return CLD_OK;
    /* libcurl would drop an empty header, and with it the condition. */
    if (!value[strspn(value, " \t")] || strpbrk(value, "\r\n"))
        return cld_fail(err, CLD_INVALID, "the value for %.*s is empty, or has a line break",
                        (int)strcspn(start, ":"), start);
    char *line = cld_format("%s%s", start, value);
    *headers = cld_must(curl_slist_append(*headers, line));
    free(line);
    return CLD_OK;
}

static cld_status make_headers(struct curl_slist **headers, const struct remote *remote,
                               const struct call *call, cld_error *err)
{
    const char *type = call->upload ? call->upload_type : "application/json";
    CLD_TRY(add_header(headers, "Content-Type: ", call->method ? type : NULL, err));
    CLD_TRY(add_header(headers, "Authorization: Bearer ", remote->token, err));
    CLD_TRY(add_header(headers, "If-None-Match: ", call->only_creates ? "*" : NULL, err));
    return add_header(headers, "If-Match: ", call->if_match, err);
}

static cld_status status_of_refusal(long code)
{
    return code == 404 ? CLD_NOT_FOUND : code == 412 ? CLD_STALE : CLD_IO;
}

static cld_status read_answer(json_t **out, struct remote *remote, struct call *call,
                              const cld_buffer *body, cld_error *err)
{
    long code = 0;
    curl_easy_getinfo(remote->curl, CURLINFO_RESPONSE_CODE, &code);
    remote->last_status = code;
    json_t *json = body->size ? json_loadb(body->data, body->size, 0, NULL) : NULL;
    const char *detail = cld_json_text_at(json, "detail");
    struct curl_header *header;
    if (!detail &&
        curl_easy_header(remote->curl, "Classd-Error", 0, CURLH_HEADER, -1, &header) == CURLHE_OK)
        detail = header->value;
    cld_status status = CLD_OK;
    if (code / 100 != 2 || (!call->download && !json_is_object(json)))
        status =
            cld_fail(err, status_of_refusal(code), "%s answered %ld: %s", remote->server, code,
                     detail        ? detail
                     : code >= 500 ? "that is a proxy's answer, so no server behind it may be up"
                                   : "that is not classd's answer; check the URL");
    if (status == CLD_OK && out)
        *out = json_incref(json);
    if (status != CLD_OK && call->wants_problem)
        call->problem = json_incref(json);
    json_decref(json);
    return status;
}

static void append_argument(cld_buffer *url, const char *name, const char *value)
{
    if (!value)
        return;
    cld_buffer_printf(url, "%c%s=", strchr(url->data, '?') ? '&' : '?', name);
    cld_percent_encode(url, value, "");
}

static char *url_of(const struct remote *remote, const struct call *call)
{
    if (call->is_of_server)
        return cld_format("%s/api/v1%s", remote->server, call->path);
    cld_buffer url = {0};
    cld_buffer_printf(&url, "%s%s", remote->server, call->is_view ? "/ns" : "/api/v1/namespaces");
    if (remote->ns)
        cld_buffer_printf(&url, "/%s", remote->ns);
    if (remote->selector)
        cld_buffer_printf(&url, "@%s", remote->selector);
    cld_buffer_append_text(&url, call->path ? call->path : "");
    append_argument(&url, "message", call->message);
    append_argument(&url, "key", cld_json_text_at(call->signature, "key"));
    append_argument(&url, "signature", cld_json_text_at(call->signature, "signature"));
    return cld_buffer_take_text(&url);
}

const char *remote_advice(CURLcode code, const char *server)
{
    if (code == CURLE_PEER_FAILED_VERIFICATION)
        return "; for a private CA, set CLASSD_CA_FILE";
    bool was_cut_off = code == CURLE_RECV_ERROR || code == CURLE_GOT_NOTHING;
    return was_cut_off && cld_starts_with(server, "http:") ? "; if it has TLS, use https://" : "";
}

cld_status remote_call(json_t **out, struct remote *remote, struct call *call, cld_error *err)
{
    CURL *curl = remote->curl;
    char *url = url_of(remote, call), cause[CURL_ERROR_SIZE] = "";
    struct curl_slist *headers = NULL;
    cld_buffer body = {0};
    cld_status status = make_headers(&headers, remote, call, err);
    if (status == CLD_OK) {
        remote_set_connection(curl);
        set_patience(curl);
        set_body(curl, call);
        curl_easy_setopt(curl, CURLOPT_URL, url);
        curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
        curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, cause);
        curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, call->download ? save : collect);
        curl_easy_setopt(curl, CURLOPT_WRITEDATA, call->download ? (void *)call->download : &body);
        CURLcode code = curl_easy_perform(curl);
        const char *advice = remote_advice(code, remote->server);
        status = code == CURLE_OK ? read_answer(out, remote, call, &body, err)
                                  : cld_fail(err, CLD_IO, "no answer from %s: %s%s", remote->server,
                                             *cause ? cause : curl_easy_strerror(code), advice);
    }
    curl_easy_reset(curl);
    curl_slist_free_all(headers);
    cld_buffer_clear(&body);
    free(url);
    return status;
}

bool remote_lacks_jdk(struct remote *remote)
{
    json_t *session = NULL;
    cld_error ignored;
    remote_call(&session, remote, &(struct call){.path = "/session", .is_of_server = true},
                &ignored);
    bool lacks = session && !json_is_true(json_object_get(session, "jdk"));
    json_decref(session);
    return lacks;
}
