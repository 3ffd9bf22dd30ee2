/* The headers that make a request conditional or partial. */
#ifndef SERVER_HTTP_CONDITIONS_H
#define SERVER_HTTP_CONDITIONS_H

#include <stdbool.h>
#include <stdint.h>

/* For If-None-Match, which may be NULL. `etag` has its quotes. */
bool etag_is_listed(const char *header, const char *etag);

enum range_verdict {
    RANGE_WHOLE, /* Also for a header that is absent, malformed, or asks for several ranges. */
    RANGE_PART,
    RANGE_UNSATISFIABLE,
};

struct range {
    uint64_t start;
    uint64_t length;
};

enum range_verdict range_parse(struct range *out, const char *header, uint64_t size);

#endif
