/*
 * The server's plain settings. Each is a flag, a CLASSD_* variable and a key of the file, which
 * beat each other in that order: --cache-size, CLASSD_CACHE_SIZE, "cache_size".
 */
#ifndef SERVER_CONFIG_SETTINGS_H
#define SERVER_CONFIG_SETTINGS_H

#include "loader/base/json.h"
#include "server/config/address.h"

enum setting {
    SETTING_LISTEN,
    SETTING_DATA,
    SETTING_STORE,
    SETTING_THREADS,
    SETTING_CACHE_SIZE,
    SETTING_RETENTION_DAYS,
    SETTING_GC_INTERVAL,
    SETTING_TIMEOUT,
    SETTING_TLS_CERT,
    SETTING_TLS_KEY,
    SETTING_ACCESS_LOG,
    SETTING_WATCH,
    SETTING_COUNT,
};

#define SETTING_KEYS                                                                               \
    "listen", "data", "store", "threads", "cache_size", "retention_days", "gc_interval",           \
        "timeout", "tls_cert", "tls_key", "access_log", "watch"

struct settings {
    struct address listen;
    char *data;  /* NULL for a temporary store. */
    char *store; /* A bucket's URL, of which `data` is then a copy; or NULL. */
    uint64_t threads;
    uint64_t cache_size;
    uint64_t retention_days;
    bool has_retention_days; /* It was given, and is not just the default. */
    uint64_t gc_interval;    /* Seconds. */
    uint64_t timeout;        /* Seconds. */
    char *tls_cert;          /* Both, or neither. */
    char *tls_key;
    char *access_log; /* "-" for stdout. */
    bool watch;
};

/*
 * `flags` has SETTING_COUNT places, NULL where no flag was given. `json` is the content of `file`;
 * both may be NULL. The caller clears `out` in any case.
 */
cld_status settings_read(struct settings *out, const char *const flags[], const json_t *json,
                         const char *file, cld_error *err);

/* Whether `text` would do for the setting. */
cld_status settings_check(enum setting setting, const char *text, cld_error *err);

/* The key of a setting that differs and that a running server cannot change; or NULL. */
const char *settings_needing_restart(const struct settings *old, const struct settings *fresh);

void settings_clear(struct settings *settings);

#endif
