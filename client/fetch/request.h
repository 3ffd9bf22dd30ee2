/* One try of one GET at one host. */
#ifndef CLIENT_FETCH_REQUEST_H
#define CLIENT_FETCH_REQUEST_H

#include <curl/curl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "client/fetch/gauge.h"
#include "loader/base/error.h"
#include "loader/base/list.h"

struct host {
    char *url;   /* Up to the namespace, without any secret. */
    char *token; /* Or NULL. */
};

/*
 * The callbacks fail with CLD_UNAVAILABLE for an answer that is wrong, which another try may mend.
 * Any other failure of theirs is this machine's own, and ends all tries. Only `take` is required.
 */
struct request {
    const char *subject; /* For messages. */
    const char *path;    /* Follows the host's URL. */
    bool is_immutable;   /* It is named by its digest, so a mirror may make up for a refusal. */
    bool has_fallback;   /* The cache can stand in, so an outage is not waited out. */
    bool is_optional;    /* The start can do without it, so it gets one try, at one host. */
    const char *known;   /* An id, for which the answer may be 304; or NULL. */
    uint64_t size;       /* Of the whole body, if it can be resumed. */
    uint64_t resume_at;  /* If not 0, the answer may be 206. The callbacks keep it up to date. */
    /* Header lines that, like a token, are for the host alone; or NULL. */
    const cld_list *identity;

    cld_status (*begin)(struct request *request, long code, cld_error *err);
    cld_status (*take)(struct request *request, const void *data, size_t size, cld_error *err);
    cld_status (*finish)(struct request *request, CURL *answered, cld_error *err);
};

enum failure_kind {
    FAILURE_PASSING,
    FAILURE_UNREACHABLE, /* No connection, or silence. */
    FAILURE_BUSY,        /* Something is there, and says to come back later. */
    FAILURE_REFUSED,     /* classd itself says no. */
    FAILURE_LOCAL,
};

struct failure {
    enum failure_kind kind;
    uint64_t retry_after_ms;
    cld_error cause;
};

struct patience {
    uint64_t silence_ms;
    const atomic_bool *is_cancelled;
    struct gauge *gauge;
};

/* `curl` keeps its connections for the next call. */
bool request_try(struct request *request, CURL *curl, const struct host *host,
                 struct patience patience, struct failure *failure);

/*
 * Sends it if `curl` has a connection to the host, and hangs up without waiting for the answer. So
 * it takes no round trip. The callbacks are not used.
 */
bool request_send_and_hang_up(const struct request *request, CURL *curl, const struct host *host);

/* Borrowed until the next call on the handle; "" if the answer has none. */
const char *answer_header(CURL *answered, const char *name);

#endif
