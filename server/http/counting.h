/* What an answer adds to its namespace's traffic, which the namespace's readers can see. */
#ifndef SERVER_HTTP_COUNTING_H
#define SERVER_HTTP_COUNTING_H

#include "server/http/request.h"

/* For a request whose reply is about to be sent. */
void count_request(struct request *request);

#endif
