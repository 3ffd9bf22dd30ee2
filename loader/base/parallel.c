#include "loader/base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "loader/base/memory.h"

struct work {
    cld_task *task;
    void *context;
    size_t count;
    atomic_size_t next;
    pthread_mutex_t lock; /* Guards the rest. */
    size_t first_failure; /* `count` while there is none. */
    cld_error *err;
};

size_t cld_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

static void *take_tasks(void *context)
{
    struct work *work = context;
    for (size_t index; (index = work->next++) < work->count;) {
        cld_error err;
        if (work->task(work->context, index, &err) == CLD_OK)
            continue;
        work->next = work->count;
        pthread_mutex_lock(&work->lock);
        if (index < work->first_failure) {
            work->first_failure = index;
            *work->err = err;
        }
        pthread_mutex_unlock(&work->lock);
    }
    return NULL;
}

cld_status cld_parallel(size_t count, size_t threads, cld_task *task, void *context, cld_error *err)
{
    struct work work = {task, context, count, 0, PTHREAD_MUTEX_INITIALIZER, count, err};
    pthread_t *others = cld_alloc_zeroed(threads, sizeof *others);
    size_t started = 0;
    while (started + 1 < CLD_MIN(threads, count) &&
           pthread_create(&others[started], NULL, take_tasks, &work) == 0)
        started++;
    take_tasks(&work);
    while (started > 0)
        pthread_join(others[--started], NULL);
    free(others);
    return work.first_failure < count ? cld_failed(err->status) : CLD_OK;
}
