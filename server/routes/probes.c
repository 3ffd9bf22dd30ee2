/* The port is open only while the server can answer, so being alive is being ready. */
#include <string.h>

#include "server/routes/routes.h"

enum need get_probe(struct request *request)
{
    reply_bytes(request, "text/plain; charset=utf-8", cld_bytes_copy("ok\n", strlen("ok\n")));
    reply_header(request, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
    return NEEDS_NOTHING;
}
