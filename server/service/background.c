#include "server/service/background.h"

#include <malloc.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "loader/base/clock.h"
#include "loader/base/memory.h"
#include "server/namespace/collection.h"
#include "server/runtime/log.h"

enum {
    POLL_MILLISECONDS = 500,
    TRIM_SECONDS = 30,
};

struct keeper {
    struct reloader *reloader;
    pthread_t thread;
    int wake_fd;
    atomic_bool reload_requested;
    atomic_bool stopping;
};

static void collect(struct service *service, struct namespace *ns)
{
    struct change change = {.ns = ns, .actor = "collector"};
    json_t *report = NULL;
    cld_error err;
    if (collect_garbage(&report, &change, service->retention_days, false, &err) != CLD_OK) {
        ns->events[EVENT_FAILED_COLLECTION]++;
        log_line("error", "%s: the collection failed: %s", ns->name, err.message);
    }
    json_decref(report);
}

static void trim(struct service *service, struct namespace *ns)
{
    (void)service;
    namespace_trim(ns);
}

static void sample(struct service *service, struct namespace *ns)
{
    (void)service;
    traffic_take_sample(&ns->traffic);
}

static void for_each_namespace(struct keeper *keeper,
                               void (*chore)(struct service *, struct namespace *))
{
    struct service *service = keeper->reloader->service;
    cld_list names = {0};
    catalog_names(&names, service->catalog);
    for (size_t i = 0; i < names.count && !keeper->stopping; i++)
        chore(service, catalog_find(service->catalog, names.items[i]));
    cld_list_clear(&names);
}

/* `*last` starts as 0, which begins the first interval. */
static bool is_due(uint64_t *last, uint64_t seconds)
{
    uint64_t now = cld_nanoseconds();
    bool due = *last && (now - *last) / CLD_NANOSECONDS_PER_SECOND >= seconds;
    if (due || !*last)
        *last = now;
    return due;
}

static void *keep(void *context)
{
    struct keeper *keeper = context;
    struct reloader *reloader = keeper->reloader;
    uint64_t last_sample = 0, last_trim = 0, last_collection = 0;
    while (!keeper->stopping) {
        if (atomic_exchange(&keeper->reload_requested, false))
            reload_everything(reloader);
        else if (reloader->config.settings.watch)
            reload_what_changed(reloader);
        if (is_due(&last_collection, reloader->config.settings.gc_interval))
            for_each_namespace(keeper, collect);
        if (is_due(&last_sample, TRAFFIC_SAMPLE_SECONDS))
            for_each_namespace(keeper, sample);
        if (is_due(&last_trim, TRIM_SECONDS)) {
            for_each_namespace(keeper, trim);
            cld_handle_pool_trim(reloader->service->folder->pools.handles);
            malloc_trim(0); /* Or the peak of a large import would stay with us. */
        }
        eventfd_t ignored;
        if (poll(&(struct pollfd){keeper->wake_fd, POLLIN, 0}, 1, POLL_MILLISECONDS) > 0)
            eventfd_read(keeper->wake_fd, &ignored);
    }
    return NULL;
}

struct keeper *keeper_start(struct reloader *reloader)
{
    struct keeper *keeper = cld_alloc_zeroed(1, sizeof *keeper);
    keeper->reloader = reloader;
    /* Without it the keeper still notices requests, at its next poll. */
    keeper->wake_fd = eventfd(0, EFD_CLOEXEC);
    keeper->thread = thread_start("keeper", keep, keeper);
    return keeper;
}

void keeper_request_reload(struct keeper *keeper)
{
    keeper->reload_requested = true;
    eventfd_write(keeper->wake_fd, 1);
}

void keeper_stop(struct keeper *keeper)
{
    keeper->stopping = true;
    eventfd_write(keeper->wake_fd, 1);
    pthread_join(keeper->thread, NULL);
    close(keeper->wake_fd);
    free(keeper);
}
