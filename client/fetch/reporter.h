/* How a start speaks to its user. Any thread may call these. */
#ifndef CLIENT_FETCH_REPORTER_H
#define CLIENT_FETCH_REPORTER_H

#include <stdint.h>

#include "loader/base/error.h"

struct reporter {
    CLD_PRINTF(1, 2) void (*warn)(const char *format, ...); /* One line that the user must see. */
    CLD_PRINTF(1, 2) void (*note)(const char *format, ...); /* One line for --verbose. */
    void (*progress)(uint64_t bytes, uint64_t total); /* Of a download. A total of 0 ends it. */
};

#endif
