/*
 * Counters that many threads add to are kept in several copies, so that the threads share no line.
 */
#ifndef SERVER_METRICS_COUNTER_H
#define SERVER_METRICS_COUNTER_H

#include <stdatomic.h>
#include <stdint.h>

#define COUNTER_COPIES 16

/* Each thread keeps to one. */
unsigned counter_copy_of_this_thread(void);

static inline void counter_add(_Atomic uint64_t *counter, uint64_t amount)
{
    atomic_fetch_add_explicit(counter, amount, memory_order_relaxed);
}

#endif
