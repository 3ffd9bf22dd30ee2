/* Takes a request from its first line to its reply, and gets its handler what that needs. */
#ifndef SERVER_HTTP_DISPATCH_H
#define SERVER_HTTP_DISPATCH_H

#include "server/http/request.h"
#include "server/net/protocol.h"

/* The table outlives the loops. */
struct protocol dispatch_protocol(const struct route *routes);

#endif
