#include "server/net/handshakes.h"

#include <sys/epoll.h>
#include <utlist.h>

#include "server/net/connection.h"

enum {
    /* Each costs a signature, and requests should get their turn in between. */
    RESUMED_AT_A_TIME = 16
};

void handshake_begin(struct handshakes *all, struct handshake *handshake,
                     struct MHD_Connection *connection)
{
    handshake->connection = connection;
    DL_APPEND(all->running, handshake);
}

void handshake_forget(struct handshakes *all, struct handshake *handshake)
{
    if (handshake->connection)
        DL_DELETE(all->running, handshake);
    handshake->connection = NULL;
}

static void resume(struct handshakes *all, struct handshake *handshake)
{
    epoll_ctl(all->epoll_fd, EPOLL_CTL_DEL, connection_socket(handshake->connection), NULL);
    DL_DELETE(all->parked, handshake);
    DL_APPEND(all->running, handshake);
    MHD_resume_connection(handshake->connection);
}

void handshakes_resume_ready(struct handshakes *all)
{
    struct epoll_event events[RESUMED_AT_A_TIME];
    int count = all->parked ? epoll_wait(all->epoll_fd, events, RESUMED_AT_A_TIME, 0) : 0;
    for (int i = 0; i < count; i++)
        resume(all, events[i].data.ptr);
}

void handshakes_resume_all(struct handshakes *all)
{
    while (all->parked)
        resume(all, all->parked);
}

/* A session has a description once its first handshake is complete. */
static bool is_complete(gnutls_session_t session)
{
    char *description = gnutls_session_get_desc(session);
    bool has_one = description != NULL;
    gnutls_free(description);
    return has_one;
}

void handshakes_park(struct handshakes *all)
{
    struct handshake *handshake, *next;
    DL_FOREACH_SAFE (all->running, handshake, next) {
        gnutls_session_t session = connection_session(handshake->connection);
        struct epoll_event wanted = {gnutls_record_get_direction(session) ? EPOLLOUT : EPOLLIN,
                                     {.ptr = handshake}};
        if (is_complete(session)) {
            handshake_forget(all, handshake);
        } else if (epoll_ctl(all->epoll_fd, EPOLL_CTL_ADD, connection_socket(handshake->connection),
                             &wanted) == 0) {
            DL_DELETE(all->running, handshake);
            DL_APPEND(all->parked, handshake);
            MHD_suspend_connection(handshake->connection);
        }
    }
}
