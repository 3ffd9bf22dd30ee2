/* What lies under one of libmicrohttpd's connections. All of it stays its own. */
#ifndef SERVER_NET_CONNECTION_H
#define SERVER_NET_CONNECTION_H

#include <gnutls/gnutls.h>
#include <microhttpd.h>
#include <stdbool.h>

enum {
    /* A request's line and headers; and its headers, cookies and arguments, counted together. */
    MAX_HEAD_BYTES = 16 * 1024,
    MAX_HEAD_FIELDS = 200,

    /*
     * libmicrohttpd keeps in one block the head, a second copy of its cookies, a record of each
     * field, and the reply's head. It clears the block for every request, so size costs time.
     */
    FIELD_BYTES = 64,
    REPLY_HEAD_BYTES = 3584,
    CONNECTION_MEMORY_BYTES = 2 * MAX_HEAD_BYTES + MAX_HEAD_FIELDS * FIELD_BYTES + REPLY_HEAD_BYTES,
};

#define HEAD_LIMITS                                                                                \
    "a request's line and headers may have %d KiB, with %d headers, cookies and arguments"

/*
 * Sends 414 or 431 past libmicrohttpd, and then nothing more. For a head that leaves it no room for
 * a reply, where it would close the connection, or leave it open, without a word.
 */
void connection_refuse_head(struct MHD_Connection *connection, bool uses_tls, unsigned status);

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
