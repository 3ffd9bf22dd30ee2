/* Keeps a service in step with its configuration. */
#ifndef SERVER_SERVICE_RELOAD_H
#define SERVER_SERVICE_RELOAD_H

#include "server/service/service.h"

/* Files to poll. A change counts once they have looked the same for a moment. */
struct watched {
    cld_inputs inputs;
    uint64_t last_state;
    uint64_t changed_at;   /* When that state was first seen. */
    uint64_t caught_up_at; /* When the last look for a request began. */
};

/* The caller sets the first two, and zeroes the rest. */
struct reloader {
    struct service *service;
    const struct invocation *invocation;

    pthread_mutex_t lock; /* Once it has started, guards the rest. Held while it imports. */
    struct config config; /* The last that was whole. */
    bool was_decided;     /* Some configuration has said who may read, as off loopback it must. */
    struct watched files; /* The configuration, the certificate and the key. */
    struct watched *sources; /* One for each definition. */
    json_t *recall;          /* What the imports share, until the lock is released; or NULL. */
};

/* Reads the configuration for the first time, so that the caller can open the service. */
cld_status reloader_load(struct reloader *reloader, cld_error *err);

/* Applies it. Unlike a reload, this stops at the first fault. */
cld_status reloader_start(struct reloader *reloader, cld_error *err);

/* Whatever is broken keeps its last good state, and the log and the API say why. */
void reload_everything(struct reloader *reloader);
void reload_what_changed(struct reloader *reloader);

/*
 * Returns once the namespace reflects the edits that were finished at `moment`, which is from
 * cld_nanoseconds. It waits a little for files that keep changing, and then leaves them for later.
 */
void reload_catch_up(struct reloader *reloader, const char *ns, uint64_t moment);

void reloader_clear(struct reloader *reloader);

#endif
