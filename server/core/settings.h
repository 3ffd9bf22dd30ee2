/*
 * The server's plain settings. Each is a flag, a CLASSD_* variable and a key of the file, which
 * beat each other in that order: --cache-size, CLASSD_CACHE_SIZE, "cache_size".
 */
#ifndef SERVER_CORE_SETTINGS_H
#define SERVER_CORE_SETTINGS_H

#include "loader/base/json.h"
#include "server/core/address.h"

enum setting {
    SETTING_LISTEN,
    SETTING_DATA,
    SETTING_THREADS,
    SETTING_CACHE_SIZE,
    SETTING_COUNT,
};

#define SETTING_KEYS "listen", "data", "threads", "cache_size"

struct settings {
    struct address listen;
    char *data; /* NULL for a temporary store. */
    uint64_t threads;
    uint64_t cache_size;
};

/*
 * `flags` has SETTING_COUNT places, NULL where no flag was given. `json` is the content of `file`;
 * both may be NULL. The caller clears `out` in any case.
 */
cld_status settings_read(struct settings *out, const char *const flags[], const json_t *json,
                         const char *file, cld_error *err);

/* Whether `text` would do for the setting. */
cld_status settings_check(enum setting setting, const char *text, cld_error *err);

void settings_clear(struct settings *settings);

#endif
