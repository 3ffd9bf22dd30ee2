#include "server/net/daemon.h"

#include <limits.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "loader/base/memory.h"
#include "server/net/connection.h"

/* A daemon cannot change its certificate, so each session is given the one in force. */
static struct certificate *give_certificate(struct service *service,
                                            struct MHD_Connection *connection)
{
    struct certificate *certificate = certificate_acquire(&service->certificate);
    gnutls_credentials_set(connection_session(connection), GNUTLS_CRD_CERTIFICATE,
                           certificate->credentials);
    return certificate;
}

/* A TLS daemon will not start without some source of certificates. */
static int no_certificate(void)
{
    return -1;
}

static void on_connection(void *context, struct MHD_Connection *connection, void **state,
                          enum MHD_ConnectionNotificationCode event)
{
    struct daemon *daemon = context;
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        struct client *client = *state = clients_add(&daemon->clients, connection);
        if (daemon->clients.service->uses_tls) {
            client->certificate = give_certificate(daemon->clients.service, connection);
            handshake_begin(&daemon->handshakes, &client->handshake, connection);
        }
        if (daemon->unstarted > 0)
            daemon->unstarted--;
        else
            daemon->connections++;
    } else {
        struct client *client = *state;
        handshake_forget(&daemon->handshakes, &client->handshake);
        certificate_release(&client->certificate);
        clients_remove(&daemon->clients, client);
        daemon->connections--;
    }
}

/* libmicrohttpd would decode before we split, and cut the path short at %00. */
static size_t leave_escaped(void *context, struct MHD_Connection *connection, char *text)
{
    (void)context, (void)connection;
    return strlen(text);
}

/* Before libmicrohttpd splits the query: 0.9.75 never answers if it runs out of room for that. */
static void *check_target(void *context, const char *target, struct MHD_Connection *connection)
{
    const struct daemon *daemon = context;
    size_t size = target ? strlen(target) : 0;
    for (size_t i = size; i-- > 0 && size > MAX_HEAD_FIELDS;)
        size += target[i] == '&' ? FIELD_BYTES : 0;
    if (size > CONNECTION_MEMORY_BYTES - REPLY_HEAD_BYTES)
        connection_refuse_head(connection, daemon->clients.service->uses_tls,
                               MHD_HTTP_URI_TOO_LONG);
    return NULL;
}

static struct MHD_Daemon *start_mhd(struct daemon *daemon, const struct protocol *protocol,
                                    void *state)
{
    unsigned flags =
        MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME | MHD_USE_TURBO;
    const struct MHD_OptionItem tls[] = {
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_HTTPS_CERT_CALLBACK, 0, (void *)no_certificate},
        {MHD_OPTION_END, 0, NULL},
    };
    bool uses_tls = daemon->clients.service->uses_tls;
    /* clang-format off */
    return MHD_start_daemon(uses_tls ? flags | MHD_USE_TLS : flags, 0, NULL, NULL,
                            protocol->on_request, state,
                            MHD_OPTION_NOTIFY_COMPLETED, protocol->on_completed, state,
                            MHD_OPTION_NOTIFY_CONNECTION, on_connection, daemon,
                            MHD_OPTION_URI_LOG_CALLBACK, check_target, daemon,
                            MHD_OPTION_UNESCAPE_CALLBACK, leave_escaped, NULL,
                            MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_MEMORY_BYTES,
                            MHD_OPTION_CONNECTION_LIMIT, (unsigned)INT_MAX,
                            MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1,
                            MHD_OPTION_ARRAY, uses_tls ? tls : tls + CLD_COUNT_OF(tls) - 1,
                            MHD_OPTION_END);
    /* clang-format on */
}

cld_status daemon_start(struct daemon *daemon, const struct protocol *protocol, void *state,
                        cld_error *err)
{
    daemon->handshakes.epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    daemon->mhd = daemon->handshakes.epoll_fd >= 0 ? start_mhd(daemon, protocol, state) : NULL;
    if (daemon->mhd)
        return CLD_OK;
    cld_status status = cld_fail_errno(err, "cannot start an event loop");
    if (daemon->handshakes.epoll_fd >= 0)
        close(daemon->handshakes.epoll_fd);
    return status;
}

/* libmicrohttpd 1.0 starts a connection only at its next run, and it must count meanwhile. */
void daemon_add(struct daemon *daemon, int fd, const struct sockaddr *peer, socklen_t size)
{
    daemon->unstarted++;
    MHD_add_connection(daemon->mhd, fd, peer, size); /* It closes the socket if it fails. */
}

void daemon_run(struct daemon *daemon)
{
    handshakes_resume_ready(&daemon->handshakes);
    MHD_run(daemon->mhd);
    if (daemon->unstarted > 0)
        daemon->connections -= daemon->unstarted; /* They have failed. */
    daemon->unstarted = 0;
    handshakes_park(&daemon->handshakes);
}

void daemon_stop(struct daemon *daemon)
{
    handshakes_resume_all(&daemon->handshakes);
    MHD_stop_daemon(daemon->mhd);
    close(daemon->handshakes.epoll_fd);
}
