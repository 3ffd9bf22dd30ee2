#include "client/fetch/hosts.h"

#include <ctype.h>
#include <pthread.h>

#include "loader/base/clock.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

enum {
    RETRIES = 4,
    RETRIES_WITH_FALLBACK = 2,
    FIRST_PAUSE_MS = 100,
    LONGEST_PAUSE_MS = 5000,
    LONGEST_RETRY_AFTER_MS = 30000,
    BUSY_PATIENCE_MS = 60000, /* It outlasts a rolling restart. */
    CANCEL_LATENCY_MS = 100,
};

struct hosts {
    struct host *all; /* The server comes first. */
    size_t count;
    uint64_t timeout_ms;
    int retries;
    const struct reporter *reporter;
    atomic_size_t last_good;
    atomic_size_t last_told; /* Who this instance is. */
    atomic_bool is_cancelled;
    atomic_bool has_said_waiting;
    struct gauge gauge;

    pthread_mutex_t lock; /* Guards the rest. */
    CURL **idle;          /* Each keeps its connections open. */
    size_t idle_count;
};

static cld_status add_host(struct hosts *hosts, const struct remote *address,
                           const struct remote *server, const char *usual_token, cld_error *err)
{
    bool is_weaker =
        cld_starts_with(server->server, "https:") && !cld_starts_with(address->server, "https:");
    const char *token = address->token ? address->token : is_weaker ? NULL : usual_token;
    for (const char *at = token; at && *at; at++)
        if (!isgraph((unsigned char)*at))
            return cld_fail(err, CLD_INVALID, "a token has only printable ASCII, without spaces");
    *CLD_PUSH(hosts->all, hosts->count) = (struct host){
        cld_format("%s/ns/%s", address->server, address->ns ? address->ns : server->ns),
        cld_copy_text(token)};
    return CLD_OK;
}

cld_status hosts_open(struct hosts **out, const struct remote *server,
                      const struct host_settings *settings, const struct reporter *reporter,
                      cld_error *err)
{
    struct hosts *hosts = cld_alloc(sizeof *hosts);
    *hosts = (struct hosts){.timeout_ms = settings->timeout_ms,
                            .retries = settings->retries,
                            .reporter = reporter,
                            .gauge = GAUGE_INITIALIZER,
                            .lock = PTHREAD_MUTEX_INITIALIZER};
    char *token = cld_copy_trimmed(getenv("CLASSD_TOKEN"));
    cld_status status = add_host(hosts, server, server, token, err);
    for (size_t i = 0; status == CLD_OK && i < settings->mirrors.count; i++) {
        struct remote mirror = {0};
        status = remote_parse(&mirror, settings->mirrors.items[i], err) == CLD_OK
                     ? add_host(hosts, &mirror, server, token, err)
                     : cld_fail_in(err, "--mirror");
        remote_close(&mirror);
    }
    free(token);
    if (status == CLD_OK)
        *out = hosts;
    else
        hosts_close(hosts);
    return status;
}

void hosts_close(struct hosts *hosts)
{
    if (!hosts)
        return;
    for (size_t i = 0; i < hosts->idle_count; i++)
        curl_easy_cleanup(hosts->idle[i]);
    for (size_t i = 0; i < hosts->count; i++) {
        free(hosts->all[i].url);
        free(hosts->all[i].token);
    }
    free(hosts->idle);
    free(hosts->all);
    free(hosts);
}

bool hosts_set_cancelled(struct hosts *hosts, bool is_cancelled)
{
    return atomic_exchange(&hosts->is_cancelled, is_cancelled);
}

const char *hosts_last_url(const struct hosts *hosts)
{
    return hosts->all[hosts->last_good].url;
}

struct gauge *hosts_gauge(struct hosts *hosts)
{
    return &hosts->gauge;
}

static bool try_host(struct hosts *hosts, size_t index, struct request *request,
                     struct failure *failure)
{
    pthread_mutex_lock(&hosts->lock);
    CURL *curl = hosts->idle_count ? hosts->idle[--hosts->idle_count] : cld_must(curl_easy_init());
    pthread_mutex_unlock(&hosts->lock);

    bool succeeded = request_try(
        request, curl, &hosts->all[index],
        (struct patience){hosts->timeout_ms, &hosts->is_cancelled, &hosts->gauge}, failure);

    pthread_mutex_lock(&hosts->lock);
    *CLD_PUSH(hosts->idle, hosts->idle_count) = curl;
    pthread_mutex_unlock(&hosts->lock);
    return succeeded;
}

/* What came of asking every host once. */
struct round {
    bool succeeded;
    const struct failure *final; /* One that ends all tries, or NULL. */
    const struct failure *busy;
    bool is_hopeful;
};

static struct round ask_each(struct hosts *hosts, struct request *request, struct failure *failures)
{
    struct round round = {0};
    size_t turns = request->is_optional ? 1 : hosts->count;
    for (size_t turn = 0, first = hosts->last_good; turn < turns; turn++) {
        size_t index = (first + turn) % hosts->count;
        struct failure *failure = &failures[index];
        if (failure->kind == FAILURE_REFUSED)
            continue;
        if (try_host(hosts, index, request, failure)) {
            hosts->last_good = index;
            if (request->identity)
                hosts->last_told = index;
            return (struct round){.succeeded = true};
        }
        bool is_refused = failure->kind == FAILURE_REFUSED;
        if (failure->kind == FAILURE_LOCAL || (is_refused && index == 0 && !request->is_immutable))
            return (struct round){.final = failure};
        if (failure->kind == FAILURE_BUSY)
            round.busy = failure;
        round.is_hopeful |=
            !is_refused && !(request->has_fallback && failure->kind == FAILURE_UNREACHABLE);
    }
    return round;
}

/* Jitter keeps a fleet from coming back in step. */
static void pause_after(const struct hosts *hosts, int retries, uint64_t least_ms)
{
    uint64_t longest = CLD_MIN(FIRST_PAUSE_MS << CLD_MIN(retries, 16), LONGEST_PAUSE_MS);
    uint64_t jitter = cld_nanoseconds() % (longest / 2);
    uint64_t end = cld_milliseconds() + CLD_MAX(longest / 2, least_ms) + jitter;
    for (uint64_t now; !hosts->is_cancelled && (now = cld_milliseconds()) < end;) {
        long step_ms = (long)CLD_MIN(end - now, (uint64_t)CANCEL_LATENCY_MS);
        nanosleep(&(struct timespec){.tv_nsec = step_ms * 1000000}, NULL);
    }
}

struct tries {
    int retries;
    uint64_t busy_since_ms; /* 0 until a host has said that it is busy. */
};

/* Returns false, without waiting, if there is to be no further round. */
static bool wait_for_next_round(struct hosts *hosts, const struct request *request,
                                struct tries *tries, struct round round)
{
    if (round.succeeded || !round.is_hopeful || request->is_optional || hosts->is_cancelled)
        return false;
    bool is_usual = hosts->retries == USUAL_RETRIES;
    int most = is_usual ? RETRIES : hosts->retries;
    uint64_t least_ms = 0;
    if (request->has_fallback) {
        most = CLD_MIN(most, RETRIES_WITH_FALLBACK);
    } else if (round.busy) {
        least_ms = CLD_MIN(round.busy->retry_after_ms, (uint64_t)LONGEST_RETRY_AFTER_MS);
        tries->busy_since_ms = tries->busy_since_ms ? tries->busy_since_ms : cld_milliseconds();
    }
    bool is_waited_out = is_usual && tries->busy_since_ms &&
                         cld_milliseconds() - tries->busy_since_ms < BUSY_PATIENCE_MS;
    if (tries->retries >= most && !is_waited_out)
        return false;
    if (round.busy && (tries->retries >= most || least_ms > 0) &&
        !atomic_exchange(&hosts->has_said_waiting, true))
        hosts->reporter->warn("waiting for the server, which answers %s",
                              round.busy->cause.message);
    pause_after(hosts, tries->retries++, least_ms);
    return true;
}

static cld_status give_up(const struct hosts *hosts, const struct request *request,
                          const struct failure *failures, int retries, cld_error *err)
{
    cld_buffer text = {0};
    cld_buffer_printf(&text, "cannot fetch %s", request->subject);
    if (retries > 0)
        cld_buffer_printf(&text, " in %d tries", retries + 1);
    for (size_t i = 0, told = 0; i < hosts->count; i++)
        if (failures[i].cause.status != CLD_OK)
            cld_buffer_printf(&text, "%s from %s: %s", told++ ? "; nor" : "", hosts->all[i].url,
                              failures[i].cause.message);
    cld_fail(err, failures[0].kind == FAILURE_REFUSED ? CLD_CONFLICT : CLD_UNAVAILABLE, "%s",
             text.data);
    cld_buffer_clear(&text);
    return cld_failed(err->status);
}

cld_status hosts_fetch(struct hosts *hosts, struct request *request, cld_error *err)
{
    struct failure *failures = cld_alloc_zeroed(hosts->count, sizeof *failures);
    struct tries tries = {0};
    struct round round;
    do
        round = ask_each(hosts, request, failures);
    while (wait_for_next_round(hosts, request, &tries, round));

    cld_status status = CLD_OK;
    if (round.final && round.final->kind == FAILURE_LOCAL) {
        *err = round.final->cause;
        status = err->status;
    } else if (!round.succeeded) {
        status = give_up(hosts, request, failures, tries.retries, err);
    }
    free(failures);
    return status;
}

void hosts_notify(struct hosts *hosts, const struct request *request)
{
    for (size_t i = hosts->idle_count; i-- > 0;)
        if (request_send_and_hang_up(request, hosts->idle[i], &hosts->all[hosts->last_told]))
            return;
}
