/* All that a running server has, apart from HTTP. */
#ifndef SERVER_SERVICE_SERVICE_H
#define SERVER_SERVICE_SERVICE_H

#include "server/config/certificate.h"
#include "server/config/config.h"
#include "server/metrics/meters.h"
#include "server/namespace/catalog.h"
#include "server/replica/follower.h"
#include "server/runtime/jobs.h"

/* Starts zeroed. */
struct service {
    cld_folder *folder;
    pid_t janitor; /* Of a temporary folder; else 0. */
    struct catalog *catalog;
    struct s3 *s3; /* These three are for a replica. */
    struct origin_maker origin_maker;
    struct follower *follower;
    struct access access;
    struct certificate_holder certificate;
    bool uses_tls;
    struct address address; /* As the operator wrote it. */
    char *jdk_home;         /* For checks; may be NULL. */
    _Atomic uint64_t retention_days;
    _Atomic uint64_t gc_interval; /* Seconds, as is the next. */
    _Atomic uint64_t timeout;
    atomic_bool watches;
    struct reloader *reloader; /* It outlives every request. */

    atomic_size_t connections;         /* Open now. */
    _Atomic uint64_t connections_shed; /* Closed by us, to make room or for a missed deadline. */
    atomic_size_t starved_requests;    /* Waiting for a descriptor. */

    pthread_rwlock_t access_log_lock; /* Read-held to write a line; write-held to reopen. */
    atomic_int access_log_fd;         /* 0 for none. */

    time_t started;
    struct meters meters;

    pthread_mutex_t lock; /* Guards config_error. */
    char *config_error;   /* Why the configuration as a whole was last refused, or NULL. */

    /* Separate queues, so that no report or import stands between a JVM and its class. */
    struct jobs *readers;
    struct jobs *workers;
    struct jobs *reporter;
    struct jobs *watcher;  /* For reads that wait on a look at the watched files. */
    struct jobs *fetchers; /* On a replica, for reads that wait on the bucket. */
};

/* Opens the store and reads its records, before any thread. The caller closes it in any case. */
cld_status service_open(struct service *service, const struct settings *settings, cld_error *err);

/* Puts in force the settings that can change while serving, and reopens the files that they name.
 */
cld_status service_apply(struct service *service, const struct settings *settings, cld_error *err);

/* NULL clears it. The getter's result is the caller's. */
void service_set_config_error(struct service *service, const char *error);
char *service_config_error(struct service *service);

/* Whether a change would outlast the process. */
bool service_is_writable(const struct service *service);

/* Starts its threads. */
void service_start(struct service *service);
void service_close(struct service *service);

#endif
