/*
 * The daemon is driven from here, not by its own thread: that one sleeps without answering when
 * exactly 128 or 256 connections are ready at once. Every libmicrohttpd call that changes a
 * connection is made on the loop's thread; other threads leave work in its inbox.
 */
#include "server/net/loop.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <utlist.h>

#include "loader/base/memory.h"
#include "server/http/access_log.h"
#include "server/http/body.h"
#include "server/http/prebuilt.h"
#include "server/http/reply.h"
#include "server/http/router.h"
#include "server/net/clients.h"
#include "server/net/connection.h"

enum {
    /* Bounds a request's line and headers. It is cleared for every request, so size costs time. */
    CONNECTION_MEMORY_BYTES = 16 * 1024,

    /* A larger reply needs a slot. Few classes are larger. */
    SMALL_REPLY_BYTES = 128 * 1024,
    SWEEP_MILLISECONDS = 250,

    /* How long a draining loop waits for requests that are already on their way. */
    DRAIN_SILENT_MILLISECONDS = 50,
    DRAIN_MILLISECONDS = 1000,
};

struct arrival {
    int fd;
    struct sockaddr_storage peer;
    socklen_t peer_size;
    struct arrival *next;
};

struct loop {
    struct service *service;
    const struct route *routes;
    struct MHD_Daemon *daemon;
    pthread_t thread;

    /* The loop's thread only. */
    struct clients clients;
    struct handshakes handshakes;
    struct prebuilts prebuilts;
    size_t requests; /* Begun and not complete. */
    size_t begun;    /* Requests, since the last wait. */
    uint64_t last_sweep;

    atomic_size_t connections;
    atomic_size_t room_wanted;
    atomic_bool draining;
    atomic_bool ended;

    int wake_fd;
    atomic_bool was_woken; /* Says what wake_fd does, without a system call. */
    pthread_mutex_t lock;  /* Guards the inbox: arrivals and finished. */
    struct arrival *arrivals;
    struct request *finished;
};

static void wake(struct loop *loop)
{
    loop->was_woken = true;
    eventfd_write(loop->wake_fd, 1);
}

/* Any open, however deep, may be the one that fails, and errno is what they all have in common. */
static void call_handler(struct request *request)
{
    errno = 0;
    request->route->handle(request);
    request->lacks_descriptor = request->response &&
                                request->status >= MHD_HTTP_INTERNAL_SERVER_ERROR &&
                                (errno == EMFILE || errno == ENFILE);
}

static void handle_and_return(void *context)
{
    struct request *request = context;
    struct loop *loop = request->loop;
    request->may_block = true;
    if (request->must_consult)
        request_consult(request);
    else
        call_handler(request);
    request->may_block = false;

    /* The loop may end, and be freed, as soon as it can see the request. */
    pthread_mutex_lock(&loop->lock);
    LL_PREPEND(loop->finished, request);
    wake(loop);
    pthread_mutex_unlock(&loop->lock);
}

static void suspend(struct request *request, enum phase phase)
{
    MHD_suspend_connection(request->connection);
    clients_move(&request->loop->clients, request->client, phase);
}

static enum MHD_Result hand_over(struct request *request, struct jobs *jobs)
{
    suspend(request, PHASE_WORKING);
    request->job = (struct job){.run = handle_and_return, .context = request};
    jobs_submit(jobs, &request->job);
    return MHD_YES;
}

/* The reply goes, so that the request holds nothing while it waits. */
static enum MHD_Result put_off(struct request *request, enum phase phase)
{
    request_start_over(request);
    suspend(request, phase);
    return MHD_YES;
}

/* A JVM would take the failure for a missing class, so it is sent only after the timeout. */
static bool keeps_starving(struct request *request)
{
    const struct clients *clients = &request->loop->clients;
    if (!request->starved_since) {
        request->starved_since = clients->now;
        request->service->starved_requests++;
    }
    return clients->now - request->starved_since < clients_timeout(clients);
}

static void end_starving(struct request *request)
{
    if (request->starved_since)
        request->service->starved_requests--;
    request->starved_since = 0;
}

static enum MHD_Result answer(struct request *request)
{
    struct loop *loop = request->loop;
    bool closes = loop->clients.turns_owed > 0 || loop->draining;
    if (!request->response && !request->must_consult && request->route->kind == ROUTE_QUICK) {
        request->prebuilts = closes ? NULL : &loop->prebuilts;
        call_handler(request);
        request->prebuilts = NULL;
    }
    if (!request->response)
        return hand_over(request, request_queue(request));

    /* Only a quick route's reply can be dropped and made again: another may have changed things. */
    if (request->lacks_descriptor && request->route->kind == ROUTE_QUICK && keeps_starving(request))
        return put_off(request, PHASE_STARVED);
    end_starving(request);
    if (request->body_bytes > SMALL_REPLY_BYTES &&
        !clients_take_slot(&loop->clients, request->client) && request->route->kind == ROUTE_QUICK)
        return put_off(request, PHASE_QUEUED);

    cld_draft_discard(&request->upload); /* So that a refusal, once heard, has left nothing. */
    if (closes) {
        reply_header(request, MHD_HTTP_HEADER_CONNECTION, "close");
        loop->clients.turns_owed -= loop->clients.turns_owed > 0;
    }
    request_count(request);
    return MHD_queue_response(request->connection, request->status, request->response);
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *upload, size_t *upload_size, void **state)
{
    (void)version;
    struct loop *loop = context;
    struct request *request = *state;
    if (!request) {
        *state = request = request_new(loop->service, connection, path);
        request->loop = loop;
        request->client =
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
        clients_move(&loop->clients, request->client, PHASE_TRANSFER);
        loop->requests++;
        loop->begun++;
        router_route(request, loop->routes, method);
        access_log_begin(request, method, path);
        /* A reply queued during this first call closes the connection. */
        return body_begin(request) ? answer(request) : MHD_YES;
    }
    if (*upload_size > 0) {
        bool goes_on = body_receive(request, upload, *upload_size);
        *upload_size = 0;
        return goes_on ? MHD_YES : MHD_NO;
    }
    return answer(request);
}

static void on_completed(void *context, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode reason)
{
    (void)connection;
    struct loop *loop = context;
    struct request *request = *state;
    if (request) {
        request_meter(request, reason == MHD_REQUEST_TERMINATED_COMPLETED_OK);
        access_log_end(request, reason == MHD_REQUEST_TERMINATED_COMPLETED_OK);
        end_starving(request);
        clients_end_request(&loop->clients, request->client);
        request_free(request);
        *state = NULL;
        loop->requests--;
    }
}

/* A daemon cannot change its certificate, so each session is given the one in force. */
static struct certificate *give_certificate(struct loop *loop, struct MHD_Connection *connection)
{
    struct certificate *certificate = certificate_acquire(&loop->service->certificate);
    gnutls_credentials_set(connection_session(connection), GNUTLS_CRD_CERTIFICATE,
                           certificate->credentials);
    return certificate;
}

/* A TLS daemon will not start without some source of certificates. */
static int no_certificate(void)
{
    return -1;
}

static void on_connection(void *context, struct MHD_Connection *connection, void **state,
                          enum MHD_ConnectionNotificationCode event)
{
    struct loop *loop = context;
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        struct client *client = *state = clients_add(&loop->clients, connection);
        if (loop->service->uses_tls) {
            client->certificate = give_certificate(loop, connection);
            handshake_begin(&loop->handshakes, &client->handshake, connection);
        }
        loop->connections++;
    } else {
        struct client *client = *state;
        handshake_forget(&loop->handshakes, &client->handshake);
        certificate_release(&client->certificate);
        clients_remove(&loop->clients, client);
        loop->connections--;
    }
}

/* libmicrohttpd would decode before we split, and cut the path short at %00. */
static size_t leave_escaped(void *context, struct MHD_Connection *connection, char *text)
{
    (void)context, (void)connection;
    return strlen(text);
}

static void empty_inbox(struct loop *loop)
{
    eventfd_t ignored;
    eventfd_read(loop->wake_fd, &ignored);
    loop->was_woken = false;
    pthread_mutex_lock(&loop->lock);
    struct arrival *arrivals = loop->arrivals, *arrival, *next_arrival;
    struct request *finished = loop->finished, *request, *next_request;
    loop->arrivals = NULL;
    loop->finished = NULL;
    pthread_mutex_unlock(&loop->lock);

    LL_FOREACH_SAFE (finished, request, next_request)
        clients_resume(&loop->clients, request->client);
    LL_FOREACH_SAFE (arrivals, arrival, next_arrival) {
        /* This closes the socket if it fails, and counts the connection anew if not. */
        MHD_add_connection(loop->daemon, arrival->fd, (const struct sockaddr *)&arrival->peer,
                           arrival->peer_size);
        loop->connections--;
        free(arrival);
    }
}

/* Every loop gives up descriptors for the starved requests of any, and lets its own try again. */
static void feed_the_starved(struct loop *loop)
{
    struct clients *clients = &loop->clients;
    size_t starved = loop->service->starved_requests;
    if (starved == 0)
        return;
    cld_handle_pool_trim(loop->service->folder->pools.handles);
    clients_make_room(clients, starved);
    while (clients->in[PHASE_STARVED])
        clients_resume(clients, clients->in[PHASE_STARVED]);
}

/*
 * After MHD_run, so that no client is blamed for bytes that we had not looked at. True if the
 * daemon must run again at once: resuming a connection does not wake it.
 */
static bool look_after_clients(struct loop *loop)
{
    struct clients *clients = &loop->clients;
    bool sweeps = clients->now - loop->last_sweep >= SWEEP_MILLISECONDS;
    if (sweeps) {
        loop->last_sweep = clients->now;
        clients_sweep(clients);
        feed_the_starved(loop);
    }
    if (loop->room_wanted)
        clients_make_room(clients, atomic_exchange(&loop->room_wanted, 0));
    return clients_admit(clients) || sweeps;
}

/* False if nothing happened for all of `longest` milliseconds. */
static bool wait_for_work(struct loop *loop, bool has_work, unsigned longest)
{
    /* After a batch of requests, more are nearly always ready, and asking first only costs. */
    has_work |= loop->begun > 1;
    loop->begun = 0;
    MHD_UNSIGNED_LONG_LONG wanted = longest;
    MHD_get_timeout(loop->daemon, &wanted);
    if (has_work || wanted == 0)
        return true;
    struct pollfd waits[] = {
        {MHD_get_daemon_info(loop->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, POLLIN, 0},
        {loop->wake_fd, POLLIN, 0},
        {loop->handshakes.epoll_fd, POLLIN, 0},
    };
    int ready = poll(waits, CLD_COUNT_OF(waits), (int)CLD_MIN(wanted, longest));
    if (waits[1].revents)
        loop->was_woken = true;
    return ready != 0 || wanted < longest;
}

static void *run(void *context)
{
    struct loop *loop = context;
    clients_read_clock(&loop->clients);
    uint64_t ends_at = 0; /* Even if clients go on trickling in heads. */
    for (bool has_work = false;; has_work = look_after_clients(loop)) {
        bool may_end = loop->draining && loop->requests == 0;
        if (!may_end)
            ends_at = 0;
        else if (!ends_at)
            ends_at = loop->clients.now + DRAIN_MILLISECONDS;
        else if (loop->clients.now >= ends_at)
            break;
        unsigned longest = may_end             ? DRAIN_SILENT_MILLISECONDS
                           : loop->connections ? SWEEP_MILLISECONDS
                                               : INT_MAX;
        if (!wait_for_work(loop, has_work, longest) && may_end)
            break;
        clients_read_clock(&loop->clients);
        if (loop->was_woken)
            empty_inbox(loop);
        handshakes_resume_ready(&loop->handshakes);
        MHD_run(loop->daemon);
        handshakes_park(&loop->handshakes);
    }
    handshakes_resume_all(&loop->handshakes);
    MHD_stop_daemon(loop->daemon);
    prebuilts_clear(&loop->prebuilts);
    loop->ended = true;
    return NULL;
}

static struct MHD_Daemon *start_daemon(struct loop *loop)
{
    unsigned flags =
        MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME | MHD_USE_TURBO;
    const struct MHD_OptionItem tls[] = {
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_HTTPS_CERT_CALLBACK, 0, (void *)no_certificate},
        {MHD_OPTION_END, 0, NULL},
    };
    bool uses_tls = loop->service->uses_tls;
    /* clang-format off */
    return MHD_start_daemon(uses_tls ? flags | MHD_USE_TLS : flags, 0, NULL, NULL, on_request, loop,
                            MHD_OPTION_NOTIFY_COMPLETED, on_completed, loop,
                            MHD_OPTION_NOTIFY_CONNECTION, on_connection, loop,
                            MHD_OPTION_UNESCAPE_CALLBACK, leave_escaped, NULL,
                            MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_MEMORY_BYTES,
                            MHD_OPTION_CONNECTION_LIMIT, (unsigned)INT_MAX,
                            MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1,
                            MHD_OPTION_ARRAY, uses_tls ? tls : tls + CLD_COUNT_OF(tls) - 1,
                            MHD_OPTION_END);
    /* clang-format on */
}

cld_status loop_start(struct loop **out, struct service *service, const struct route *routes,
                      size_t slots, cld_error *err)
{
    struct loop *loop = cld_alloc_zeroed(1, sizeof *loop);
    loop->service = service;
    loop->routes = routes;
    loop->clients = (struct clients){.service = service, .free_slots = slots};
    pthread_mutex_init(&loop->lock, NULL);
    loop->wake_fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    loop->handshakes.epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    loop->daemon = loop->wake_fd >= 0 && loop->handshakes.epoll_fd >= 0 ? start_daemon(loop) : NULL;
    if (!loop->daemon) {
        cld_fail_errno(err, "cannot start an event loop");
        if (loop->wake_fd >= 0)
            close(loop->wake_fd);
        if (loop->handshakes.epoll_fd >= 0)
            close(loop->handshakes.epoll_fd);
        free(loop);
        return cld_failed(err->status);
    }
    loop->thread = thread_start("events", run, loop);
    *out = loop;
    return CLD_OK;
}

void loop_adopt(struct loop *loop, int fd, const struct sockaddr_storage *peer, socklen_t size)
{
    struct arrival *arrival = cld_alloc(sizeof *arrival);
    *arrival = (struct arrival){.fd = fd, .peer = *peer, .peer_size = size};
    loop->connections++;
    pthread_mutex_lock(&loop->lock);
    LL_PREPEND(loop->arrivals, arrival);
    pthread_mutex_unlock(&loop->lock);
    wake(loop);
}

size_t loop_connections(const struct loop *loop)
{
    return loop->connections;
}

void loop_make_room(struct loop *loop, size_t count)
{
    loop->room_wanted = count;
    wake(loop);
}

void loop_drain(struct loop *loop)
{
    loop->draining = true;
    wake(loop);
}

bool loop_has_ended(const struct loop *loop)
{
    return loop->ended;
}

void loop_free(struct loop *loop)
{
    pthread_join(loop->thread, NULL);
    close(loop->wake_fd);
    close(loop->handshakes.epoll_fd);
    pthread_mutex_destroy(&loop->lock);
    free(loop);
}
