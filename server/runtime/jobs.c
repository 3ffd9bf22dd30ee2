#include "server/runtime/jobs.h"

#include <signal.h>
#include <stdbool.h>
#include <utlist.h>

#include "loader/base/memory.h"

struct jobs {
    pthread_mutex_t lock; /* Guards queue and stopping. */
    pthread_cond_t changed;
    struct job *queue;
    bool stopping;
    size_t thread_count;
    pthread_t threads[];
};

/* NULL once there will be no more. */
static struct job *next_job(struct jobs *jobs)
{
    pthread_mutex_lock(&jobs->lock);
    while (!jobs->queue && !jobs->stopping)
        pthread_cond_wait(&jobs->changed, &jobs->lock);
    struct job *job = jobs->queue;
    if (job)
        DL_DELETE(jobs->queue, job);
    pthread_mutex_unlock(&jobs->lock);
    return job;
}

static void *work(void *jobs)
{
    for (struct job *job; (job = next_job(jobs));)
        job->run(job->context);
    return NULL;
}

struct jobs *jobs_start(const char *name, size_t threads)
{
    struct jobs *jobs = cld_alloc_zeroed(1, sizeof *jobs + threads * sizeof(pthread_t));
    pthread_mutex_init(&jobs->lock, NULL);
    pthread_cond_init(&jobs->changed, NULL);
    jobs->thread_count = threads;
    for (size_t i = 0; i < threads; i++)
        jobs->threads[i] = thread_start(name, work, jobs);
    return jobs;
}

void jobs_submit(struct jobs *jobs, struct job *job)
{
    pthread_mutex_lock(&jobs->lock);
    DL_APPEND(jobs->queue, job);
    pthread_cond_signal(&jobs->changed);
    pthread_mutex_unlock(&jobs->lock);
}

struct errand {
    struct job job;
    void (*run)(void *context);
    void *context;
};

static void run_errand(void *context)
{
    struct errand *errand = context;
    errand->run(errand->context);
    free(errand);
}

void jobs_submit_errand(struct jobs *jobs, void (*run)(void *context), void *context)
{
    struct errand *errand = cld_alloc(sizeof *errand);
    *errand = (struct errand){{.run = run_errand, .context = errand}, run, context};
    jobs_submit(jobs, &errand->job);
}

void jobs_stop(struct jobs *jobs)
{
    if (!jobs)
        return;
    pthread_mutex_lock(&jobs->lock);
    jobs->stopping = true;
    pthread_cond_broadcast(&jobs->changed);
    pthread_mutex_unlock(&jobs->lock);
    for (size_t i = 0; i < jobs->thread_count; i++)
        pthread_join(jobs->threads[i], NULL);
    free(jobs);
}

pthread_t thread_start(const char *name, void *(*run)(void *context), void *context)
{
    sigset_t ours, callers;
    sigemptyset(&ours);
    sigaddset(&ours, SIGHUP);
    sigaddset(&ours, SIGINT);
    sigaddset(&ours, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &ours, &callers);
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, context) != 0)
        abort();
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    pthread_setname_np(thread, name);
    return thread;
}
