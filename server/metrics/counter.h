/* Counters that many threads add to are kept in several copies, so that the threads share no line.
 */
#ifndef SERVER_METRICS_COUNTER_H
#define SERVER_METRICS_COUNTER_H

#include <stdatomic.h>
#include <stdint.h>

#define STRIPES 16

/* Each thread keeps to one. */
unsigned stripe_of_this_thread(void);

static inline void stripe_add(_Atomic uint64_t *counter, uint64_t amount)
{
    atomic_fetch_add_explicit(counter, amount, memory_order_relaxed);
}

#endif
