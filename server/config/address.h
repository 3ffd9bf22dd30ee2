/* HOST:PORT, as people write it. */
#ifndef SERVER_CONFIG_ADDRESS_H
#define SERVER_CONFIG_ADDRESS_H

#include <stdint.h>

#include "loader/base/error.h"

struct address {
    char host[256]; /* Without the brackets of an IPv6 address. */
    uint16_t port;  /* 0 for any free one. */
};

/* "host:80", "[::1]:80", ":80" for every interface, or "80" for loopback. */
cld_status address_parse(struct address *out, const char *text, cld_error *err);

/* The caller frees it. */
char *address_text(const struct address *address);

#endif
