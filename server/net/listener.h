/*
 * The listening socket and the event loops behind it. One socket, rather than one per loop, lets
 * a second server on the port be refused and each connection go to the least busy loop.
 * For one thread.
 */
#ifndef SERVER_NET_LISTENER_H
#define SERVER_NET_LISTENER_H

#include "server/net/protocol.h"
#include "server/service/service.h"

/* Starts zeroed. */
struct listener {
    struct address address; /* With the real port, once open. */
    struct sockaddr_storage socket_address;
    socklen_t socket_address_size;
    bool is_loopback;

    bool is_bound;
    int fd;
    struct service *service; /* Once open. */
    struct loop **loops;
    size_t loop_count;
    size_t max_connections;
};

cld_status listener_resolve(struct listener *listener, const struct address *address,
                            cld_error *err);

/* Claims the port, which refuses clients until listener_open. */
cld_status listener_bind(struct listener *listener, cld_error *err);
cld_status listener_open(struct listener *listener, struct service *service,
                         struct protocol protocol, size_t threads, cld_error *err);

/*
 * Accepts the clients that wait. False when some are left for want of room: the loops are then
 * making some, so call again soon. Those clients stay in the kernel's queue, since a JVM would
 * read a refusal as a missing class.
 */
bool listener_accept(struct listener *listener);

/* Closes the port. The requests under way go on until listener_is_drained. */
void listener_drain(struct listener *listener);
bool listener_is_drained(const struct listener *listener);

/* Drains first, if need be. */
void listener_close(struct listener *listener);

#endif
