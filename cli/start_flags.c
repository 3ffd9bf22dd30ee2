#include "cli/start_flags.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <unistd.h>

#include "cli/key_flags.h"
#include "cli/process.h"
#include "client/start/arguments.h"
#include "loader/base/clock.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "server/runtime/log.h"

enum {
    PROGRESS_INTERVAL_MS = 100,
    MAX_SECONDS = 1000000,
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

cld_status read_seconds(uint64_t *milliseconds, const char *option, const char *text,
                        cld_error *err)
{
    char *end = NULL;
    double seconds = strtod(text, &end);
    if (*end || !(seconds > 0 && seconds <= MAX_SECONDS))
        return cld_fail(err, CLD_INVALID, "%s needs a positive number of seconds", option);
    *milliseconds = CLD_MAX((uint64_t)(seconds * 1000), UINT64_C(1));
    return CLD_OK;
}

/* No message quotes a value: with a word missing, any of them may be a URL with a token. */
static cld_status read_numbers(struct start_settings *settings, const struct start_flags *flags,
                               cld_error *err)
{
    settings->cache_limit = 2 * CLD_GIB;
    if (flags->cache_size &&
        cld_parse_size(&settings->cache_limit, flags->cache_size, err) != CLD_OK)
        return cld_fail(err, CLD_INVALID, "--cache-size needs a size like 500M");

    CLD_TRY(read_seconds(&settings->hosts.timeout_ms, "--timeout",
                         flags->timeout ? flags->timeout : "10", err));

    uint64_t retries = 0;
    if (flags->retries && !cld_parse_number(&retries, flags->retries, MAX_RETRIES))
        return cld_fail(err, CLD_INVALID, "--retries needs a whole number, 0 or more");
    settings->hosts.retries = flags->retries ? (int)retries : USUAL_RETRIES;
    return CLD_OK;
}

static cld_status check_texts(const struct start_settings *settings,
                              const struct start_flags *flags, cld_error *err)
{
    const char *const values[][2] = {
        {"--java", flags->java}, {"--cache", settings->cache}, {"--main", settings->main_class}};
    for (size_t i = 0; i < CLD_COUNT_OF(values); i++)
        if (values[i][1] && !*values[i][1])
            return cld_fail(err, CLD_INVALID, "%s needs a value", values[i][0]);
    CLD_TRY(arguments_check_user_options(&settings->jvm_options, err));
    return settings->url ? CLD_OK : cld_fail(err, CLD_INVALID, "a URL is needed");
}

static cld_status read_trusted(cld_keyring *trusted, const cld_list *files, cld_error *err)
{
    CLD_TRY(read_public_keys(trusted, files, err));
    const char *usual = getenv("CLASSD_TRUST");
    if (files->count || !usual)
        return CLD_OK;
    if (!*usual)
        return cld_fail(err, CLD_INVALID,
                        "CLASSD_TRUST is empty; name a file of public keys, or unset it");
    return cld_keyring_add_file(trusted, usual, err) == CLD_OK ? CLD_OK
                                                               : cld_fail_in(err, "CLASSD_TRUST");
}

cld_status start_flags_read(struct start_flags *flags, const struct command *command,
                            const struct command_option *options, int argc, char **argv,
                            cld_error *err)
{
    struct start_settings *settings = &flags->settings;
    cld_list words = {0};
    command_parse_leading(&words, command, options, argc, argv);
    settings->url = words.count ? argv[argc - (int)words.count] : NULL;
    for (size_t i = 1; i < words.count; i++)
        cld_list_add(&flags->arguments, words.items[i]);
    cld_list_clear(&words);
    settings->reporter = (struct reporter){say, flags->is_verbose ? say : keep_quiet,
                                           isatty(STDERR_FILENO) ? show_progress : hide_progress};
    process_heed_termination();
    CLD_TRY(check_texts(settings, flags, err));
    CLD_TRY(read_numbers(settings, flags, err));
    return read_trusted(&settings->trusted, &flags->trust_files, err);
}

void start_flags_clear(struct start_flags *flags)
{
    cld_list_clear(&flags->settings.hosts.mirrors);
    cld_list_clear(&flags->settings.jvm_options);
    cld_keyring_clear(&flags->settings.trusted);
    cld_list_clear(&flags->trust_files);
    cld_list_clear(&flags->arguments);
}
