/* libcurl's handles, each of which keeps a connection, and how long a new one may take. */
#ifndef SERVER_S3_CONNECTIONS_H
#define SERVER_S3_CONNECTIONS_H

#include <curl/curl.h>
#include <stdbool.h>
#include <stdint.h>

/* Thread-safe. */
struct connections;

struct connections *connections_new(void);
void connections_free(struct connections *connections);

/* One request's use of a handle. It stays where it is until it has been given back. */
struct connection {
    CURL *curl;
    uint64_t dialled_at; /* When the name had been looked up; 0 before that, and once connected. */
    bool lacked_socket;
};

void connection_borrow(struct connection *out, struct connections *connections);
void connection_give_back(struct connection *connection, struct connections *connections,
                          bool is_reusable);

/* Whether connecting has taken too long, not counting the look-up. For the progress callback. */
bool connection_is_overdue(const struct connection *connection);

/* Whether a request that sent nothing, and ended with `code`, failed for want of a descriptor. */
bool connection_was_starved(const struct connection *connection, CURLcode code);

#endif
