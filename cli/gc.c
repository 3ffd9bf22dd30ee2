#include <inttypes.h>

#include "cli/maintenance.h"
#include "loader/base/limits.h"
#include "server/namespace/collection.h"
#include "server/runtime/log.h"

static uint64_t least_days(struct namespace *ns, const struct settings *settings)
{
    cld_record record = namespace_copy_record(ns);
    uint64_t days = settings->has_retention_days ? settings->retention_days : 0;
    bool has_history = record.log.count > 0;
    if (has_history && settings->has_retention_days && days < cld_record_retention(&record, 0))
        log_line("warning",
                 "%s keeps its retention of %" PRIu64 " days; change it with classd retention",
                 ns->name, cld_record_retention(&record, 0));
    /* The default could be shorter than what this folder's server keeps. */
    if (has_history && !settings->has_retention_days && !record.has_retention) {
        log_line("warning",
                 "%s has stored no retention, so nothing expires; give its server's "
                 "--retention-days",
                 ns->name);
        days = CLD_MAX_RETENTION_DAYS;
    }
    cld_record_clear(&record);
    return days;
}

static cld_status at_rest(json_t **report, struct namespace *ns,
                          const struct maintenance *maintenance, const struct settings *settings,
                          cld_error *err)
{
    struct change change = {.ns = ns, .actor = "command"};
    return collect_garbage(report, &change, least_days(ns, settings), maintenance->dry_run, err);
}

static void print(const json_t *report)
{
    size_t snapshots = json_array_size(json_object_get(report, "expired"));
    long long blobs = number_at(report, "blobs");
    print_line(stdout, "%s: %s %zu snapshot%s and %lld blob%s, %.1f MB", text_at(report, "name"),
               json_is_true(json_object_get(report, "dry_run")) ? "would remove" : "removed",
               snapshots, plural(snapshots), blobs, plural((size_t)blobs),
               (double)number_at(report, "bytes") / 1e6);
}

static int run(const struct command *command, int argc, char **argv)
{
    struct maintenance maintenance = {.remote_path = "/gc", .at_rest = at_rest, .print = print};
    const char **flags = maintenance.invocation.flags;
    const struct command_option options[] = {
        {"dry-run", NULL, "only say what would go", .is_set = &maintenance.dry_run},
        {"data", "DIR", "a data folder that no server is using", .value = &flags[SETTING_DATA]},
        {"retention-days", "N", "with --data: keep snapshots at least this long",
         .value = &flags[SETTING_RETENTION_DAYS]},
        {"config", "FILE", "take both from this file", .value = &maintenance.invocation.file},
        {"json", NULL, "report as JSON", .is_set = &maintenance.as_json},
        {0},
    };
    return run_maintenance(command, &maintenance, options, argc, argv);
}

const struct command gc_command = {
    "gc",
    "[OPTION]... (URL | --data DIR | --config FILE)",
    "Remove expired snapshots, and the jars that only they had.\n"
    "URL names a namespace or a whole server, which also collects by itself.",
    run,
};
