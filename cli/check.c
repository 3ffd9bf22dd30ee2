#include "cli/command.h"
#include "cli/findings.h"
#include "cli/local.h"
#include "client/download.h"
#include "loader/base/text.h"
#include "server/runtime/log.h"

struct arguments {
    struct bare_loader bare;
    const char *file;
    const char *ns;
    struct check_arguments check;
    bool all;
    bool as_json;
};

static cld_status check_snapshot(json_t **report, const cld_snapshot *snapshot, const char *loader,
                                 cld_check_options *options, cld_error *err)
{
    if (loader)
        CLD_TRY(cld_snapshot_require_loader(&options->loader, snapshot, loader, err));
    return cld_check(report, snapshot, options, err);
}

/* Replaces the report of a server without a JDK, which has passed every reference to one. */
static cld_status check_again_here(json_t **report, struct remote *remote,
                                   cld_check_options *options, cld_error *err)
{
    json_t *first = *report;
    *report = NULL;
    if (!options->java)
        options->java = (unsigned)number_at(first, "java");
    struct local local = {0};
    cld_status status = local_open_store(&local, err);
    if (status == CLD_OK)
        status = download_snapshot(&local.snapshot, remote, local.store, err);
    if (status == CLD_OK)
        status =
            check_snapshot(report, local.snapshot, cld_json_text_at(first, "asked"), options, err);
    local_close(&local);
    json_decref(first);
    return status;
}

static cld_status check_remote(json_t **report, const struct arguments *arguments,
                               cld_check_options *options, cld_error *err)
{
    struct remote remote = {0};
    CLD_TRY(remote_open_namespace(&remote, arguments->bare.sources.items[0], err));
    char *route = remote_loader_path(&remote, arguments->bare.name, "/check?");
    cld_buffer path = {0};
    cld_buffer_append_text(&path, route);
    free(route);
    append_check_query(&path, &arguments->check);
    cld_status status = remote_call(report, &remote, &(struct call){.path = path.data}, err);
    if (status == CLD_OK && options->jdk_home && json_is_null(json_object_get(*report, "jdk")))
        status = check_again_here(report, &remote, options, err);
    cld_buffer_clear(&path);
    remote_close(&remote);
    return status;
}

static cld_status check_local(json_t **report, const struct arguments *arguments,
                              cld_check_options *options, cld_error *err)
{
    struct local local = {0};
    cld_status status = local_open(&local, &arguments->bare, arguments->file, arguments->ns, err);
    if (status == CLD_OK)
        status = check_snapshot(report, local.snapshot, arguments->bare.name, options, err);
    local_close(&local);
    return status;
}

static void print_summary(const json_t *report)
{
    cld_buffer line = {0};
    json_int_t errors = number_at(report, "errors"), warnings = number_at(report, "warnings"),
               classes = number_at(report, "classes");
    cld_buffer_printf(&line, "%lld error%s and %lld warning%s in %lld class%s", errors,
                      plural((size_t)errors), warnings, plural((size_t)warnings), classes,
                      classes == 1 ? "" : "es");
    if (number_at(report, "java"))
        cld_buffer_printf(&line, ", for Java %lld", number_at(report, "java"));
    const json_t *jdk = json_object_get(report, "jdk");
    if (*text_at(jdk, "home"))
        cld_buffer_printf(&line, ", against %s", text_at(jdk, "home"));
    const char *loader;
    json_t *mains = json_object_get(report, "mains"), *main_class;
    json_object_foreach (mains, loader, main_class)
        cld_buffer_printf(&line, ", from %s", text_at(mains, loader));
    print_line(stdout, "%s", line.data);
    cld_buffer_clear(&line);
}

static int check(const struct command *command, const struct arguments *arguments)
{
    const cld_list *sources = &arguments->bare.sources;
    cld_check_options options;
    cld_error err;
    const char *misuse = target_misuse(&arguments->bare, arguments->file, arguments->ns);
    if (misuse)
        return command_wrong_use(command, "%s", misuse);
    if (check_options_read(&options, &arguments->check, &err) != CLD_OK)
        return command_wrong_use(command, "%s", err.message);

    json_t *report = NULL;
    cld_status status = sources->count == 1 && is_url(sources->items[0])
                            ? check_remote(&report, arguments, &options, &err)
                            : check_local(&report, arguments, &options, &err);
    check_options_clear(&options);
    if (status != CLD_OK)
        return command_failed(&err);
    if (json_is_null(json_object_get(report, "jdk")))
        log_line("warning", "there is no JDK, so references to one are not checked; set JAVA_HOME");
    if (arguments->as_json) {
        print_json(report);
    } else {
        print_findings(stdout, json_object_get(report, "findings"), arguments->all);
        print_summary(report);
    }
    int exit_status = number_at(report, "errors") ? EXIT_FAILED : EXIT_FINE;
    json_decref(report);
    return exit_status;
}

static int run(const struct command *command, int argc, char **argv)
{
    struct arguments arguments = {0};
    const struct command_option options[] = {
        {"main", "CLASS", "only what it can reach is an error; '' for none",
         .value = &arguments.check.main_class},
        START_OPTIONS(arguments.bare),
        {"java", "N", "the Java to check for; default the JDK's", .value = &arguments.check.java},
        {"ignore", "PATTERN", "a kind, class, member or jar; may be repeated",
         .values = &arguments.check.ignore},
        {"all", NULL, "show every warning and caller", .is_set = &arguments.all},
        {"config", "FILE", "take the hierarchy from this file", .value = &arguments.file},
        {"namespace", "NAME", "if the file has several", .value = &arguments.ns},
        {"loader", "NAME", "only this loader and its parents", .value = &arguments.bare.name},
        {"json", NULL, "report as JSON", .is_set = &arguments.as_json},
        {0},
    };
    command_parse(&arguments.bare.sources, command, options, argc, argv);
    int status = check(command, &arguments);
    bare_loader_clear(&arguments.bare);
    cld_list_clear(&arguments.check.ignore);
    return status;
}

const struct command check_command = {
    "check",
    "[OPTION]... (SOURCE... | URL | --config FILE)",
    "Find the linkage errors that a JVM would throw, and duplicates.\n"
    "The exit status is 1 if there is an error.",
    run,
};
