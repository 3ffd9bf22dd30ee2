#include "server/service/reload.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "loader/base/clock.h"
#include "loader/base/memory.h"
#include "server/namespace/refs.h"
#include "server/runtime/log.h"

#define ACTOR "configuration"

/* A little less than the pause between two polls. */
#define QUIET_NANOSECONDS (CLD_NANOSECONDS_PER_SECOND * 2 / 5)
#define MAX_CATCH_UP_TRIES 6

enum look {
    UNCHANGED,
    CHANGING,
    SETTLED
};

static void watch(struct watched *watched, cld_inputs *inputs)
{
    cld_inputs_clear(&watched->inputs);
    *watched = (struct watched){.inputs = *inputs};
    *inputs = (cld_inputs){0};
}

/* Waiting for a quiet moment lets a copy of several jars finish. */
static enum look look_at(struct watched *watched)
{
    uint64_t previous = watched->last_state, now = cld_nanoseconds();
    if (!cld_inputs_changed(&watched->inputs, &watched->last_state))
        return UNCHANGED;
    if (watched->last_state != previous)
        watched->changed_at = now;
    return now - watched->changed_at >= QUIET_NANOSECONDS ? SETTLED : CHANGING;
}

static bool has_sources(struct namespace *ns)
{
    cld_snapshot *current = namespace_current(ns);
    bool has = current && current->source_count > 0;
    cld_snapshot_release(&current);
    return has;
}

static cld_status configure(struct change *change, cld_snapshot *snapshot, cld_error *err)
{
    if (*change->previous.hex && !change->next.configured)
        log_line("warning",
                 "%s: the configuration takes over this published namespace; to undo "
                 "that, take it out again, and roll back to %.12s",
                 change->ns->name, change->previous.hex);
    change->next.configured = true;
    CLD_TRY(change_begin_move(change, snapshot, EVENT_RELOAD, err));
    return change_commit_move(change, snapshot, EVENT_RELOAD, err);
}

static cld_status follow_definition(struct reloader *reloader, size_t position, cld_error *err)
{
    const struct definition *definition = &reloader->config.definitions[position];
    struct change change = {.actor = ACTOR};
    CLD_TRY(catalog_enter(&change.ns, reloader->service->catalog, definition->name, err));
    change_begin(&change);
    if (!reloader->recall)
        reloader->recall = json_object();
    cld_import import = {.store = change.ns->store, .recall = reloader->recall};
    cld_snapshot *snapshot = NULL;
    cld_status status = definition_build(&snapshot, definition, &import, err);
    if (status == CLD_OK && snapshot->source_count == 0 && has_sources(change.ns) &&
        import.inputs.count > 0)
        status = cld_fail(err, CLD_CONFLICT,
                          "its paths match no jar at all; if that is meant, remove them");
    if (status == CLD_OK)
        while (change_attempt(&change, &status, err))
            status = configure(&change, snapshot, err);
    for (size_t i = 0; status == CLD_OK && i < import.warnings.count; i++)
        log_line("warning", "%s/%s", definition->name, import.warnings.items[i]);
    namespace_note_import(change.ns, status == CLD_OK ? &import.warnings : NULL,
                          status == CLD_OK ? NULL : err->message);
    change.ns->events[EVENT_FAILED_RELOAD] += status != CLD_OK;
    watch(&reloader->sources[position], &import.inputs);
    cld_snapshot_release(&snapshot);
    cld_import_clear(&import);
    change_end(&change);
    return status;
}

/* The next reload reads every file again: it may have to mend a blob, or a file's times may lie. */
static void forget_imports(struct reloader *reloader)
{
    json_decref(reloader->recall);
    reloader->recall = NULL;
}

static void unlock(struct reloader *reloader)
{
    forget_imports(reloader);
    pthread_mutex_unlock(&reloader->lock);
}

static void reload_definition(struct reloader *reloader, size_t position)
{
    cld_error err;
    if (follow_definition(reloader, position, &err) != CLD_OK)
        log_line("error", "%s keeps its last good snapshot: %s",
                 reloader->config.definitions[position].name, err.message);
}

static cld_status retire(struct namespace *ns, cld_error *err)
{
    struct change change = {.ns = ns, .actor = ACTOR};
    cld_status status;
    change_begin(&change);
    while (change_attempt(&change, &status, err))
        status = change_retire(&change, err);
    if (status == CLD_OK)
        log_line(
            "info",
            "%s has left the configuration; until %s at least it is served by id and pin, and "
            "a rollback brings it back",
            ns->name,
            timestamp_of(cld_record_whole_until(&change.next, change.next.retention_days)).text);
    change_end(&change);
    return status;
}

/* Retires one that left the configuration, and opens one that was published. */
static void follow_other_namespace(struct namespace *ns, bool has_file)
{
    cld_snapshot *current = NULL;
    cld_error err;
    bool has_left = namespace_is_configured(ns);
    /* A forgotten --config is no decision to remove anything. */
    if (has_left && !has_file)
        log_line("warning",
                 "%s comes from a configuration, but none is given; serving it as it was",
                 ns->name);
    cld_status status = has_left && has_file ? retire(ns, &err) : CLD_OK;
    if (status == CLD_OK && namespace_exists(ns))
        status = namespace_acquire(&current, ns, (struct wish){0}, true, &err);
    if (status != CLD_OK)
        log_line("error", "%s: %s", ns->name, err.message);
    cld_snapshot_release(&current);
}

static void follow_other_namespaces(struct reloader *reloader)
{
    cld_list names = {0};
    catalog_names(&names, reloader->service->catalog);
    for (size_t i = 0; i < names.count; i++)
        if (!config_definition(&reloader->config, names.items[i]))
            follow_other_namespace(catalog_find(reloader->service->catalog, names.items[i]),
                                   reloader->invocation->file != NULL);
    cld_list_clear(&names);
}

/*
 * Whoever raises the setting expects snapshots to stay for longer, and must hear that they do not.
 */
static void apply_retention(struct catalog *catalog, const struct settings *settings)
{
    catalog_set_retention(catalog, settings->retention_days);
    cld_list names = {0};
    if (settings->has_retention_days)
        catalog_names(&names, catalog);
    for (size_t i = 0; i < names.count; i++) {
        cld_record record = namespace_copy_record(catalog_find(catalog, names.items[i]));
        uint64_t days = cld_record_retention(&record, settings->retention_days);
        if (record.log.count > 0 && days < settings->retention_days)
            log_line("warning",
                     "%s keeps its own retention of %" PRIu64 " days, since retention_days is only "
                     "for new namespaces; change it with classd retention",
                     names.items[i], days);
        cld_record_clear(&record);
    }
    cld_list_clear(&names);
}

static cld_status read_config(struct config *out, struct reloader *reloader, cld_error *err)
{
    cld_inputs inputs = {0};
    if (reloader->invocation->file)
        cld_inputs_note(&inputs, CLD_INPUT_FILE, reloader->invocation->file);
    cld_status status = config_load(out, reloader->invocation, err);
    if (status == CLD_OK && out->settings.tls_cert) {
        cld_inputs_note(&inputs, CLD_INPUT_FILE, out->settings.tls_cert);
        cld_inputs_note(&inputs, CLD_INPUT_FILE, out->settings.tls_key);
    }
    if (status == CLD_OK && out->definition_count > 0 &&
        (out->settings.store || reloader->service->s3)) {
        status = cld_fail(err, CLD_INVALID,
                          "a replica takes no sources and no \"namespaces\", since replicas whose "
                          "files differ would undo "
                          "each other; use classd publish, which also takes --config");
        config_clear(out);
    }
    watch(&reloader->files, &inputs);
    return status;
}

static void drop_config(struct reloader *reloader)
{
    for (size_t i = 0; i < reloader->config.definition_count; i++)
        cld_inputs_clear(&reloader->sources[i].inputs);
    free(reloader->sources);
    reloader->sources = NULL;
    config_clear(&reloader->config);
}

static void take_config(struct reloader *reloader, struct config *config)
{
    drop_config(reloader);
    reloader->config = *config;
    reloader->sources = cld_alloc_zeroed(config->definition_count, sizeof *reloader->sources);
    *config = (struct config){0};
}

cld_status reloader_load(struct reloader *reloader, cld_error *err)
{
    struct config config;
    CLD_TRY(read_config(&config, reloader, err));
    take_config(reloader, &config);
    return CLD_OK;
}

cld_status reloader_start(struct reloader *reloader, cld_error *err)
{
    pthread_mutex_init(&reloader->lock, NULL);
    reloader->service->reloader = reloader;
    reloader->was_decided = reloader->config.rules.is_decided;
    access_set(&reloader->service->access, &reloader->config.rules);
    apply_retention(reloader->service->catalog, &reloader->config.settings);
    CLD_TRY(service_apply(reloader->service, &reloader->config.settings, err));
    for (size_t i = 0; i < reloader->config.definition_count; i++)
        CLD_TRY(follow_definition(reloader, i, err));
    forget_imports(reloader);
    follow_other_namespaces(reloader);
    return CLD_OK;
}

static void report_refusal(struct reloader *reloader, const cld_error *err)
{
    log_line("error", "reload: %s", err->message);
    service_set_config_error(reloader->service, err->message);
}

static void reload_configuration(struct reloader *reloader)
{
    struct config config = {0};
    cld_error err;
    if (read_config(&config, reloader, &err) != CLD_OK) {
        report_refusal(reloader, &err);
        config_clear(&config);
        bool has_rules =
            config_salvage_rules(&config.rules, reloader->invocation, &reloader->service->access);
        if (has_rules) {
            reloader->was_decided = true;
            access_set(&reloader->service->access, &config.rules);
        }
        log_line("info", "reload is over; the last good configuration stays, %s",
                 has_rules ? "but for who may read and publish" : "with its tokens");
        return;
    }
    /* Removing the last token must close the door, and not open it. */
    if (!config.rules.is_decided && reloader->was_decided)
        log_line("warning", "the configuration no longer says who may read, so nobody may without "
                            "a token; add \"tokens\" or \"anonymous_read\" before the next start");
    else
        rules_decide(&config.rules, true, &err);
    reloader->was_decided |= config.rules.is_decided;
    const char *fixed = settings_needing_restart(&reloader->config.settings, &config.settings);
    if (fixed)
        log_line("warning", "the change to \"%s\" takes effect at the next start", fixed);
    take_config(reloader, &config);

    /* First, so that a revoked token goes even if a jar or the certificate is broken. */
    access_set(&reloader->service->access, &reloader->config.rules);
    apply_retention(reloader->service->catalog, &reloader->config.settings);
    if (service_apply(reloader->service, &reloader->config.settings, &err) != CLD_OK)
        report_refusal(reloader, &err);
    else
        service_set_config_error(reloader->service, NULL);
    for (size_t i = 0; i < reloader->config.definition_count; i++)
        reload_definition(reloader, i);
    follow_other_namespaces(reloader);
    log_line("info", "reload is over");
}

void reload_everything(struct reloader *reloader)
{
    pthread_mutex_lock(&reloader->lock);
    reload_configuration(reloader);
    unlock(reloader);
}

/* Both return false if there is a change that has not settled yet. */
static bool follow_files(struct reloader *reloader)
{
    enum look look = look_at(&reloader->files);
    if (look == SETTLED)
        reload_configuration(reloader);
    return look != CHANGING;
}

static bool follow_sources(struct reloader *reloader, size_t position)
{
    enum look look = look_at(&reloader->sources[position]);
    if (look == SETTLED)
        reload_definition(reloader, position);
    return look != CHANGING;
}

void reload_what_changed(struct reloader *reloader)
{
    pthread_mutex_lock(&reloader->lock);
    follow_files(reloader);
    for (size_t i = 0; i < reloader->config.definition_count; i++)
        follow_sources(reloader, i);
    unlock(reloader);
}

/* One look serves all the requests that queued up before it, even if it gave up. */
static bool try_to_catch_up(struct reloader *reloader, const char *ns, uint64_t moment,
                            bool is_last_try)
{
    uint64_t now = cld_nanoseconds();
    if (reloader->files.caught_up_at < moment) {
        if (!follow_files(reloader) && !is_last_try)
            return false;
        reloader->files.caught_up_at = now;
    }
    const struct definition *definition = config_definition(&reloader->config, ns);
    size_t position = definition ? (size_t)(definition - reloader->config.definitions) : 0;
    if (definition && reloader->sources[position].caught_up_at < moment) {
        if (!follow_sources(reloader, position) && !is_last_try)
            return false;
        reloader->sources[position].caught_up_at = now;
    }
    return true;
}

void reload_catch_up(struct reloader *reloader, const char *ns, uint64_t moment)
{
    for (unsigned tries = 1;; tries++) {
        pthread_mutex_lock(&reloader->lock);
        bool is_done = try_to_catch_up(reloader, ns, moment, tries == MAX_CATCH_UP_TRIES);
        unlock(reloader);
        if (is_done)
            return;
        nanosleep(&(struct timespec){.tv_nsec = QUIET_NANOSECONDS}, NULL);
    }
}

void reloader_clear(struct reloader *reloader)
{
    forget_imports(reloader);
    drop_config(reloader);
    cld_inputs_clear(&reloader->files.inputs);
}
