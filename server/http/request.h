/*
 * One request, as a route's handler sees it. A handler runs on an event thread and must not block
 * there: it calls request_defer and returns, and is then called again, from the start, on a reader
 * thread. A request belongs to one thread at a time.
 */
#ifndef SERVER_HTTP_REQUEST_H
#define SERVER_HTTP_REQUEST_H

#include <microhttpd.h>

#include "server/core/service.h"
#include "server/http/target.h"

struct request;

enum route_flags {
    ROUTE_QUICK = 0,
    ROUTE_ON_WORKER = 1, /* The handler always runs on a worker. */
};

/* A table of routes ends with a zeroed one. GET implies HEAD. */
struct route {
    const char *method;
    const char *pattern;
    enum route_flags flags;
    void (*handle)(struct request *request);
};

struct request {
    struct service *service;
    struct MHD_Connection *connection;
    const struct route *route;
    struct target target;
    bool is_api;

    bool may_block;
    bool deferred;
    cld_snapshot *snapshot; /* The one reference that a request holds. */
    cld_list arguments;     /* Decoded query arguments, kept for their borrowers. */

    unsigned status;
    struct MHD_Response *response; /* Set by the functions of reply.h. */

    /* For the event loop. */
    struct loop *loop;
    struct job job;
    struct request *next;

    char path[]; /* Cut up by target_bind. */
};

struct request *request_new(struct service *service, struct MHD_Connection *connection,
                            const char *path);
void request_free(struct request *request);

/* Borrowed, or NULL. */
const char *request_header(const struct request *request, const char *name);

/* Sets `*out`, borrowed, if the query has the argument. Replies and returns false if malformed. */
bool request_argument(const char **out, struct request *request, const char *name);

/* True if the handler must return now, to be called again where it may block. */
bool request_defer(struct request *request);

/* What the path names. On NULL the handler returns: there is a reply, or the request is deferred.
 */
struct namespace *request_namespace(struct request *request);
const cld_snapshot *request_snapshot(struct request *request);
const cld_loader *request_loader(struct request *request);

#endif
