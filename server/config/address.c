#include "server/config/address.h"

#include <stdio.h>
#include <string.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"

cld_status address_parse(struct address *out, const char *text, cld_error *err)
{
    const char *colon = strrchr(text, ':'), *host = text;
    size_t length = colon ? (size_t)(colon - text) : 0;
    bool bracketed = length >= 2 && text[0] == '[' && text[length - 1] == ']';
    if (bracketed) {
        host++;
        length -= 2;
    }
    uint64_t port;
    if (!cld_parse_number(&port, colon ? colon + 1 : text, UINT16_MAX) ||
        length >= sizeof out->host || (!bracketed && memchr(host, ':', length)))
        return cld_fail(err, CLD_INVALID,
                        "\"%s\" is not an address; write HOST:PORT, like 127.0.0.1:8083 or "
                        "[::1]:8083",
                        text);
    if (length > 0)
        snprintf(out->host, sizeof out->host, "%.*s", (int)length, host);
    else
        snprintf(out->host, sizeof out->host, "%s", colon ? "0.0.0.0" : "127.0.0.1");
    out->port = (uint16_t)port;
    return CLD_OK;
}

char *address_text(const struct address *address)
{
    return strchr(address->host, ':') ? cld_format("[%s]:%u", address->host, address->port)
                                      : cld_format("%s:%u", address->host, address->port);
}
