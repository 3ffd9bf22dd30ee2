/* Chooses a request's route, and admits or refuses it. */
#ifndef SERVER_HTTP_ROUTER_H
#define SERVER_HTTP_ROUTER_H

#include "server/http/request.h"

/* Sets the request's route and target, or gives it a reply. */
void router_route(struct request *request, const struct route *routes, const char *method);

#endif
