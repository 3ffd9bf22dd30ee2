/* A request's line and headers: whether they can be taken, and what they show of the way here. */
#ifndef SERVER_HTTP_HEAD_H
#define SERVER_HTTP_HEAD_H

#include "server/http/request.h"

/* The path of a request's target, which may be a whole URL. Borrowed. */
const char *head_path_of(const char *target);

/* Fills `request->head`. Replies and returns false if the connection cannot go on. */
bool head_read(struct request *request, const char *target, const char *version);

/*
 * NULL if the request comes straight from a program on this machine that knows what it is asking.
 * Otherwise why not, to follow "this request".
 */
const char *head_why_foreign(const struct request *request);

#endif
