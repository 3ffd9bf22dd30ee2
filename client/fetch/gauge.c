#include "client/fetch/gauge.h"

enum {
    STRETCH_BYTES = 512 * 1024, /* Far more than arrives in one burst. */
    STRETCHES_TO_JUDGE = 3,     /* The first has the round trips in it. */
};

void gauge_note(struct gauge *gauge, uint64_t bytes, uint64_t nanoseconds)
{
    pthread_mutex_lock(&gauge->lock);
    if (gauge->stretch_began == 0)
        gauge->stretch_began = nanoseconds;
    else
        gauge->stretch_bytes += bytes;
    if (gauge->stretch_bytes >= STRETCH_BYTES && !gauge->is_fast) {
        uint64_t allowed = gauge->stretch_bytes * 8 * 1000 / GAUGE_FAST_MBIT;
        gauge->is_fast = nanoseconds <= gauge->stretch_began + allowed;
        gauge->slow_stretches += !gauge->is_fast;
        gauge->stretch_began = nanoseconds;
        gauge->stretch_bytes = 0;
        pthread_cond_broadcast(&gauge->decided);
    }
    pthread_mutex_unlock(&gauge->lock);
}

void gauge_end(struct gauge *gauge)
{
    pthread_mutex_lock(&gauge->lock);
    gauge->has_ended = true;
    pthread_cond_broadcast(&gauge->decided);
    pthread_mutex_unlock(&gauge->lock);
}

bool gauge_shows_slow_link(struct gauge *gauge)
{
    pthread_mutex_lock(&gauge->lock);
    while (!gauge->is_fast && !gauge->has_ended)
        pthread_cond_wait(&gauge->decided, &gauge->lock);
    bool is_slow = !gauge->is_fast && gauge->slow_stretches >= STRETCHES_TO_JUDGE;
    pthread_mutex_unlock(&gauge->lock);
    return is_slow;
}
