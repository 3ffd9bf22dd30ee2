/* All that a running server has, apart from HTTP. */
#ifndef SERVER_CORE_SERVICE_H
#define SERVER_CORE_SERVICE_H

#include "server/core/catalog.h"
#include "server/core/config.h"
#include "server/core/jobs.h"

struct service {
    cld_folder *folder;
    struct catalog *catalog;

    /* Two queues, so that no report or import stands between a JVM and its class. */
    struct jobs *readers;
    struct jobs *workers;

    unsigned long ticks;
};

/* A folder for a process without "data". This forks, so call it before starting any thread. */
cld_status temporary_folder_open(cld_folder **out, uint64_t cache_budget, cld_error *err);

/* Opens the store and imports every namespace. The caller closes `out` in any case. */
cld_status service_open(struct service *out, const struct config *config, cld_error *err);

/* Starts its threads. */
void service_start(struct service *service);

/* Housekeeping; to be called about once a second, from one thread. */
void service_tick(struct service *service);

void service_close(struct service *service);

#endif
