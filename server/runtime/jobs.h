/* A queue of work that may block, and the threads that do it. */
#ifndef SERVER_RUNTIME_JOBS_H
#define SERVER_RUNTIME_JOBS_H

#include <pthread.h>
#include <stddef.h>

/* Owned by the submitter, and left alone by the queue once `run` has been called. */
struct job {
    void (*run)(void *context);
    void *context;
    struct job *prev, *next;
};

struct jobs *jobs_start(const char *name, size_t threads);
void jobs_submit(struct jobs *jobs, struct job *job);

/* For work that nobody waits for. */
void jobs_submit_errand(struct jobs *jobs, void (*run)(void *context), void *context);

/* Finishes what is queued first. */
void jobs_stop(struct jobs *jobs);

/* A thread that the server cannot do without. It takes no signals. */
pthread_t thread_start(const char *name, void *(*run)(void *context), void *context);

#endif
