#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "cli/process.h"
#include "cli/start_flags.h"
#include "client/start/arguments.h"
#include "client/start/java.h"
#include "loader/base/memory.h"
#include "loader/format/instance.h"

static cld_status read_own_flags(struct start_settings *settings, const char *argfile,
                                 const char *archive, cld_error *err)
{
    static const char *const uses[] = {
        [ARCHIVE_AUTO] = "auto", [ARCHIVE_ALWAYS] = "always", [ARCHIVE_NEVER] = "never"};
    if (argfile && !*argfile)
        return cld_fail(err, CLD_INVALID, "--argfile needs a value");
    settings->purpose = argfile ? TO_RUN_LATER : TO_RUN;
    for (settings->archive_use = 0; settings->archive_use < CLD_COUNT_OF(uses);
         settings->archive_use++)
        if (strcmp(archive, uses[settings->archive_use]) == 0)
            return CLD_OK;
    return cld_fail(err, CLD_INVALID, "--archive needs auto, always or never");
}

/* A host's name that will not do is no mistake of the user's, so the start then names nobody. */
static cld_status name_instance(struct start_settings *settings, cld_error *err)
{
    static char host[HOST_NAME_MAX + 1];
    const char *given = getenv("CLASSD_INSTANCE");
    if (given && *given) {
        settings->instance = given;
        return cld_check_instance_name(given, err) == CLD_OK ? CLD_OK
                                                             : cld_fail_in(err, "CLASSD_INSTANCE");
    }
    if (gethostname(host, sizeof host) == 0 && cld_check_instance_name(host, err) == CLD_OK)
        settings->instance = host;
    return CLD_OK;
}

static cld_status launch(struct start *start, const struct start_flags *flags, const char *java,
                         const char *argfile, cld_error *err)
{
    const struct prepared *prepared;
    CLD_TRY(start_prepare(&prepared, start, java, err));
    cld_list command = {0};
    if (!argfile)
        cld_list_add(&command, java);
    cld_list_add_all(&command, &prepared->options);
    cld_list_add_all(&command, &prepared->program);
    /* Without the application's arguments, since nothing tells which of them are secrets. */
    if (flags->is_verbose) {
        char *text = arguments_describe(&command);
        flags->settings.reporter.note("%s %s", argfile ? "writing" : "running", text);
        free(text);
    }
    cld_list_add_all(&command, &flags->arguments);
    cld_status status =
        argfile ? arguments_write_file(argfile, &command, err) : process_become(&command, err);
    cld_list_clear(&command);
    return status;
}

static int run_run(const struct command *command, int argc, char **argv)
{
    struct start_flags flags = {0};
    const char *argfile = NULL, *archive = "auto";
    const struct command_option options[] = {
        START_FLAG_OPTIONS(flags),
        {"argfile", "FILE", "Run nothing, and write the command for \"java @FILE\"",
         .value = &argfile},
        {"archive", "WHEN", "Use a start-up archive: auto (default), always or never",
         .value = &archive},
        {0},
    };
    cld_error err;
    struct start *start = NULL;
    char *java = NULL;
    int status = EXIT_FINE;
    if (start_flags_read(&flags, command, options, argc, argv, &err) != CLD_OK ||
        read_own_flags(&flags.settings, argfile, archive, &err) != CLD_OK ||
        name_instance(&flags.settings, &err) != CLD_OK ||
        start_open(&start, &flags.settings, &err) != CLD_OK)
        status = command_wrong_use(command, "%s", err.message);
    /* A file can be written where there is no java, unless it is to name an archive. */
    else if (((!argfile || flags.settings.archive_use == ARCHIVE_ALWAYS) &&
              java_find(&java, flags.java, &err) != CLD_OK) ||
             launch(start, &flags, java, argfile, &err) != CLD_OK)
        status = command_failed(&err);
    free(java);
    start_close(start);
    start_flags_clear(&flags);
    return status;
}

const struct command run_command = {
    "run",
    "[OPTION]... URL [ARG]...",
    "Start an application from a server, with the real java.\n"
    "URL names a namespace or one of its loaders: http://host:8083/ns/shop, or\n"
    "http://host:8083/ns/shop@PIN/reports. A token is read from CLASSD_TOKEN.",
    run_run,
};
