/* A namespace on a server and its mirrors: whom to ask, and when to give up. Thread-safe. */
#ifndef CLIENT_FETCH_HOSTS_H
#define CLIENT_FETCH_HOSTS_H

#include "client/fetch/reporter.h"
#include "client/fetch/request.h"
#include "client/remote.h"

#define USUAL_RETRIES (-1) /* A few, and for a minute while a server says that it is busy. */

struct host_settings {
    cld_list mirrors;
    uint64_t timeout_ms;
    int retries;
};

struct hosts;

/* CLD_INVALID for a mirror or a token that cannot be right. `server` names a namespace. */
cld_status hosts_open(struct hosts **out, const struct remote *server,
                      const struct host_settings *settings, const struct reporter *reporter,
                      cld_error *err);
void hosts_close(struct hosts *hosts);

/*
 * Asks each host in turn, in rounds with growing pauses between them. CLD_CONFLICT if the server
 * refuses, CLD_UNAVAILABLE for an outage, and otherwise what a callback of the request gave.
 * An optional request goes only to the host that answered last, once.
 */
cld_status hosts_fetch(struct hosts *hosts, struct request *request, cld_error *err);

/*
 * Sends a request to the host that last answered one with an identity, if a connection to it is
 * still open. It waits for nothing, so it cannot know what became of it. No fetch is under way.
 */
void hosts_notify(struct hosts *hosts, const struct request *request);

/* While cancelled, fetches fail, also those under way. Returns what the setting was. */
bool hosts_set_cancelled(struct hosts *hosts, bool is_cancelled);

/* Every download counts in it. */
struct gauge *hosts_gauge(struct hosts *hosts);

/* The one that answered last. */
const char *hosts_last_url(const struct hosts *hosts);

#endif
