#include "cli/maintenance.h"
#include "server/namespace/collection.h"
#include "server/runtime/log.h"

static cld_status at_rest(json_t **report, struct namespace *ns,
                          const struct maintenance *maintenance, const struct settings *settings,
                          cld_error *err)
{
    struct change change = {.ns = ns, .actor = "command"};
    return collect_garbage(report, &change, settings->retention_days, maintenance->dry_run, err);
}

static void print(const json_t *report)
{
    print_line(stdout, "%s: %s %zu snapshots and %lld blobs, %.1f MB", text_at(report, "name"),
               json_is_true(json_object_get(report, "dry_run")) ? "would remove" : "removed",
               json_array_size(json_object_get(report, "expired")), number_at(report, "blobs"),
               (double)number_at(report, "bytes") / 1e6);
}

static int run(const struct command *command, int argc, char **argv)
{
    struct maintenance maintenance = {
        .needs_retention = true, .remote_path = "/gc", .at_rest = at_rest, .print = print};
    const char **flags = maintenance.invocation.flags;
    const struct command_option options[] = {
        {"dry-run", NULL, "only say what would go", .is_set = &maintenance.dry_run},
        {"data", "DIR", "a data folder that no server is using", .value = &flags[SETTING_DATA]},
        {"retention-days", "N", "needed with --data", .value = &flags[SETTING_RETENTION_DAYS]},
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
