#include <string.h>

#include "cli/brought.h"
#include "cli/command.h"
#include "cli/findings.h"
#include "cli/local.h"
#include "cli/precheck.h"
#include "client/transfer.h"
#include "loader/base/memory.h"
#include "server/runtime/log.h"

enum {
    MAX_PRECHECKS = 3
};

struct arguments {
    struct bare_loader bare;
    cld_list cleared; /* Keys of the loader. */
    const char *file;
    const char *ns;
    const char *if_match;
    bool checks;
    struct check_arguments check;
    cld_check_options check_options; /* Read from `check`. */
    bool as_json;
};

static void reset_unless_set(json_t *patch, const char *key)
{
    if (!json_object_get(patch, key))
        json_object_set_new(patch, key, json_null());
}

/* From a file the loader is set whole. From bare sources it keeps the settings that it has. */
static json_t *patch_for(const cld_loader *loader, const struct arguments *arguments)
{
    static const char *const settings[] = {"startup", "agents", CLD_LOADER_SETTING_KEYS};
    json_t *patch = cld_loader_spec_to_json(loader->spec);
    json_object_del(patch, "name");
    if (!arguments->file) {
        json_object_del(patch, "parent");
        json_object_del(patch, "delegation");
    }
    for (size_t i = 0; arguments->file && i < CLD_COUNT_OF(settings); i++)
        reset_unless_set(patch, settings[i]);
    for (size_t i = 0; i < arguments->cleared.count; i++)
        reset_unless_set(patch, arguments->cleared.items[i]);
    /* A module of the last version would hide the classes of this one. */
    reset_unless_set(patch, "module_path");
    if (loader->spec->main || loader->spec->module)
        reset_unless_set(patch, loader->spec->main ? "module" : "main");
    return patch;
}

static bool can_clear_all(const cld_list *keys)
{
    static const char *const clearable[] = {"main", "module", "jvm_options", "agents", "startup"};
    size_t known = 0;
    for (size_t i = 0; i < keys->count; i++)
        for (size_t j = 0; j < CLD_COUNT_OF(clearable); j++)
            known += strcmp(keys->items[i], clearable[j]) == 0;
    return known == keys->count;
}

static cld_status commit(json_t **report, struct remote *remote, const struct proposal *proposal,
                         const struct arguments *arguments, cld_error *err)
{
    struct precheck checked = {0};
    if (arguments->checks)
        CLD_TRY(precheck(&checked, remote, proposal, &arguments->check_options, err));
    cld_buffer path = {0};
    if (proposal->loader)
        cld_buffer_printf(&path, "/loaders/%s", proposal->loader);
    if (arguments->checks && !checked.is_done) {
        cld_buffer_append_text(&path, "?check=true");
        append_check_query(&path, &arguments->check);
    }
    struct call call = {.method = proposal->loader ? "PATCH" : "PUT",
                        .path = path.data,
                        .if_match = arguments->if_match,
                        .body = proposal->body};
    /* The check holds only for the other loaders that it saw. */
    if (checked.is_done && proposal->loader && !call.if_match) {
        call.only_creates = !*checked.base.hex;
        call.if_match = call.only_creates ? NULL : checked.base.hex;
    }
    cld_status status = transfer(report, remote, &call, proposal->local, err);
    print_findings(stderr, json_object_get(call.problem, "findings"), false);
    json_decref(call.problem);
    cld_buffer_clear(&path);
    return status;
}

static cld_status send_snapshot(json_t **report, struct remote *remote,
                                const cld_snapshot *snapshot, const struct arguments *arguments,
                                cld_error *err)
{
    const char *name = remote->loader ? remote->loader : "app";
    bool is_whole = arguments->file && !remote->loader;
    const cld_loader *loader;
    CLD_TRY(cld_snapshot_require_loader(&loader, snapshot, name, err));

    if ((is_whole ? snapshot->source_count : loader->source_count + !!arguments->file) == 0)
        return cld_fail(err, CLD_INVALID,
                        "there is no jar to publish; to empty a loader, use classd delete");

    for (size_t i = 0; i < snapshot->loader_count; i++)
        if (is_whole || &snapshot->loaders[i] == loader)
            print_brought(stderr, &snapshot->loaders[i], 0);

    struct proposal proposal = {
        .local = snapshot,
        .loader = is_whole ? NULL : name,
        .body = is_whole ? cld_description_to_json(&snapshot->description)
                         : patch_for(loader, arguments),
    };
    cld_status status = CLD_STALE;
    for (int left = arguments->if_match ? 1 : MAX_PRECHECKS; left > 0 && status == CLD_STALE;
         left--)
        status = commit(report, remote, &proposal, arguments, err);
    json_decref(proposal.body);
    return status;
}

static void print_report(const json_t *report)
{
    const json_t *uploaded = json_object_get(report, "uploaded");
    long long files = number_at(uploaded, "blobs");
    bool is_new = !*text_at(report, "previous");
    print_line(stderr, "%s%s%s; %lld file%s uploaded, %.1f MB",
               json_is_true(json_object_get(report, "changed")) ? "Published" : "Already current",
               is_new ? " as the new namespace " : "", is_new ? text_at(report, "name") : "", files,
               files == 1 ? "" : "s", (double)number_at(uploaded, "bytes") / 1e6);
    print_line(stdout, "%s", text_at(report, "snapshot"));
}

static int publish(const struct command *command, const char *url, struct arguments *arguments)
{
    if (!url || bare_loader_has_jars(&arguments->bare) == (arguments->file != NULL))
        return command_wrong_use(command, "give a URL, and then sources or --config FILE");
    if (arguments->ns && !arguments->file)
        return command_wrong_use(command, "--namespace goes with --config");
    if (arguments->file && (bare_loader_has_settings(&arguments->bare) || arguments->cleared.count))
        return command_wrong_use(command, "--main, --startup, --module, --agent, --jvm-option, "
                                          "--allow-folder and --clear go with sources");
    if (!can_clear_all(&arguments->cleared))
        return command_wrong_use(command,
                                 "--clear takes main, module, jvm_options, agents or startup");
    if (!arguments->checks && (arguments->check.ignore.count || arguments->check.java))
        return command_wrong_use(command, "--ignore and --java go with --check");
    struct remote remote = {0};
    cld_error err;
    if (check_options_read(&arguments->check_options, &arguments->check, &err) != CLD_OK ||
        remote_open_namespace(&remote, url, &err) != CLD_OK)
        return command_wrong_use(command, "%s", err.message);

    struct local local = {.usual_namespace = remote.ns};
    struct bare_loader bare = arguments->bare;
    bare.name = remote.loader;
    json_t *report = NULL, *warning;
    int status = EXIT_FINE;
    if (local_open(&local, &bare, arguments->file, arguments->ns, &err) != CLD_OK ||
        send_snapshot(&report, &remote, local.snapshot, arguments, &err) != CLD_OK)
        status = command_failed(&err);
    size_t i;
    json_array_foreach (json_object_get(report, "warnings"), i, warning)
        if (json_is_string(warning) &&
            !cld_list_contains(&local.warnings, json_string_value(warning)))
            log_line("warning", "%s", json_string_value(warning));
    if (report)
        (arguments->as_json ? print_json : print_report)(report);
    json_decref(report);
    local_close(&local);
    remote_close(&remote);
    return status;
}

static int run(const struct command *command, int argc, char **argv)
{
    struct arguments arguments = {0};
    const struct command_option options[] = {
        {"config", "FILE", "publish from this file", .value = &arguments.file},
        {"namespace", "NAME", "in that file; default the URL's, or the only one",
         .value = &arguments.ns},
        {"main", "CLASS", "set the loader's main class", .value = &arguments.bare.main_class},
        {"startup", "FILE", "set its start-up list, from the launcher's --record",
         .value = &arguments.bare.startup},
        START_OPTIONS(arguments.bare),
        {"clear", "KEY", "drop its main, module, jvm_options, agents or startup",
         .values = &arguments.cleared},
        {"check", NULL, "refuse if classd check finds an error", .is_set = &arguments.checks},
        {"ignore", "PATTERN", "for that check; may be repeated", .values = &arguments.check.ignore},
        {"java", "N", "the Java that it checks for", .value = &arguments.check.java},
        {"if-match", "ID", "only if this snapshot is current", .value = &arguments.if_match},
        {"json", NULL, "report as JSON", .is_set = &arguments.as_json},
        {0},
    };
    cld_list words = {0};
    command_parse(&words, command, options, argc, argv);
    for (size_t i = 1; i < words.count; i++)
        cld_list_add(&arguments.bare.sources, words.items[i]);
    int status = publish(command, words.count ? words.items[0] : NULL, &arguments);
    cld_list_clear(&words);
    bare_loader_clear(&arguments.bare);
    cld_list_clear(&arguments.cleared);
    cld_list_clear(&arguments.check.ignore);
    check_options_clear(&arguments.check_options);
    return status;
}

const struct command publish_command = {
    "publish",
    "[OPTION]... URL (SOURCE... | --module-path PATH | --config FILE)",
    "Publish a new snapshot, and print its id.\n"
    "Sources and a module path replace both paths of the URL's loader, or of app, whose\n"
    "other settings stay unless given. A file replaces the whole hierarchy, or just the\n"
    "URL's loader. The token comes from CLASSD_TOKEN.",
    run,
};
