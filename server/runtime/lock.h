/* A mutex that knows its holder, so that a function can assert what its comment would only say. */
#ifndef SERVER_RUNTIME_LOCK_H
#define SERVER_RUNTIME_LOCK_H

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

struct lock {
    pthread_mutex_t mutex;
    _Atomic pthread_t holder; /* A thread only ever compares it with itself, so no order matters. */
};

/* clang-format off */
#define LOCK_INITIALIZER {.mutex = PTHREAD_MUTEX_INITIALIZER}
/* clang-format on */

static inline void lock_take(struct lock *lock)
{
    pthread_mutex_lock(&lock->mutex);
    atomic_store_explicit(&lock->holder, pthread_self(), memory_order_relaxed);
}

#define lock_assert_held(lock)                                                                     \
    assert(pthread_equal(atomic_load_explicit(&(lock)->holder, memory_order_relaxed),              \
                         pthread_self()))

static inline void lock_release(struct lock *lock)
{
    lock_assert_held(lock);
    atomic_store_explicit(&lock->holder, 0, memory_order_relaxed);
    pthread_mutex_unlock(&lock->mutex);
}

#endif
