#include "server/core/service.h"

#include "loader/base/memory.h"

enum {
    READER_THREADS = 4,
    WORKER_THREADS = 4,
    TICKS_BETWEEN_TRIMS = 30,
};

cld_status temporary_folder_open(cld_folder **out, uint64_t cache_budget, cld_error *err)
{
    const char *parent = getenv("TMPDIR");
    return cld_folder_open_temporary(out, parent && *parent ? parent : "/tmp", cache_budget, err);
}

cld_status service_open(struct service *out, const struct config *config, cld_error *err)
{
    const struct settings *settings = &config->settings;
    *out = (struct service){0};
    CLD_TRY(settings->data
                ? cld_folder_open(&out->folder, settings->data, settings->cache_size, err)
                : temporary_folder_open(&out->folder, settings->cache_size, err));
    out->catalog = catalog_new(out->folder);
    for (size_t i = 0; i < config->recipe_count; i++) {
        struct namespace *ns;
        CLD_TRY(catalog_enter(&ns, out->catalog, config->recipes[i].name, err));
        CLD_TRY(namespace_follow(ns, &config->recipes[i], err));
    }
    return CLD_OK;
}

void service_start(struct service *service)
{
    service->readers = jobs_start("reader", READER_THREADS);
    service->workers = jobs_start("worker", WORKER_THREADS);
}

void service_tick(struct service *service)
{
    if (++service->ticks % TICKS_BETWEEN_TRIMS == 0)
        cld_handle_pool_trim(service->folder->pools.handles);
}

void service_close(struct service *service)
{
    jobs_stop(service->readers);
    jobs_stop(service->workers);
    catalog_free(service->catalog);
    cld_folder_close(service->folder);
    *service = (struct service){0};
}
