/*
 * One libmicrohttpd daemon and its connections. It has no thread of its own, since that one sleeps
 * without answering when exactly 128 or 256 connections are ready at once. For the loop's thread.
 */
#ifndef SERVER_NET_DAEMON_H
#define SERVER_NET_DAEMON_H

#include "server/net/clients.h"
#include "server/net/protocol.h"

/* Starts zeroed, but for `clients`. */
struct daemon {
    struct MHD_Daemon *mhd;
    struct clients clients;
    struct handshakes handshakes;
    atomic_size_t connections; /* Any thread may read it, and add those that are on their way. */
    size_t unstarted;          /* Of those: added since the last run, and not yet taken up. */
};

cld_status daemon_start(struct daemon *daemon, const struct protocol *protocol, void *state,
                        cld_error *err);

/* Takes over a socket that `connections` already counts. */
void daemon_add(struct daemon *daemon, int fd, const struct sockaddr *peer, socklen_t size);

/* Reads, answers and writes whatever is ready, without waiting. */
void daemon_run(struct daemon *daemon);

/* Closes every connection. None may have a request that is suspended. */
void daemon_stop(struct daemon *daemon);

#endif
