#include "server/service/background.h"

#include <malloc.h>

#include "loader/base/clock.h"
#include "loader/base/memory.h"
#include "server/namespace/collection.h"
#include "server/runtime/log.h"
#include "server/runtime/ticker.h"

enum {
    POLL_MILLISECONDS = 500,
    SAMPLES_PER_TRIM = 15,
};

struct background {
    struct service *service;
    struct reloader *reloader;
    struct ticker reloading, collecting, sampling;
    atomic_bool reload_requested;
    uint64_t collected_at; /* The collector's. */
    unsigned samples;      /* The sampler's. */
};

static void reload_if_due(void *context)
{
    struct background *background = context;
    if (atomic_exchange(&background->reload_requested, false))
        reload_everything(background->reloader);
    else if (background->service->watches)
        reload_what_changed(background->reloader);
}

static void collect(struct namespace *ns, uint64_t retention_days)
{
    struct change change = {.ns = ns, .actor = "collector"};
    json_t *report = NULL;
    cld_error err;
    if (collect_garbage(&report, &change, retention_days, false, &err) != CLD_OK) {
        ns->events[EVENT_FAILED_COLLECTION]++;
        log_line("error", "%s: the collection failed: %s", ns->name, err.message);
    }
    json_decref(report);
}

/* A reload may change the interval, so it is looked at anew each time. */
static void collect_if_due(void *context)
{
    struct background *background = context;
    struct service *service = background->service;
    uint64_t now = cld_nanoseconds();
    if ((now - background->collected_at) / CLD_NANOSECONDS_PER_SECOND < service->gc_interval)
        return;
    background->collected_at = now;
    cld_list names = {0};
    catalog_names(&names, service->catalog);
    for (size_t i = 0; i < names.count && !background->collecting.stopping; i++)
        collect(catalog_find(service->catalog, names.items[i]), service->retention_days);
    cld_list_clear(&names);
}

static void sample_and_trim(void *context)
{
    struct background *background = context;
    struct service *service = background->service;
    bool trims = ++background->samples % SAMPLES_PER_TRIM == 0;
    cld_list names = {0};
    catalog_names(&names, service->catalog);
    for (size_t i = 0; i < names.count; i++) {
        struct namespace *ns = catalog_find(service->catalog, names.items[i]);
        traffic_take_sample(&ns->traffic);
        if (trims)
            namespace_trim(ns);
    }
    cld_list_clear(&names);
    if (trims) {
        cld_handle_pool_trim(service->folder->pools.handles);
        malloc_trim(0); /* Or the peak of a large import would stay with us. */
    }
}

struct background *background_start(struct reloader *reloader)
{
    struct background *background = cld_alloc(sizeof *background);
    *background = (struct background){
        .service = reloader->service, .reloader = reloader, .collected_at = cld_nanoseconds()};
    ticker_start(&background->reloading, "reloader", POLL_MILLISECONDS, reload_if_due, background);
    ticker_start(&background->collecting, "collector", POLL_MILLISECONDS, collect_if_due,
                 background);
    ticker_start(&background->sampling, "sampler", TRAFFIC_SAMPLE_SECONDS * 1000, sample_and_trim,
                 background);
    return background;
}

void background_request_reload(struct background *background)
{
    background->reload_requested = true;
    ticker_wake(&background->reloading);
}

void background_stop(struct background *background)
{
    ticker_stop(&background->collecting);
    ticker_stop(&background->reloading);
    ticker_stop(&background->sampling);
    free(background);
}
