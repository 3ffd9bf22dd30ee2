#include "server/metrics/counter.h"

unsigned counter_copy_of_this_thread(void)
{
    static atomic_uint threads;
    static _Thread_local unsigned number;
    if (!number)
        number = ++threads;
    return number % COUNTER_COPIES;
}
