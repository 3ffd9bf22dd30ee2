#include "server/config/settings.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "loader/base/file.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/parallel.h"
#include "loader/base/text.h"
#include "loader/store/record.h"
#include "server/config/bucket_url.h"

enum {
    MAX_THREADS = 256,
    MAX_DEFAULT_THREADS = 16,
    MAX_GC_INTERVAL = 365 * 86400,
    MAX_TIMEOUT = 86400,
};

static const char *const keys[SETTING_COUNT] = {SETTING_KEYS};

static cld_status parse_count(uint64_t *out, const char *text, unsigned min, unsigned max,
                              cld_error *err)
{
    if (cld_parse_number(out, text, max) && *out >= min)
        return CLD_OK;
    return cld_fail(err, CLD_INVALID, "\"%s\" is not a whole number from %u to %u", text, min, max);
}

static cld_status parse_switch(bool *out, const char *text, cld_error *err)
{
    *out = strcasecmp(text, "true") == 0 || strcmp(text, "1") == 0;
    if (*out || strcasecmp(text, "false") == 0 || strcmp(text, "0") == 0)
        return CLD_OK;
    return cld_fail(err, CLD_INVALID, "\"%s\" is neither true nor false", text);
}

static cld_status parse_path(char **out, const char *text, const char *directory, cld_error *err)
{
    if (!*text)
        return cld_fail(err, CLD_INVALID, "the path is empty");
    *out = cld_path_join(directory, text);
    return CLD_OK;
}

static cld_status parse(struct settings *settings, enum setting setting, const char *text,
                        const char *directory, cld_error *err)
{
    switch (setting) {
    case SETTING_LISTEN:
        return address_parse(&settings->listen, text, err);
    case SETTING_DATA:
        if (cld_starts_with(text, "s3://"))
            return cld_fail(err, CLD_INVALID,
                            "this names a local folder; a bucket goes in --store");
        return parse_path(&settings->data, text, directory, err);
    case SETTING_STORE:
        CLD_TRY(bucket_url_check(text, err));
        settings->store = cld_copy_text(text);
        return CLD_OK;
    case SETTING_THREADS:
        return parse_count(&settings->threads, text, 1, MAX_THREADS, err);
    case SETTING_CACHE_SIZE:
        return cld_parse_size(&settings->cache_size, text, err);
    case SETTING_RETENTION_DAYS:
        settings->has_retention_days = true;
        return parse_count(&settings->retention_days, text, 0, CLD_MAX_RETENTION_DAYS, err);
    case SETTING_GC_INTERVAL:
        return parse_count(&settings->gc_interval, text, 1, MAX_GC_INTERVAL, err);
    case SETTING_TIMEOUT:
        return parse_count(&settings->timeout, text, 1, MAX_TIMEOUT, err);
    case SETTING_TLS_CERT:
        return parse_path(&settings->tls_cert, text, directory, err);
    case SETTING_TLS_KEY:
        return parse_path(&settings->tls_key, text, directory, err);
    case SETTING_ACCESS_LOG:
        return parse_path(&settings->access_log, text, strcmp(text, "-") ? directory : NULL, err);
    case SETTING_WATCH:
        return parse_switch(&settings->watch, text, err);
    case SETTING_COUNT:
        break;
    }
    abort();
}

cld_status settings_check(enum setting setting, const char *text, cld_error *err)
{
    struct settings scratch = {0};
    cld_status status = parse(&scratch, setting, text, NULL, err);
    settings_clear(&scratch);
    return status;
}

static cld_status read_from_file(struct settings *settings, enum setting setting,
                                 const json_t *value, const char *file, cld_error *err)
{
    char *directory = cld_path_directory(file);
    char *text = json_is_string(value) ? cld_copy_text(json_string_value(value))
                                       : cld_must(json_dumps(value, JSON_ENCODE_ANY));
    cld_status status = json_is_string(value) || json_is_number(value) || setting == SETTING_WATCH
                            ? parse(settings, setting, text, directory, err)
                            : cld_fail(err, CLD_INVALID, "must be a string or a number");
    free(text);
    free(directory);
    return status == CLD_OK ? CLD_OK : cld_fail_in(err, "%s: %s", file, keys[setting]);
}

static cld_status read_one(struct settings *settings, enum setting setting, const char *flag,
                           const json_t *json, const char *file, cld_error *err)
{
    if (flag)
        return parse(settings, setting, flag, NULL, err);

    char variable[64];
    snprintf(variable, sizeof variable, "CLASSD_%s", keys[setting]);
    for (char *at = variable; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    char *text = cld_copy_trimmed(getenv(variable));
    if (text) {
        cld_status status = parse(settings, setting, text, NULL, err);
        free(text);
        return status == CLD_OK ? CLD_OK : cld_fail_in(err, "%s", variable);
    }

    const json_t *value = json_object_get(json, keys[setting]);
    return value && !json_is_null(value) ? read_from_file(settings, setting, value, file, err)
                                         : CLD_OK;
}

cld_status settings_read(struct settings *out, const char *const flags[], const json_t *json,
                         const char *file, cld_error *err)
{
    *out = (struct settings){
        .listen = {"127.0.0.1", 8083},
        .threads = CLD_MIN(cld_cores(), (size_t)MAX_DEFAULT_THREADS),
        .cache_size = 256 * CLD_MIB,
        .retention_days = CLD_DEFAULT_RETENTION_DAYS,
        .gc_interval = 3600,
        .timeout = 60,
    };
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
        CLD_TRY(read_one(out, setting, flags[setting], json, file, err));
    if (!out->tls_cert == !out->tls_key)
        return CLD_OK;
    const char *given = keys[out->tls_cert ? SETTING_TLS_CERT : SETTING_TLS_KEY];
    cld_fail(err, CLD_INVALID, "TLS needs both tls_cert and tls_key; add %s",
             out->tls_cert ? "tls_key" : "tls_cert");
    return json_object_get(json, given) ? cld_fail_in(err, "%s", file) : CLD_INVALID;
}

const char *settings_needing_restart(const struct settings *old, const struct settings *fresh)
{
    if (strcmp(old->listen.host, fresh->listen.host) != 0 || old->listen.port != fresh->listen.port)
        return keys[SETTING_LISTEN];
    if (strcmp(old->data ? old->data : "", fresh->data ? fresh->data : "") != 0)
        return keys[SETTING_DATA];
    if (strcmp(old->store ? old->store : "", fresh->store ? fresh->store : "") != 0)
        return keys[SETTING_STORE];
    if (old->threads != fresh->threads)
        return keys[SETTING_THREADS];
    if (old->cache_size != fresh->cache_size)
        return keys[SETTING_CACHE_SIZE];
    return !old->tls_cert != !fresh->tls_cert ? keys[SETTING_TLS_CERT] : NULL;
}

void settings_clear(struct settings *settings)
{
    free(settings->data);
    free(settings->store);
    free(settings->tls_cert);
    free(settings->tls_key);
    free(settings->access_log);
    *settings = (struct settings){0};
}
