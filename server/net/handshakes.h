/*
 * Under epoll, libmicrohttpd retries an unfinished TLS handshake without a pause, so one silent
 * client would keep a core busy. Here such a connection is suspended until its socket is ready.
 * For the loop's thread only, and never during MHD_run, except to begin and forget.
 */
#ifndef SERVER_NET_HANDSHAKES_H
#define SERVER_NET_HANDSHAKES_H

#include <microhttpd.h>
#include <stdbool.h>

/* Starts zeroed. */
struct handshake {
    struct MHD_Connection *connection; /* NULL unless it is in one of the lists. */
    struct handshake *prev, *next;
};

struct handshakes {
    int epoll_fd; /* Readable when one that is parked can go on. */
    struct handshake *running, *parked;
};

void handshake_begin(struct handshakes *all, struct handshake *handshake,
                     struct MHD_Connection *connection);

/* Its connection has closed. One that is suspended never does. */
void handshake_forget(struct handshakes *all, struct handshake *handshake);

/* Before and after each MHD_run. */
void handshakes_resume_ready(struct handshakes *all);
void handshakes_park(struct handshakes *all);

/* A daemon cannot stop while a connection is suspended. */
void handshakes_resume_all(struct handshakes *all);

#endif
