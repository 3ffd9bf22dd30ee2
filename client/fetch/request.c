#include "client/fetch/request.h"

#include "client/remote.h"
#include "loader/base/clock.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

enum {
    MAX_REDIRECTS = 5,
    BUFFER_BYTES = 256 * 1024,
    MAX_ERROR_PAGE_BYTES = 64 * 1024,
};

struct exchange {
    struct request *request;
    CURL *curl;
    struct patience patience;
    uint64_t last_heard_ms;
    size_t error_page_bytes;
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

/* libcurl sends no Authorization after a redirect to another host, port or scheme. */
static struct curl_slist *headers_for(const struct request *request, const struct host *host)
{
    struct curl_slist *headers = NULL;
    if (host->token)
        add_header(&headers, cld_format("Authorization: Bearer %s", host->token));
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
    char *url = cld_format("%s%s", host->url, exchange->request->path);
    remote_set_connection(curl);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, (long)MAX_REDIRECTS);
    curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS_STR,
                     cld_starts_with(url, "https:") ? "https" : "http,https");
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
    free(url);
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
    cld_fail(&failure->cause, CLD_UNAVAILABLE, "HTTP %ld%s%.400s%s%s", code, *detail ? " (" : "",
             detail, *detail ? ")" : "", code == 401 && !host->token ? "; set CLASSD_TOKEN" : "");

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
    else if (code == CURLE_UNSUPPORTED_PROTOCOL && code_of(exchange->curl) / 100 == 3)
        cld_fail(err, CLD_UNAVAILABLE, "a redirect leads from https to http, or to another scheme");
    else
        cld_fail(err, CLD_UNAVAILABLE, "%s%s", *cause ? cause : curl_easy_strerror(code),
                 code_of(exchange->curl) ? "" : remote_advice(code, host->url));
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
    struct curl_slist *headers = headers_for(request, host);
    set_up(&exchange, host);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, cause);
    CURLcode code = curl_easy_perform(curl);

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
    curl_slist_free_all(headers);
    return is_whole && exchange.status == CLD_OK;
}
