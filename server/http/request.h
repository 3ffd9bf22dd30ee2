/*
 * One request, as a route's handler sees it. A handler runs on an event thread and must not block
 * there: it calls request_defer and returns, and is then called again, from the start, on a reader
 * thread. A request belongs to one thread at a time.
 */
#ifndef SERVER_HTTP_REQUEST_H
#define SERVER_HTTP_REQUEST_H

#include <microhttpd.h>
#include <netinet/in.h>

#include "loader/model/resolve.h"
#include "server/http/target.h"
#include "server/service/service.h"

struct request;

enum role {
    ROLE_ANYONE,
    ROLE_LISTER, /* Anyone, but the handler shows only what the caller may read. */
    ROLE_READER,
    ROLE_PUBLISHER,
};

/* The handler of any but a quick route always runs on a worker. */
enum route_kind {
    ROUTE_QUICK,
    ROUTE_SLOW,
    ROUTE_REPORT, /* It reads every class, so these take turns. */
    ROUTE_JSON,   /* Its body is kept in `body`. */
    ROUTE_UPLOAD, /* Its body is streamed into `upload`. */
};

/* A table of routes ends with a zeroed one. GET implies HEAD. */
struct route {
    const char *method;
    const char *pattern;
    void (*handle)(struct request *request);
    enum role role;
    enum route_kind kind;
    enum meter meter;
    const char *arguments; /* The names that its query may have, with spaces between. */
};

struct caller {
    bool has_token;
    bool token_in_path;
    cld_digest token_hash;
    char name[CLD_MAX_LABEL_LENGTH + 1]; /* The token's, once it is known. */
    char address[INET6_ADDRSTRLEN];      /* Filled by request_client. */
};

struct request {
    struct service *service;
    struct MHD_Connection *connection;
    const struct route *route; /* NULL unless the request was admitted. */
    struct target target;
    struct caller caller;
    bool is_api;
    bool is_head;
    bool is_private; /* The answer is not for everyone. */

    uint64_t received;
    cld_buffer body;
    cld_draft upload;

    bool may_block;
    bool must_consult; /* The bucket, before the handler is called again. */
    bool has_consulted;
    struct namespace *ns;   /* Once request_namespace has found it. */
    cld_snapshot *snapshot; /* The one reference that a request holds. */
    cld_list arguments;     /* Decoded arguments, kept for their borrowers. */

    unsigned status;
    struct MHD_Response *response; /* Set by the functions of reply.h. */
    uint64_t body_bytes;           /* That will be sent: none for HEAD or 304. */
    cld_derived *prebuilt;         /* A reference to the response's owner, if others share it. */
    struct prebuilts *prebuilts;   /* The loop's, while the handler may give such a reply. */

    /* For the metrics and the access log. */
    uint64_t began;
    enum meter meter;
    bool is_miss;
    json_t *log_entry;

    /* For the event loop. */
    struct loop *loop;
    struct client *client;
    bool lacks_descriptor;  /* That is why the handler last failed. */
    uint64_t starved_since; /* 0 unless it counts among the service's starved_requests. */
    struct job job;
    struct request *next;

    char path[]; /* Cut up by target_bind. */
};

struct request *request_new(struct service *service, struct MHD_Connection *connection,
                            const char *path);
void request_free(struct request *request);

/* Drops the reply, so that the handler can be called again on the event thread. */
void request_start_over(struct request *request);

/* Adds an answered request to its namespace's traffic. */
void request_count(const struct request *request);

/* Adds a request that has ended, one way or another, to the server's meters. */
void request_meter(const struct request *request, bool completed);

/* Borrowed, or NULL. */
const char *request_header(const struct request *request, const char *name);

/* The address that the connection comes from. */
const char *request_client(struct request *request);

/* Sets `*out`, borrowed, if the query has the argument. Replies and returns false if malformed. */
bool request_argument(const char **out, struct request *request, const char *name);

/* Where a request that has no reply yet goes on. */
struct jobs *request_queue(const struct request *request);

/* Whether the path names its snapshot by the full id, and so will never mean anything else. */
bool request_is_immutable(const struct request *request);

/* Whether another User-Agent could get another answer than `hit`. */
bool request_varies(const struct request *request, const cld_hit *hit);

/* True if the handler must return now, to be called again where it may block. */
bool request_defer(const struct request *request);

/*
 * Another replica may have published what this one takes for unknown. True if the handler must
 * return now: to be called again once the bucket has been consulted, or with a 502 as its reply.
 */
bool request_doubt(struct request *request);

/* Replies with the error, unless it says "not found" and that is in doubt. */
void request_fail_lookup(struct request *request, const cld_error *err);

/* The consultation, which blocks. It replies if it fails. */
void request_consult(struct request *request);

/* The same for a slow route that would rather not be stale, but does answer without the bucket. */
void request_catch_up(struct request *request);

/* What the path names. On NULL the handler returns: there is a reply, or the request is deferred.
 */
struct namespace *request_namespace(struct request *request);
const cld_snapshot *request_snapshot(struct request *request);
const cld_loader *request_loader(struct request *request);

#endif
