#include "server/http/dispatch.h"

#include <errno.h>
#include <string.h>

#include "loader/base/memory.h"
#include "server/http/access_log.h"
#include "server/http/body.h"
#include "server/http/counting.h"
#include "server/http/guard.h"
#include "server/http/head.h"
#include "server/http/long_poll.h"
#include "server/http/lookup.h"
#include "server/http/prebuilt.h"
#include "server/http/reply.h"
#include "server/http/router.h"
#include "server/net/loop.h"
#include "server/replica/replica.h"
#include "server/runtime/log.h"
#include "server/service/reload.h"

/* A larger reply needs a slot. Few classes are larger. */
#define SMALL_REPLY_BYTES (128 * 1024)

/* And so does this one, if its bytes were made for it alone. */
#define SMALL_OWN_REPLY_BYTES (32 * 1024)

/* One for each loop, and for its thread only. */
struct dispatcher {
    struct loop *loop;
    struct clients *clients;
    const struct route *routes;
    struct prebuilts prebuilts;
};

static enum need handle(struct request *request)
{
    const struct route *route = request->route;
    enum need need = guard_admit(request) ? lookup_subject(request) : NEEDS_NOTHING;
    if (need == NEEDS_NOTHING && !request->response) {
        if (route->read)
            need = route->read(request);
        else
            route->write(request);
    }
    assert((need == NEEDS_NOTHING) == (request->response != NULL));
    if (request->head.has_precondition && route->read && request->response)
        reply_apply_preconditions(request);
    return need;
}

static enum queue queue_for(const struct request *request)
{
    const struct route *route = request->route;
    if (route->kind == ROUTE_SWEEP)
        return QUEUE_SWEEPER;
    if (route->kind == ROUTE_REPORT)
        return route->write ? QUEUE_VERIFIER : QUEUE_REPORTER;
    if (route->write)
        return QUEUE_WORKER;
    if (route->kind == ROUTE_SLOW)
        return QUEUE_SEARCHER;
    if (request->is_api || !request->target.ns)
        return QUEUE_INFORMER;
    return request->ns && !replica_is_whole(request->ns) ? QUEUE_FETCHER : QUEUE_READER;
}

static bool is_report(const struct route *route)
{
    return route->read && (route->kind == ROUTE_SLOW || route->kind == ROUTE_REPORT);
}

static void handle_blocking(void *context)
{
    struct request *request = context;
    const struct route *route = request->route;
    cld_error ignored;
    if (is_report(route))
        request->service->waiting_reports--;
    if (route->kind == ROUTE_FRESH && request->service->s3)
        lookup_consult_bucket(request, &ignored);
    body_finish(request);
    request->may_block = true;
    request->need = request->response ? NEEDS_NOTHING : handle(request);
    request->may_block = false;
    if (request->response)
        body_store(request);
    /* That may have taken minutes. Only a change that was made, or may have been, is still told. */
    if (request->response && (route->read || request->status / 100 == 4))
        guard_reconsider(request);
}

static void handle_patching(void *context)
{
    struct request *request = context;
    request->service->waiting_reports--;
    request->may_patch = true;
    handle_blocking(request);
    request->may_patch = false;
}

static void store_body(void *request)
{
    body_store(request);
}

static void consult_bucket(void *context)
{
    struct request *request = context;
    cld_error err;
    if (lookup_consult_bucket(request, &err) != CLD_OK)
        request->need = reply_failure(request, &err);
}

static void seek_news(void *request)
{
    lookup_seek_news(request);
}

static void catch_up(void *context)
{
    struct request *request = context;
    reload_catch_up(request->service->reloader, request->target.ns, request->began);
    request->has_caught_up = true;
}

static void hand_over(struct dispatcher *dispatcher, struct request *request, enum queue queue,
                      void (*work)(void *request))
{
    loop_hand_over(dispatcher->loop, request->client, request->service->queues[queue], work,
                   request);
}

/* A request that waits cannot be closed for room, so those that no JVM needs are limited. */
static bool may_queue(struct request *request)
{
    struct service *service = request->service;
    if (service->waiting_reports++ < service->max_waiting_reports)
        return true;
    service->waiting_reports--;
    reply_problem(
        request, MHD_HTTP_TOO_MANY_REQUESTS,
        "%zu searches, reports and patches are waiting, which is the limit; try again later",
        service->max_waiting_reports);
    reply_header(request, MHD_HTTP_HEADER_RETRY_AFTER, "5");
    return false;
}

/* A JVM would take the failure for a missing class, so a quick route waits out the timeout. */
static bool may_starve(struct request *request, const struct clients *clients)
{
    if (request->route->kind != ROUTE_QUICK)
        return false;
    if (!request->starved_since) {
        request->starved_since = clients->now;
        request->service->starved_requests++;
        log_line("error", "%s: a request waits for a descriptor: %s",
                 request->target.ns ? request->target.ns : "server", strerror(EMFILE));
    }
    return clients->now - request->starved_since < clients_timeout(clients);
}

static void end_starving(struct request *request)
{
    if (request->starved_since)
        request->service->starved_requests--;
    request->starved_since = 0;
}

/* Suspends the request until it can have what it needs. If it cannot, replies and returns false. */
static bool wait_for(enum need need, struct dispatcher *dispatcher, struct request *request)
{
    struct service *service = request->service;
    cld_error err;
    switch (need) {
    case NEEDS_NOTHING:
        return false;
    case NEEDS_THREAD:
        if (is_report(request->route) && !may_queue(request))
            return false;
        hand_over(dispatcher, request, queue_for(request), handle_blocking);
        return true;
    case NEEDS_PATCHER:
        if (!may_queue(request))
            return false;
        hand_over(dispatcher, request, QUEUE_PATCHER, handle_patching);
        return true;
    case NEEDS_BUCKET:
        if (s3_require_up(service->s3, &err) != CLD_OK)
            break;
        hand_over(dispatcher, request, QUEUE_FETCHER, consult_bucket);
        return true;
    case NEEDS_NEWS:
        hand_over(dispatcher, request, QUEUE_FETCHER, seek_news);
        return true;
    case NEEDS_FILES:
        hand_over(dispatcher, request, QUEUE_WATCHER, catch_up);
        return true;
    case NEEDS_DESCRIPTOR:
        if (may_starve(request, dispatcher->clients)) {
            clients_suspend(dispatcher->clients, request->client, PHASE_STARVED);
            return true;
        }
        cld_fail(&err, CLD_STARVED, "%s; raise the server's limit on descriptors",
                 strerror(EMFILE));
        break;
    }
    reply_error(request, &err);
    return false;
}

static bool has_room_to_send(struct dispatcher *dispatcher, const struct request *request)
{
    bool is_own = request->reply_body && request->reply_body->references == 1;
    return (!is_own && request->body_bytes <= SMALL_REPLY_BYTES) ||
           clients_take_slot(dispatcher->clients, request->client,
                             is_own ? request->body_bytes : 0);
}

static enum MHD_Result send_reply(struct dispatcher *dispatcher, struct request *request,
                                  bool closes)
{
    end_starving(request);
    if (request->upload.path) {
        hand_over(dispatcher, request, QUEUE_SCRIBE, store_body);
        return MHD_YES;
    }
    /* The reply to a read can be made again, so it goes, and holds nothing in the queue. */
    if (request->body_bytes > SMALL_OWN_REPLY_BYTES && !has_room_to_send(dispatcher, request) &&
        request->route && request->route->read) {
        request_drop_reply(request);
        clients_wait_for_slot(dispatcher->clients, request->client);
        return MHD_YES;
    }
    if (closes) {
        reply_header(request, MHD_HTTP_HEADER_CONNECTION, "close");
        clients_note_turn(dispatcher->clients);
    }
    count_request(request);
    return MHD_queue_response(request->connection, request->status, request->response);
}

/* Called when the request has arrived, and again after each wait. */
static enum MHD_Result advance(struct dispatcher *dispatcher, struct request *request)
{
    bool closes = loop_wants_to_close(dispatcher->loop);
    enum need need = request->need;
    request->need = NEEDS_NOTHING;
    if (need == NEEDS_NOTHING && !request->response) {
        request->prebuilts = closes ? NULL : &dispatcher->prebuilts;
        if (request->route->kind == ROUTE_QUICK)
            need = handle(request);
        else if (guard_admit(request))
            need = NEEDS_THREAD;
        request->prebuilts = NULL;
    }
    /* The first test spares a warm request the call. */
    if (need != NEEDS_NOTHING && wait_for(need, dispatcher, request))
        return MHD_YES;
    if (request->long_poll.is_wanted && long_poll_hold(request, dispatcher->loop))
        return MHD_YES;
    return send_reply(dispatcher, request, closes);
}

/*
 * A piece that fills a block is reported as not taken. libmicrohttpd would otherwise go on with the
 * next chunk, and might end the request while another thread has it.
 */
static enum MHD_Result receive(struct dispatcher *dispatcher, struct request *request,
                               const char *piece, size_t *left)
{
    assert(request->offered_again <= *left);
    if (!body_receive(request, piece + request->offered_again, *left - request->offered_again))
        return MHD_NO;
    if (body_needs_disk(request)) {
        request->offered_again = *left;
        hand_over(dispatcher, request, QUEUE_SCRIBE, store_body);
    } else {
        request->offered_again = *left = 0;
    }
    return MHD_YES;
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *target, const char *method, const char *version,
                                  const char *upload, size_t *upload_size, void **state)
{
    struct dispatcher *dispatcher = context;
    struct request *request = *state;
    if (!request) {
        const char *path = head_path_of(target);
        *state = request = request_new(dispatcher->clients->service, connection, path);
        request->client = clients_begin_request(dispatcher->clients, connection, request);
        request->is_head = strcmp(method, MHD_HTTP_METHOD_HEAD) == 0;
        bool is_sound = head_read(request, target, version);
        if (is_sound)
            router_route(request, dispatcher->routes, method);
        access_log_begin(request, method, path);
        /* A reply queued during this first call closes the connection. */
        if (is_sound && !body_begin(request))
            return MHD_YES;
    } else if (*upload_size > 0) {
        return receive(dispatcher, request, upload, upload_size);
    }
    return advance(dispatcher, request);
}

static void on_completed(void *context, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode reason)
{
    (void)connection;
    struct dispatcher *dispatcher = context;
    struct request *request = *state;
    if (request) {
        request_meter(request, reason == MHD_REQUEST_TERMINATED_COMPLETED_OK);
        access_log_end(request, reason == MHD_REQUEST_TERMINATED_COMPLETED_OK);
        end_starving(request);
        clients_end_request(dispatcher->clients, request->client);
        body_abandon(request);
        request_free(request);
        *state = NULL;
    }
}

/* A change that has been made is still reported, and a refusal is still heard. */
static bool is_revoked(void *state)
{
    struct request *request = state;
    if (!request->route || !request->route->read || !request->response ||
        request->status >= MHD_HTTP_BAD_REQUEST)
        return false;
    struct namespace *ns = request->is_api ? NULL : request->ns;
    return guard_has_revoked(request) ||
           (ns && (namespace_is_deleted(ns) || !namespace_has_history(ns)));
}

static void *open_dispatcher(struct loop *loop, const void *routes)
{
    struct dispatcher *dispatcher = cld_alloc(sizeof *dispatcher);
    *dispatcher =
        (struct dispatcher){.loop = loop, .clients = loop_clients(loop), .routes = routes};
    return dispatcher;
}

static void close_dispatcher(void *state)
{
    struct dispatcher *dispatcher = state;
    prebuilts_clear(&dispatcher->prebuilts);
    free(dispatcher);
}

struct protocol dispatch_protocol(const struct route *routes)
{
    return (struct protocol){.open = open_dispatcher,
                             .argument = routes,
                             .on_request = on_request,
                             .on_completed = on_completed,
                             .is_revoked = is_revoked,
                             .has_news = long_poll_has_news,
                             .close = close_dispatcher};
}
