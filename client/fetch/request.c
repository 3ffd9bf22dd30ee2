#include "client/fetch/request.h"

#include <strings.h>

#include "client/remote.h"
#include "loader/base/clock.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

enum {
    MAX_REDIRECTS = 5,
    BUFFER_BYTES = 256 * 1024,
    MAX_ERROR_PAGE_BYTES = 64 * 1024,
    MAX_SENDING_MS = 100, /* For a request that nobody waits for. */
};

struct exchange {
    struct request *request;
    CURL *curl;
    struct patience patience;
    uint64_t last_heard_ms;
    size_t error_page_bytes;
    int redirects;
    bool has_begun;
    cld_status status; /* Of the request's callbacks. */
    cld_error *err;
};

const char *answer_header(CURL *answered, const char *name)
{
    struct curl_header *header;
    return curl_easy_header(answered, name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK
               ? header->value
               : "";
}

static long code_of(CURL *curl)
{
    long code = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &code);
    return code;
}

static bool is_accepted(const struct request *request, long code)
{
    return code == 200 || (code == 304 && request->known) || (code == 206 && request->resume_at);
}

static bool begin(struct exchange *exchange)
{
    struct request *request = exchange->request;
    long code = code_of(exchange->curl);
    if (!exchange->has_begun && is_accepted(request, code)) {
        exchange->has_begun = true;
        exchange->status = request->begin ? request->begin(request, code, exchange->err) : CLD_OK;
    }
    return exchange->has_begun;
}

static size_t hear_header(char *data, size_t size, size_t count, void *context)
{
    (void)data;
    struct exchange *exchange = context;
    exchange->last_heard_ms = cld_milliseconds();
    return size * count;
}

static size_t hear_body(char *data, size_t size, size_t count, void *context)
{
    struct exchange *exchange = context;
    size *= count;
    if (!begin(exchange)) {
        /* Reading it keeps the connection, but it must not go on for ever. */
        exchange->error_page_bytes += size;
        return exchange->error_page_bytes <= MAX_ERROR_PAGE_BYTES ? size : 0;
    }
    gauge_note(exchange->patience.gauge, size, cld_nanoseconds());
    if (exchange->status == CLD_OK)
        exchange->status = exchange->request->take(exchange->request, data, size, exchange->err);
    exchange->last_heard_ms = cld_milliseconds();
    return exchange->status == CLD_OK ? size : 0;
}

/* libcurl's own limit is on a rate, which it averages over several seconds. */
static int watch_silence(void *context, curl_off_t to_get, curl_off_t got, curl_off_t to_send,
                         curl_off_t sent)
{
    (void)to_get, (void)got, (void)to_send, (void)sent;
    const struct exchange *exchange = context;
    return *exchange->patience.is_cancelled ||
           cld_milliseconds() - exchange->last_heard_ms > exchange->patience.silence_ms;
}

static void add_header(struct curl_slist **headers, char *line)
{
    *headers = cld_must(curl_slist_append(*headers, line));
    free(line);
}

/* `host` is NULL for one that the user did not name. */
static struct curl_slist *headers_for(const struct request *request, const struct host *host)
{
    struct curl_slist *headers = NULL;
    if (host && host->token)
        add_header(&headers, cld_format("Authorization: Bearer %s", host->token));
    for (size_t i = 0; host && request->identity && i < request->identity->count; i++)
        add_header(&headers, cld_copy_text(request->identity->items[i]));
    if (request->known)
        add_header(&headers, cld_format("If-None-Match: \"%s\"", request->known));
    /* A connection may break after its last byte, and no range begins at the end. */
    if (request->resume_at && request->resume_at < request->size)
        add_header(&headers,
                   cld_format("Range: bytes=%llu-", (unsigned long long)request->resume_at));
    return headers;
}

static void set_up(struct exchange *exchange, const struct host *host)
{
    CURL *curl = exchange->curl;
    remote_set_connection(curl);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR,
                     cld_starts_with(host->url, "https:") ? "https" : "http,https");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L); /* A look-up that hangs is not waited for. */
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, (long)exchange->patience.silence_ms);
    curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, (long)BUFFER_BYTES);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, hear_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, exchange);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, hear_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, exchange);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, watch_silence);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, exchange);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
}

static bool have_same_origin(const char *first_url, const char *second_url)
{
    static const CURLUPart parts[] = {CURLUPART_SCHEME, CURLUPART_HOST, CURLUPART_PORT};
    CURLU *first = cld_must(curl_url()), *second = cld_must(curl_url());
    bool is_same = curl_url_set(first, CURLUPART_URL, first_url, 0) == CURLUE_OK &&
                   curl_url_set(second, CURLUPART_URL, second_url, 0) == CURLUE_OK;
    for (size_t i = 0; is_same && i < CLD_COUNT_OF(parts); i++) {
        char *a = NULL, *b = NULL;
        is_same = curl_url_get(first, parts[i], &a, CURLU_DEFAULT_PORT) == CURLUE_OK &&
                  curl_url_get(second, parts[i], &b, CURLU_DEFAULT_PORT) == CURLUE_OK &&
                  strcasecmp(a, b) == 0;
        curl_free(a);
        curl_free(b);
    }
    curl_url_cleanup(first);
    curl_url_cleanup(second);
    return is_same;
}

/* Consumes the two. */
static CURLcode perform(CURL *curl, char *url, struct curl_slist *headers)
{
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    CURLcode code = curl_easy_perform(curl);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, NULL);
    curl_slist_free_all(headers);
    free(url);
    return code;
}

static CURLcode perform_at(CURL *curl, const struct request *request, const struct host *host)
{
    return perform(curl, cld_format("%s%s", host->url, request->path), headers_for(request, host));
}

/* libcurl would follow them, but it takes every header except Authorization to any other host. */
static CURLcode follow_redirects(struct exchange *exchange, const struct host *host)
{
    CURL *curl = exchange->curl;
    CURLcode code = perform_at(curl, exchange->request, host);
    for (const char *next; code == CURLE_OK &&
                           curl_easy_getinfo(curl, CURLINFO_REDIRECT_URL, &next) == CURLE_OK &&
                           next;) {
        if (exchange->redirects++ == MAX_REDIRECTS)
            return CURLE_TOO_MANY_REDIRECTS;
        const struct host *named = have_same_origin(next, host->url) ? host : NULL;
        exchange->error_page_bytes = 0;
        code = perform(curl, cld_copy_text(next), headers_for(exchange->request, named));
    }
    return code;
}

static void describe_status(struct failure *failure, CURL *curl, const struct host *host)
{
    long code = code_of(curl);
    const char *detail = answer_header(curl, "Classd-Error");
    bool is_denial = code == 401 || code == 403 || code == 404;
    if (is_denial && *detail)
        failure->kind = FAILURE_REFUSED;
    else if (code == 429 || (code >= 502 && code <= 504))
        failure->kind = FAILURE_BUSY;

    if (is_denial && !*detail)
        detail = "that is not classd's answer, so the URL is wrong or no server is behind it";
    else if (host->token && strstr(detail, host->token))
        detail = "";
    cld_fail(&failure->cause, CLD_UNAVAILABLE, "HTTP %ld%s%.400s%s", code, *detail ? " (" : "",
             detail, *detail ? ")" : "");

    curl_off_t seconds = 0;
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &seconds);
    failure->retry_after_ms = 1000 * (uint64_t)CLD_MIN(CLD_MAX(seconds, 0), INT32_MAX);
}

static void describe_break(struct failure *failure, CURLcode code, const char *cause,
                           const struct exchange *exchange, const struct host *host)
{
    cld_error *err = &failure->cause;
    bool is_silent = code == CURLE_OPERATION_TIMEDOUT || code == CURLE_ABORTED_BY_CALLBACK;
    if (is_silent || code == CURLE_COULDNT_CONNECT || code == CURLE_COULDNT_RESOLVE_HOST ||
        code == CURLE_COULDNT_RESOLVE_PROXY)
        failure->kind = FAILURE_UNREACHABLE;

    if (is_silent)
        cld_fail(err, CLD_UNAVAILABLE, "it timed out, silent for %g s (see --timeout)",
                 (double)exchange->patience.silence_ms / 1000);
    else if (code == CURLE_PARTIAL_FILE)
        cld_fail(err, CLD_UNAVAILABLE, "the answer ended early");
    else if (code == CURLE_UNSUPPORTED_PROTOCOL && exchange->redirects)
        cld_fail(err, CLD_UNAVAILABLE, "a redirect leads from https to http, or to another scheme");
    else
        cld_fail(err, CLD_UNAVAILABLE, "%s%s", *cause ? cause : curl_easy_strerror(code),
                 exchange->redirects || code_of(exchange->curl) ? ""
                                                                : remote_advice(code, host->url));
}

bool request_try(struct request *request, CURL *curl, const struct host *host,
                 struct patience patience, struct failure *failure)
{
    *failure = (struct failure){.kind = FAILURE_PASSING};
    struct exchange exchange = {.request = request,
                                .curl = curl,
                                .patience = patience,
                                .last_heard_ms = cld_milliseconds(),
                                .err = &failure->cause};
    char cause[CURL_ERROR_SIZE] = "";
    set_up(&exchange, host);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, cause);
    CURLcode code = follow_redirects(&exchange, host);

    bool is_whole = code == CURLE_OK && begin(&exchange);
    if (is_whole && exchange.status == CLD_OK && request->finish)
        exchange.status = request->finish(request, curl, &failure->cause);
    if (exchange.status != CLD_OK)
        failure->kind = exchange.status == CLD_UNAVAILABLE ? FAILURE_PASSING : FAILURE_LOCAL;
    else if (!is_whole && (code == CURLE_OK || code_of(curl) >= 400))
        describe_status(failure, curl, host);
    else if (!is_whole)
        describe_break(failure, code, cause, &exchange, host);
    curl_easy_reset(curl);
    return is_whole && exchange.status == CLD_OK;
}

static int refuse_look_up(void *resolver, void *reserved, void *context)
{
    (void)resolver, (void)reserved, (void)context;
    return 1;
}

static curl_socket_t refuse_socket(void *context, curlsocktype purpose,
                                   struct curl_sockaddr *address)
{
    (void)context, (void)purpose, (void)address;
    return CURL_SOCKET_BAD;
}

static bool has_sent(CURL *curl)
{
    long bytes = 0;
    curl_easy_getinfo(curl, CURLINFO_REQUEST_SIZE, &bytes);
    return bytes > 0;
}

static int stop_once_sent(void *curl, curl_off_t to_get, curl_off_t got, curl_off_t to_send,
                          curl_off_t sent)
{
    (void)to_get, (void)got, (void)to_send, (void)sent;
    return has_sent(curl);
}

bool request_send_and_hang_up(const struct request *request, CURL *curl, const struct host *host)
{
    remote_set_connection(curl);
    curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)MAX_SENDING_MS);
    curl_easy_setopt(curl, CURLOPT_RESOLVER_START_FUNCTION, refuse_look_up);
    curl_easy_setopt(curl, CURLOPT_OPENSOCKETFUNCTION, refuse_socket);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, stop_once_sent);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, curl);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    perform_at(curl, request, host);
    bool is_sent = has_sent(curl);
    curl_easy_reset(curl);
    return is_sent;
}
