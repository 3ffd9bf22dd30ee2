/* Keeps a service in step with its configuration. For one thread at a time. */
#ifndef SERVER_SERVICE_RELOAD_H
#define SERVER_SERVICE_RELOAD_H

#include "server/service/service.h"

/* Files to poll. A change counts once they have looked the same twice running. */
struct watched {
    cld_inputs inputs;
    uint64_t last_state;
};

/* The caller sets the first two, and zeroes the rest. */
struct reloader {
    struct service *service;
    const struct invocation *invocation;

    struct config config; /* The last that was whole. */
    bool was_decided;     /* Some configuration has said who may read, as off loopback it must. */
    struct watched files; /* The configuration, the certificate and the key. */
    struct watched *sources; /* One for each definition. */
};

/* Reads the configuration for the first time, so that the caller can open the service. */
cld_status reloader_load(struct reloader *reloader, cld_error *err);

/* Applies it. Unlike a reload, this stops at the first fault. */
cld_status reloader_start(struct reloader *reloader, cld_error *err);

/* Whatever is broken keeps its last good state, and the log and the API say why. */
void reload_everything(struct reloader *reloader);
void reload_what_changed(struct reloader *reloader);

void reloader_clear(struct reloader *reloader);

#endif
