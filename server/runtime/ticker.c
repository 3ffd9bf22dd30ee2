#include "server/runtime/ticker.h"

#include "loader/base/clock.h"
#include "server/runtime/jobs.h"

/* False when it is time to stop. */
static bool pause_between_rounds(struct ticker *ticker)
{
    uint64_t due = cld_nanoseconds() + ticker->milliseconds * (CLD_NANOSECONDS_PER_SECOND / 1000);
    struct timespec deadline = {(time_t)(due / CLD_NANOSECONDS_PER_SECOND),
                                (long)(due % CLD_NANOSECONDS_PER_SECOND)};
    pthread_mutex_lock(&ticker->lock);
    while (!ticker->is_woken && !ticker->stopping &&
           pthread_cond_timedwait(&ticker->changed, &ticker->lock, &deadline) == 0)
        continue;
    ticker->is_woken = false;
    pthread_mutex_unlock(&ticker->lock);
    return !ticker->stopping;
}

static void *run(void *context)
{
    struct ticker *ticker = context;
    while (pause_between_rounds(ticker))
        ticker->tick(ticker->context);
    return NULL;
}

void ticker_start(struct ticker *ticker, const char *name, unsigned milliseconds,
                  void (*tick)(void *context), void *context)
{
    *ticker = (struct ticker){.tick = tick,
                              .context = context,
                              .milliseconds = milliseconds,
                              .lock = PTHREAD_MUTEX_INITIALIZER};
    condition_init_monotonic(&ticker->changed);
    ticker->thread = thread_start(name, run, ticker);
}

void ticker_wake(struct ticker *ticker)
{
    pthread_mutex_lock(&ticker->lock);
    ticker->is_woken = true;
    pthread_cond_signal(&ticker->changed);
    pthread_mutex_unlock(&ticker->lock);
}

void ticker_stop(struct ticker *ticker)
{
    ticker->stopping = true;
    ticker_wake(ticker);
    pthread_join(ticker->thread, NULL);
}

void condition_init_monotonic(pthread_cond_t *condition)
{
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &monotonic);
    pthread_condattr_destroy(&monotonic);
}
