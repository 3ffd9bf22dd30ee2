#include "server/fleet/start.h"

#include "loader/base/clock.h"
#include "server/fleet/limits.h"

uint64_t start_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * CLD_NANOSECONDS_PER_SECOND + (uint64_t)now.tv_nsec;
}

const char *start_version(const char *text)
{
    if (!text)
        return "";
    for (size_t i = 0; text[i]; i++)
        if (i == FLEET_MAX_VERSION_BYTES || text[i] < ' ' || text[i] > '~')
            return "";
    return text;
}
