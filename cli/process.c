#include "cli/process.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "loader/base/memory.h"

/* A write that fails must give an error, and not end the process. */
static const int ignored_signals[] = {SIGPIPE, SIGXFSZ};

static sighandler_t given_handlers[CLD_COUNT_OF(ignored_signals)];
static char **given_environment;

/*
 * A socket or a file that took the number of a closed stream would get our messages. These
 * stand-ins can be neither read nor written, and a program that we become finds the streams closed
 * again.
 */
static void occupy_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/", O_PATH | O_CLOEXEC);
}

void process_adapt(void)
{
    occupy_closed_streams();
    size_t count = 0;
    while (environ[count])
        count++;
    given_environment = cld_alloc_zeroed(count + 1, sizeof *environ);
    memcpy(given_environment, environ, count * sizeof *environ);

    /* Times in a zip have no zone. Reading them as UTC gives the same ids on every machine. */
    setenv("TZ", "UTC0", 1);
    tzset();
    for (size_t i = 0; i < CLD_COUNT_OF(ignored_signals); i++)
        given_handlers[i] = signal(ignored_signals[i], SIG_IGN);
}

static void exit_for(int number)
{
    _exit(128 + number);
}

void process_heed_termination(void)
{
    static const int numbers[] = {SIGINT, SIGTERM};
    if (getpid() != 1)
        return;
    const struct sigaction ending = {.sa_handler = exit_for};
    for (size_t i = 0; i < CLD_COUNT_OF(numbers); i++) {
        struct sigaction given;
        if (sigaction(numbers[i], NULL, &given) == 0 && given.sa_handler != SIG_IGN)
            sigaction(numbers[i], &ending, NULL);
    }
}

char *const *process_given_environment(void)
{
    return given_environment;
}

cld_status process_become(const cld_list *command, cld_error *err)
{
    char **words = cld_alloc_zeroed(command->count + 1, sizeof *words);
    memcpy(words, command->items, command->count * sizeof *words);
    for (size_t i = 0; i < CLD_COUNT_OF(ignored_signals); i++)
        signal(ignored_signals[i], given_handlers[i]);
    execve(words[0], words, given_environment);
    cld_status status = cld_fail_errno(err, "cannot start %s", words[0]);
    free(words);
    return status;
}
