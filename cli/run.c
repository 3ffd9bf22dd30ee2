#include <stdarg.h>
#include <stdatomic.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/process.h"
#include "client/start/arguments.h"
#include "client/start/java.h"
#include "client/start/start.h"
#include "loader/base/clock.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "server/runtime/log.h"

enum {
    PROGRESS_INTERVAL_MS = 100,
    MAX_TIMEOUT_SECONDS = 1000000,
    MAX_RETRIES = 1000000,
};

static _Atomic uint64_t progress_shown_at; /* 0 while the terminal shows none. */

static void show_progress(uint64_t bytes, uint64_t total)
{
    uint64_t now = total ? cld_milliseconds() : 0, last = progress_shown_at;
    bool is_due = total ? last == 0 || now >= last + PROGRESS_INTERVAL_MS : last != 0;
    if (!is_due || !atomic_compare_exchange_strong(&progress_shown_at, &last, now))
        return;
    if (total)
        fprintf(stderr, "\rclassd: fetching jars, %.1f of %.1f MB\033[K", (double)bytes / 1e6,
                (double)total / 1e6);
    else
        fputs("\r\033[K", stderr);
}

static void hide_progress(uint64_t bytes, uint64_t total)
{
    (void)bytes, (void)total;
}

static CLD_PRINTF(1, 2) void say(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    text = cld_must(vasprintf(&text, format, arguments) < 0 ? NULL : text);
    va_end(arguments);
    show_progress(0, 0);
    log_line("classd", "%s", text);
    free(text);
}

static CLD_PRINTF(1, 2) void keep_quiet(const char *format, ...)
{
    (void)format;
}

struct flags {
    const char *java, *argfile, *cache_size, *timeout, *retries;
    bool is_verbose;
};

/* No message quotes a value: with a word missing, any of them may be a URL with a token. */
static cld_status read_numbers(struct start_settings *settings, const struct flags *flags,
                               cld_error *err)
{
    if (flags->cache_size &&
        cld_parse_size(&settings->cache_limit, flags->cache_size, err) != CLD_OK)
        return cld_fail(err, CLD_INVALID, "--cache-size needs a size like 500M");

    char *end = NULL;
    double seconds = strtod(flags->timeout, &end);
    if (*end || !(seconds > 0 && seconds <= MAX_TIMEOUT_SECONDS))
        return cld_fail(err, CLD_INVALID, "--timeout needs a positive number of seconds");
    settings->hosts.timeout_ms = CLD_MAX((uint64_t)(seconds * 1000), UINT64_C(1));

    uint64_t retries = 0;
    if (flags->retries && !cld_parse_number(&retries, flags->retries, MAX_RETRIES))
        return cld_fail(err, CLD_INVALID, "--retries needs a whole number, 0 or more");
    settings->hosts.retries = flags->retries ? (int)retries : USUAL_RETRIES;
    return CLD_OK;
}

static cld_status check_texts(const struct start_settings *settings, const struct flags *flags,
                              cld_error *err)
{
    const char *const values[][2] = {{"--java", flags->java},
                                     {"--argfile", flags->argfile},
                                     {"--cache", settings->cache},
                                     {"--main", settings->main_class}};
    for (size_t i = 0; i < CLD_COUNT_OF(values); i++)
        if (values[i][1] && !*values[i][1])
            return cld_fail(err, CLD_INVALID, "%s needs a value", values[i][0]);
    CLD_TRY(arguments_check_user_options(&settings->jvm_options, err));
    return settings->url ? CLD_OK : cld_fail(err, CLD_INVALID, "a URL is needed");
}

/* `words` has the URL, and then the application's arguments. */
static cld_status launch(struct start *start, const struct start_settings *settings,
                         const struct flags *flags, const cld_list *words, cld_error *err)
{
    char *java = NULL;
    if (!flags->argfile)
        CLD_TRY(java_find(&java, flags->java, err));
    cld_list command = {0};
    if (java)
        cld_list_adopt(&command, java);
    cld_status status = start_prepare(&command, start, java, err);
    /* Without the application's arguments, since nothing tells which of them are secrets. */
    if (status == CLD_OK && flags->is_verbose) {
        char *text = arguments_describe(&command);
        settings->reporter.note("%s %s", java ? "running" : "writing", text);
        free(text);
    }
    for (size_t i = 1; i < words->count; i++)
        cld_list_add(&command, words->items[i]);
    if (status == CLD_OK)
        status = java ? process_become(&command, err)
                      : arguments_write_file(flags->argfile, &command, err);
    cld_list_clear(&command);
    return status;
}

static int run_run(const struct command *command, int argc, char **argv)
{
    struct start_settings settings = {.cache_limit = 2 * CLD_GIB};
    struct flags flags = {.timeout = "10"};
    const struct command_option options[] = {
        {"java", "FILE", "The java to run (default: that of $JAVA_HOME, or on the PATH)",
         .value = &flags.java},
        {"main", "CLASS", "The main class (default: the loader's, or its manifest's)",
         .value = &settings.main_class},
        {"J", "OPTION", "An option for java, like -J-Xmx2g; it follows the snapshot's own",
         .values = &settings.jvm_options, .is_letter = true},
        {"argfile", "FILE", "Run nothing, and write the command for \"java @FILE\"",
         .value = &flags.argfile},
        {"mirror", "URL", "Another server to ask; may be repeated",
         .values = &settings.hosts.mirrors},
        {"fresh", NULL, "Fail if no server confirms the version, even with a full cache",
         .is_set = &settings.is_fresh},
        {"cache", "DIR", "The cache (default: $CLASSD_CACHE, or ~/.cache/classd)",
         .value = &settings.cache},
        {"cache-size", "SIZE", "Its limit (default: 2G)", .value = &flags.cache_size},
        {"timeout", "SECONDS", "How long a server may stay silent (default: 10)",
         .value = &flags.timeout},
        {"retries", "N", "Further tries of a request (default: 4, or a minute for a busy server)",
         .value = &flags.retries},
        {"verbose", NULL, "Say what is fetched and run", .is_set = &flags.is_verbose},
        {0},
    };
    cld_list words = {0};
    command_parse_leading(&words, command, options, argc, argv);
    settings.url = words.count ? words.items[0] : NULL;
    settings.reporter = (struct reporter){say, flags.is_verbose ? say : keep_quiet,
                                          isatty(STDERR_FILENO) ? show_progress : hide_progress};
    process_heed_termination();

    cld_error err;
    struct start *start = NULL;
    int status = EXIT_FINE;
    if (check_texts(&settings, &flags, &err) != CLD_OK ||
        read_numbers(&settings, &flags, &err) != CLD_OK ||
        start_open(&start, &settings, &err) != CLD_OK)
        status = command_wrong_use(command, "%s", err.message);
    else if (launch(start, &settings, &flags, &words, &err) != CLD_OK)
        status = command_failed(&err);
    start_close(start);
    cld_list_clear(&settings.hosts.mirrors);
    cld_list_clear(&settings.jvm_options);
    cld_list_clear(&words);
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
