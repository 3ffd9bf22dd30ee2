#include "server/net/connection.h"

#include <string.h>
#include <sys/socket.h>

#include "loader/base/memory.h"

void connection_refuse_head(struct MHD_Connection *connection, bool uses_tls, unsigned status)
{
    char *reply = cld_format("HTTP/1.1 %u %s\r\nConnection: close\r\nContent-Length: 0\r\n"
                             "Cache-Control: no-store\r\nClassd-Error: " HEAD_LIMITS "\r\n\r\n",
                             status, MHD_get_reason_phrase_for(status), MAX_HEAD_BYTES / 1024,
                             MAX_HEAD_FIELDS);
    if (uses_tls)
        gnutls_record_send(connection_session(connection), reply, strlen(reply));
    else
        send(connection_socket(connection), reply, strlen(reply), MSG_NOSIGNAL);
    shutdown(connection_socket(connection), SHUT_WR);
    free(reply);
}
