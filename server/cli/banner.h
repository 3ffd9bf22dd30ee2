/* What a server prints once it is ready: the hierarchies, and a URL to try. */
#ifndef SERVER_CLI_BANNER_H
#define SERVER_CLI_BANNER_H

#include "server/http/listener.h"

void print_banner(struct service *service, const struct listener *listener);

#endif
