#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "loader/base/memory.h"
#include "server/cli/banner.h"
#include "server/cli/command.h"
#include "server/core/log.h"
#include "server/routes/routes.h"

enum {
    TICK_MILLISECONDS = 1000,
    RETRY_MILLISECONDS = 20,
};

/* Before any thread starts, so that all inherit the mask. Until then a signal simply ends us. */
static int take_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    return signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
}

/* 0 when none is pending. */
static unsigned next_signal(int signal_fd)
{
    struct signalfd_siginfo info;
    return read(signal_fd, &info, sizeof info) == sizeof info ? info.ssi_signo : 0;
}

static time_t monotonic_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec;
}

static void accept_until_stopped(struct service *service, struct listener *listener, int signal_fd)
{
    time_t last_tick = monotonic_seconds();
    while (!next_signal(signal_fd)) {
        bool has_room = listener_accept(listener);
        struct pollfd waits[] = {{signal_fd, POLLIN, 0}, {listener->fd, POLLIN, 0}};
        poll(waits, has_room ? 2 : 1, has_room ? TICK_MILLISECONDS : RETRY_MILLISECONDS);
        if (monotonic_seconds() != last_tick) {
            last_tick = monotonic_seconds();
            service_tick(service);
        }
    }
}

static void finish_transfers(struct listener *listener, int signal_fd)
{
    log_line("info", "stopping when the transfers under way are done; signal again to stop now");
    listener_drain(listener);
    while (!listener_is_drained(listener)) {
        poll(&(struct pollfd){signal_fd, POLLIN, 0}, 1, RETRY_MILLISECONDS);
        if (next_signal(signal_fd))
            _exit(EXIT_FAILED);
    }
}

static cld_status claim_port(struct listener *listener, const struct config *config, cld_error *err)
{
    CLD_TRY(listener_resolve(listener, &config->settings.listen, err));
    if (!listener->is_loopback && !config->is_public)
        return cld_fail(err, CLD_INVALID,
                        "%s is not a loopback address, so anyone who can reach it could read "
                        "every jar; pass --public if that is what you want",
                        config->settings.listen.host);
    return listener_bind(listener, err);
}

static cld_status serve(struct service *service, struct listener *listener,
                        const struct config *config, cld_error *err)
{
    CLD_TRY(claim_port(listener, config, err));
    CLD_TRY(service_open(service, config, err));
    int signal_fd = take_signals();
    if (signal_fd < 0)
        return cld_fail_errno(err, "cannot wait for signals");
    service_start(service);
    cld_status status = listener_open(listener, service, routes, config->settings.threads, err);
    if (status == CLD_OK) {
        log_start_timestamps();
        print_banner(service, listener);
        accept_until_stopped(service, listener, signal_fd);
        finish_transfers(listener, signal_fd);
    }
    close(signal_fd);
    return status;
}

static int load_and_serve(const struct command *command, const struct invocation *invocation)
{
    struct config config = {0};
    struct service service = {0};
    struct listener listener = {0};
    cld_error err;
    int status = EXIT_FINE;
    cld_status loaded = config_load(&config, invocation, &err);
    if (loaded == CLD_OK && !invocation->file && !config.recipe_count && !config.settings.data)
        status = command_wrong_use(command, "nothing to serve; name some jars, or --config FILE");
    else if (loaded != CLD_OK || serve(&service, &listener, &config, &err) != CLD_OK)
        status = command_failed(&err);
    listener_close(&listener);
    service_close(&service);
    config_clear(&config);
    return status;
}

static int run(const struct command *command, int argc, char **argv)
{
    const char *file = getenv("CLASSD_CONFIG");
    struct invocation invocation = {.file = file && *file ? file : NULL};
    const char **flags = invocation.flags;
    /* The settings come first, each at its own index. */
    const struct command_option options[] = {
        [SETTING_LISTEN] = {"listen", "HOST:PORT",
                            "default 127.0.0.1:8083; port 0 takes a free one",
                            .value = &flags[SETTING_LISTEN]},
        [SETTING_DATA] = {"data", "DIR", "keep the store here, not in a temporary folder",
                          .value = &flags[SETTING_DATA]},
        [SETTING_THREADS] = {"threads", "N", "event threads; default one per core, up to 16",
                             .value = &flags[SETTING_THREADS]},
        [SETTING_CACHE_SIZE] = {"cache-size", "SIZE", "memory for inflated entries; default 256M",
                                .value = &flags[SETTING_CACHE_SIZE]},
        [SETTING_COUNT] = {"config", "FILE", "namespaces and settings, as JSON",
                           .value = &invocation.file},
        {"public", NULL, "let anyone read, on any address", .is_set = &invocation.is_public},
        {0},
    };
    command_parse(&invocation.sources, command, options, argc, argv);

    int status = EXIT_FINE;
    cld_error err;
    for (enum setting i = 0; status == EXIT_FINE && i < SETTING_COUNT; i++)
        if (flags[i] && settings_check(i, flags[i], &err) != CLD_OK)
            status = command_wrong_use(command, "--%s: %s", options[i].name, err.message);
    if (status == EXIT_FINE)
        status = load_and_serve(command, &invocation);
    cld_list_clear(&invocation.sources);
    return status;
}

const struct command serve_command = {
    "serve",
    "[OPTION]... [SOURCE]...",
    "Serve class paths over HTTP.\n"
    "A SOURCE is a jar, a war, a directory, 'dir/*' or a.jar:b.jar. Bare sources become\n"
    "namespace default, loader app.",
    run,
};
