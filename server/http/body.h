/*
 * A request's body as it arrives. An upload, and JSON that grows large, go to a draft file a block
 * at a time; any other body goes nowhere. The event thread only ever copies to memory.
 */
#ifndef SERVER_HTTP_BODY_H
#define SERVER_HTTP_BODY_H

#include "server/http/request.h"

/* After routing. True if the request has a reply that should not wait for its body. */
bool body_begin(struct request *request);

/* A fault becomes the request's reply. False if the connection should be cut. */
bool body_receive(struct request *request, const char *data, size_t size);

/* Whether body_store must be called before the request goes on. */
bool body_needs_disk(const struct request *request);

/* These two block, and a fault becomes the reply. After the second, the handler has its body. */
void body_store(struct request *request);
void body_finish(struct request *request);

/* For a request that has ended. What may block is left to another thread. */
void body_abandon(struct request *request);

#endif
