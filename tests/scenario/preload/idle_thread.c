/* For LD_PRELOAD: a library's thread that blocks no signal, like libcurl's resolver. */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static void *idle(void *unused)
{
    while (pause() < 0)
        continue;
    return unused;
}

__attribute__((constructor)) static void start(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, idle, NULL) == 0 && pthread_setname_np(thread, "idle") == 0)
        fputs("idle thread: started\n", stderr);
}
