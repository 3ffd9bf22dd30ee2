#include "client/train/jvm.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "loader/base/clock.h"
#include "loader/base/memory.h"
#include "loader/base/signals.h"

enum {
    GRACE_SECONDS = 120, /* A JVM writes what it has recorded as it ends, after its hooks. */
    POLL_NANOSECONDS = 50000000,
};

/* Borrows the texts. The caller frees the array. */
static char **ending_with_null(const cld_list *list)
{
    char **words = cld_alloc_zeroed(list->count + 1, sizeof *words);
    for (size_t i = 0; i < list->count; i++)
        words[i] = list->items[i];
    return words;
}

static cld_status spawn(pid_t *out, const struct jvm_run *run, const sigset_t *mask, cld_error *err)
{
    sigset_t ignored_by_classd;
    sigemptyset(&ignored_by_classd);
    sigaddset(&ignored_by_classd, SIGPIPE);
    sigaddset(&ignored_by_classd, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setsigdefault(&attributes, &ignored_by_classd);

    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    if (run->log) {
        posix_spawn_file_actions_addopen(&streams, STDOUT_FILENO, run->log,
                                         O_WRONLY | O_CREAT | O_TRUNC, 0600);
        posix_spawn_file_actions_adddup2(&streams, STDOUT_FILENO, STDERR_FILENO);
    }
    char **words = ending_with_null(run->command), **variables = ending_with_null(run->environment);
    errno = posix_spawn(out, words[0], &streams, &attributes, words, variables);
    cld_status status = errno ? cld_fail_errno(err, "cannot start %s", words[0]) : CLD_OK;
    free(variables);
    free(words);
    posix_spawn_file_actions_destroy(&streams);
    posix_spawnattr_destroy(&attributes);
    return status;
}

struct ending {
    int status; /* As waitpid gives it. */
    bool was_asked;
    bool was_interrupted;
    bool was_killed;
};

static struct ending await(pid_t child, const sigset_t *heeded, uint64_t limit_ms)
{
    struct ending ending = {0};
    uint64_t deadline = limit_ms ? cld_milliseconds() + limit_ms : UINT64_MAX;
    while (waitpid(child, &ending.status, WNOHANG) == 0) {
        int heard = sigtimedwait(heeded, NULL, &(struct timespec){.tv_nsec = POLL_NANOSECONDS});
        bool is_interrupt = heard == SIGINT || heard == SIGTERM;
        if (!is_interrupt && cld_milliseconds() < deadline)
            continue;
        kill(child, ending.was_asked ? SIGKILL : SIGTERM);
        ending.was_killed = ending.was_asked;
        ending.was_asked = true;
        ending.was_interrupted |= is_interrupt;
        deadline = cld_milliseconds() + GRACE_SECONDS * UINT64_C(1000);
    }
    return ending;
}

static cld_status judge(struct ending ending, cld_error *err)
{
    if (ending.was_interrupted)
        return cld_fail(err, CLD_CONFLICT, "it was interrupted");
    if (ending.was_killed)
        return cld_fail(err, CLD_IO, "it had not ended %d seconds after SIGTERM", GRACE_SECONDS);
    if (WIFSIGNALED(ending.status) && !(ending.was_asked && WTERMSIG(ending.status) == SIGTERM))
        return cld_fail(err, CLD_IO, "it died of signal %d", WTERMSIG(ending.status));
    if (!ending.was_asked && WEXITSTATUS(ending.status) != 0)
        return cld_fail(err, CLD_IO, "it exited with status %d", WEXITSTATUS(ending.status));
    return CLD_OK;
}

cld_status jvm_run(struct jvm_run run, cld_error *err)
{
    /* SIGCHLD too: if it stayed ignored, the exit status would be lost. */
    cld_signal_claim claim;
    cld_signals_claim(&claim, (int[]){SIGCHLD, SIGINT, SIGTERM, 0});
    pid_t child;
    cld_status status = spawn(&child, &run, &claim.mask_before, err);
    if (status == CLD_OK)
        status = judge(await(child, &claim.signals, run.limit_ms), err);
    cld_signals_release(&claim);
    return status;
}
