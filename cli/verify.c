#include "cli/maintenance.h"
#include "server/namespace/verification.h"
#include "server/runtime/log.h"

static cld_status at_rest(json_t **report, struct namespace *ns,
                          const struct maintenance *maintenance, const struct settings *settings,
                          cld_error *err)
{
    (void)maintenance, (void)settings;
    return verify_namespace(report, ns, err);
}

static void print_each(const json_t *sentences, const char *label)
{
    size_t i;
    const json_t *sentence;
    json_array_foreach (sentences, i, sentence)
        if (json_is_string(sentence))
            print_line(stdout, "  %s%s", label, json_string_value(sentence));
}

static void print(const json_t *report)
{
    long long snapshots = number_at(report, "snapshots"), blobs = number_at(report, "blobs");
    print_line(stdout, "%s: %s; %lld snapshot%s, %lld blob%s, %.1f MB", text_at(report, "name"),
               json_is_true(json_object_get(report, "ok")) ? "ok" : "DAMAGED", snapshots,
               plural((size_t)snapshots), blobs, plural((size_t)blobs),
               (double)number_at(report, "bytes") / 1e6);
    print_each(json_object_get(report, "mended"), "mended: ");
    print_each(json_object_get(report, "problems"), "");
}

static int run(const struct command *command, int argc, char **argv)
{
    struct maintenance maintenance = {.remote_path = "/verify", .at_rest = at_rest, .print = print};
    const struct command_option options[] = {
        {"data", "DIR", "a data folder that no server is using",
         .value = &maintenance.invocation.flags[SETTING_DATA]},
        {"config", "FILE", "take the folder from this file", .value = &maintenance.invocation.file},
        {"json", NULL, "report as JSON", .is_set = &maintenance.as_json},
        {0},
    };
    return run_maintenance(command, &maintenance, options, argc, argv);
}

const struct command verify_command = {
    "verify",
    "[OPTION]... (URL | --data DIR | --config FILE)",
    "Check that every retained snapshot is whole, by hashing every blob.\n"
    "It mends what has a sound copy. URL names a namespace or a whole server.",
    run,
};
