/* What a server prints once it is ready: the hierarchies, and a URL to try. */
#ifndef CLI_BANNER_H
#define CLI_BANNER_H

#include "server/net/listener.h"

void print_banner(struct service *service, const struct listener *listener);

#endif
