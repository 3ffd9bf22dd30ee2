/* libcurl's handles, each of which keeps a connection, and how long a new one may take. */
#ifndef SERVER_S3_CONNECTIONS_H
#define SERVER_S3_CONNECTIONS_H

#include <curl/curl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Thread-safe. */
struct connections;

struct connections *connections_new(void);
void connections_free(struct connections *connections);

/* One request's use of a handle. It stays where it is until it has been given back. */
struct connection {
    CURL *curl;
    CURLM *multi;        /* It holds the connection. NULL until the first request. */
    uint64_t dialled_at; /* When the name had been looked up; 0 before that, and once connected. */
    bool lacked_socket;
};

void connection_borrow(struct connection *out, struct connections *connections);
void connection_give_back(struct connection *connection, struct connections *connections,
                          bool is_reusable);

/* As curl_easy_perform, but connecting has a limit of its own, and the flag aborts any step. */
CURLcode connection_perform(struct connection *connection, const atomic_bool *is_cancelled);

/* Whether a request that sent nothing, and ended with `code`, failed for want of a descriptor. */
bool connection_was_starved(const struct connection *connection, CURLcode code);

#endif
