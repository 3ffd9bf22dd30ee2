#include "loader/base/clock.h"

#include "loader/base/memory.h"

void cld_back_off(unsigned failures)
{
    uint64_t longest = (CLD_NANOSECONDS_PER_SECOND / 20) << CLD_MIN(failures, 4U);
    /* The clock's low digits differ enough between rivals to keep them from retrying in step. */
    uint64_t chance = cld_nanoseconds() % 1009;
    nanosleep(&(struct timespec){.tv_nsec = (long)(longest * chance / 1009)}, NULL);
}
