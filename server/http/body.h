/* A request's body as it arrives: JSON into memory, an upload onto the disk, and else nowhere. */
#ifndef SERVER_HTTP_BODY_H
#define SERVER_HTTP_BODY_H

#include "server/http/request.h"

/* After routing. True if the request has a reply that should not wait for its body. */
bool body_begin(struct request *request);

/* A fault becomes the request's reply. False if the connection should be cut. */
bool body_receive(struct request *request, const char *data, size_t size);

#endif
