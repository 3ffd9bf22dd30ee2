/* One request, as a route's handler sees it. It belongs to one thread at a time. */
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

/*
 * What a handler that reads returns: NEEDS_NOTHING if it has replied, and otherwise what it lacks.
 * It is called again from the start once it can have that; if it cannot, the client gets an error.
 */
enum need {
    NEEDS_NOTHING,
    NEEDS_THREAD,     /* One on which `may_block` is true. */
    NEEDS_PATCHER,    /* The one on which `may_patch` is true as well. */
    NEEDS_BUCKET,     /* A fresh look at it; see lookup_is_in_doubt. */
    NEEDS_NEWS,       /* The same, but it can do without; see lookup_wants_news. */
    NEEDS_FILES,      /* A fresh look at those that the server watches. */
    NEEDS_DESCRIPTOR, /* Something failed with CLD_STARVED. */
};

/* Only a quick route's handler starts on the event thread, where it must not block. */
enum route_kind {
    ROUTE_QUICK,
    ROUTE_SLOW,
    ROUTE_FRESH,  /* A replica first looks at the bucket, but does answer without it. */
    ROUTE_REPORT, /* It reads every class or every blob, so these take turns. */
    ROUTE_SWEEP,  /* A change that reads every description. These take turns too. */
    ROUTE_JSON,   /* Its body is kept in `body`. */
    ROUTE_UPLOAD, /* Its body is streamed into `upload`. */
};

/* What must exist, and is in the request, before the handler is called. */
enum subject {
    OF_NOTHING,
    OF_NAMESPACE, /* `ns`. */
    OF_SNAPSHOT,  /* `ns`, `snapshot` and, if the path names one, `loader`. */
    OF_START,     /* Likewise, where a JVM learns its version: watched files are looked at first. */
};

/* A table of routes ends with a zeroed one. GET implies HEAD. */
struct route {
    const char *method;
    const char *pattern;
    enum need (*read)(struct request *request);
    void (*write)(struct request *request); /* Instead of `read`. Called once, and replies. */
    enum role role;
    enum route_kind kind;
    enum subject subject;
    enum meter meter;
    const char *arguments; /* The names that its query may have, with spaces between. */
    bool takes_pin;        /* A write that may address a pin, with "@". */
};

/* What head_read found. */
struct head {
    const char *host; /* Borrowed and not terminated. With its port; NULL only in HTTP/1.0. */
    size_t host_size;
    bool is_http_1_0;
    bool names_proxy;
    bool has_precondition; /* If-Match or If-Unmodified-Since. */
};

struct caller {
    unsigned edition; /* Of the access rules that last admitted it, or 0. */
    bool has_token;
    bool token_in_path;
    cld_digest token_hash;
    char name[CLD_MAX_LABEL_LENGTH + 1]; /* The token's, once it is known. */
    char address[INET6_ADDRSTRLEN];      /* Filled by request_client. */
};

/* See long_poll.h. */
struct long_poll {
    bool is_wanted;
    unsigned seconds;
    uint64_t due; /* On the loop's clock, or 0 before the first wait. */
};

struct request {
    struct service *service;
    struct MHD_Connection *connection;
    const struct route *route; /* NULL unless the request was admitted. */
    struct head head;
    struct target target;
    struct caller caller;
    bool is_api;
    bool is_head;
    bool is_private; /* The answer is not for everyone. */

    uint64_t received;
    cld_buffer body;
    cld_draft upload;

    bool may_block;
    bool may_patch;
    bool has_consulted;   /* The bucket, since the request began. */
    bool has_sought_news; /* It has tried to, whatever came of it. */
    bool has_caught_up;   /* With the watched files, likewise. */
    struct namespace *ns;
    cld_snapshot *snapshot; /* The one reference that a request holds. */
    uint64_t edition;       /* Of `ns`, just before the snapshot was taken from it. */
    const cld_loader *loader;
    const char *instance; /* For OF_START, the name that the client gives itself; else NULL. */
    cld_list arguments;   /* Decoded arguments, kept for their borrowers. */

    struct long_poll long_poll;

    unsigned status;
    struct MHD_Response *response; /* Set by the functions of reply.h. */
    uint64_t body_bytes;           /* That will be sent: none for HEAD or 304. */
    const cld_bytes *reply_body;   /* The response's, if that is in memory. */
    cld_derived *prebuilt;         /* A reference to the response's owner, if others share it. */
    struct prebuilts *prebuilts;   /* The loop's, while the handler may give such a reply. */

    /* For the metrics and the access log. */
    uint64_t began;
    enum meter meter;
    bool is_miss;
    json_t *log_entry;

    /* For dispatch.c. */
    struct client *client;
    size_t offered_again;   /* So much of the next piece of the body has been received already. */
    enum need need;         /* What the handler returned on another thread. */
    uint64_t starved_since; /* 0 unless it counts among the service's starved_requests. */

    char path[]; /* Cut up by target_bind. */
};

struct request *request_new(struct service *service, struct MHD_Connection *connection,
                            const char *path);
void request_free(struct request *request);

void request_drop_reply(struct request *request);

/* Adds a request that has ended, one way or another, to the server's meters. */
void request_meter(const struct request *request, bool completed);

/* Borrowed, or NULL. */
const char *request_header(const struct request *request, const char *name);

/* The address that the connection comes from. */
const char *request_client(struct request *request);

/* Sets `*out`, borrowed, if the query has the argument. Replies and returns false if malformed. */
bool request_argument(const char **out, struct request *request, const char *name);

/* The same for the numbers "offset" and "limit". */
bool request_page(size_t *offset, size_t *limit, struct request *request);

/* Whether the path names its snapshot by the full id, and so will never mean anything else. */
bool request_is_immutable(const struct request *request);

/* Whether another User-Agent could get another answer than `hit`. */
bool request_varies(const struct request *request, const cld_hit *hit);

#endif
