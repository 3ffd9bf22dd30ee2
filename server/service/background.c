#include "server/service/background.h"

#include <malloc.h>

#include "loader/base/clock.h"
#include "loader/base/memory.h"
#include "loader/store/links.h"
#include "server/namespace/collection.h"
#include "server/namespace/merging.h"
#include "server/namespace/renewal.h"
#include "server/runtime/log.h"
#include "server/runtime/ticker.h"

enum {
    POLL_MILLISECONDS = 500,
    SAMPLES_PER_TRIM = 15,
};

struct background {
    struct service *service;
    struct reloader *reloader;
    struct ticker reloading, collecting, renewing, sampling;
    atomic_bool reload_requested;
    _Atomic uint64_t renewal_rounds;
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

static void collect(struct namespace *ns)
{
    struct change change = {.ns = ns, .actor = "collector"};
    json_t *report = NULL;
    cld_error err;
    if (collect_garbage(&report, &change, 0, false, &err) != CLD_OK) {
        ns->events[EVENT_FAILED_COLLECTION]++;
        log_line("error", "%s: the collection failed: %s", ns->name, err.message);
    }
    json_decref(report);
}

/* A reload may change the interval, so it is looked at anew each time. */
static bool collect_if_due(struct background *background)
{
    struct service *service = background->service;
    uint64_t now = cld_nanoseconds();
    if ((now - background->collected_at) / CLD_NANOSECONDS_PER_SECOND < service->gc_interval)
        return false;
    background->collected_at = now;
    cld_list names = {0};
    catalog_names(&names, service->catalog);
    for (size_t i = 0; i < names.count && !background->collecting.stopping; i++)
        collect(catalog_find(service->catalog, names.items[i]));
    cld_list_clear(&names);
    return true;
}

/* Merging after each collection finds what was restored into the running server. */
static void collect_and_merge(void *context)
{
    struct background *background = context;
    struct service *service = background->service;
    bool has_collected = collect_if_due(background);
    if (cld_links_take_need_to_merge(service->folder->links) || has_collected)
        merge_copies(service->catalog, service->folder, &background->collecting.stopping);
}

/* An outage of the bucket is logged elsewhere, and would make each namespace wait in turn. */
static void store_renewals(void *context)
{
    struct background *background = context;
    struct catalog *catalog = background->service->catalog;
    cld_list names = {0};
    catalog_names(&names, catalog);
    cld_status status = CLD_OK;
    for (size_t i = 0; i < names.count && status != CLD_UNAVAILABLE; i++) {
        cld_error err;
        status = renewal_store(catalog_find(catalog, names.items[i]), &err);
        if (status != CLD_OK && status != CLD_UNAVAILABLE)
            log_line("error", "%s: cannot note which snapshots are still asked for: %s",
                     names.items[i], err.message);
    }
    cld_list_clear(&names);
    background->renewal_rounds++;
}

/* The round that is under way may have missed the last request, so it waits for the next too. */
static void await_renewals(struct background *background)
{
    uint64_t rounds = background->renewal_rounds + 2;
    uint64_t deadline = cld_nanoseconds() + RENEWAL_TRANSIT_SECONDS * CLD_NANOSECONDS_PER_SECOND;
    while (background->renewal_rounds < rounds && cld_nanoseconds() < deadline) {
        ticker_wake(&background->renewing);
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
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
    if (trims)
        malloc_trim(0); /* Or the peak of a large import would stay with us. */
}

struct background *background_start(struct reloader *reloader)
{
    struct background *background = cld_alloc(sizeof *background);
    *background = (struct background){
        .service = reloader->service, .reloader = reloader, .collected_at = cld_nanoseconds()};
    ticker_start(&background->reloading, "reloader", POLL_MILLISECONDS, reload_if_due, background);
    ticker_start(&background->collecting, "collector", POLL_MILLISECONDS, collect_and_merge,
                 background);
    ticker_start(&background->renewing, "renewer", RENEWAL_POLL_MILLISECONDS, store_renewals,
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
    await_renewals(background);
    if (background->service->s3) {
        fleet_save(background->service->fleet);
        s3_cancel(background->service->s3); /* Or a collection could keep us for long. */
    }
    ticker_stop(&background->collecting);
    ticker_stop(&background->reloading);
    ticker_stop(&background->sampling);
    ticker_stop(&background->renewing);
    free(background);
}
