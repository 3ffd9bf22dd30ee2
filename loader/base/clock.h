/* Time that only goes forwards. */
#ifndef CLD_BASE_CLOCK_H
#define CLD_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define CLD_NANOSECONDS_PER_SECOND UINT64_C(1000000000)

static inline uint64_t cld_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * CLD_NANOSECONDS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static inline uint64_t cld_milliseconds(void)
{
    return cld_nanoseconds() / 1000000;
}

/* Sleeps for a random time of up to 0.1 s after the first failure, doubling to 0.8 s. */
void cld_back_off(unsigned failures);

#endif
