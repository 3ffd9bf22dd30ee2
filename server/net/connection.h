/* What lies under one of libmicrohttpd's connections. Both stay its own. */
#ifndef SERVER_NET_CONNECTION_H
#define SERVER_NET_CONNECTION_H

#include <gnutls/gnutls.h>
#include <microhttpd.h>

static inline int connection_socket(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

/* Only on a daemon with TLS. */
static inline gnutls_session_t connection_session(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session;
}

#endif
