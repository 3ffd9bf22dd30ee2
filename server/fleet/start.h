/* One instance's request for the snapshot that it is about to start. */
#ifndef SERVER_FLEET_START_H
#define SERVER_FLEET_START_H

#include <stdbool.h>
#include <stdint.h>

#include "loader/base/digest.h"

/* The texts are borrowed. */
struct start {
    const char *instance;
    const char *java; /* Empty if the client did not say, as is the next. */
    const char *client;
    uint64_t time; /* In nanoseconds since 1970. */
    cld_digest snapshot;
    bool has_archive;
};

/* The present, as a start's time. */
uint64_t start_clock(void);

/* `text` if it is short and printable ASCII, and so fit for `java` or `client`; otherwise "". */
const char *start_version(const char *text);

#endif
