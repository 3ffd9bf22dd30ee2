#include "server/runtime/janitor.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "loader/base/file.h"

/* The kernel frees the owner's lock however the owner ends, and that is the janitor's cue. */
static _Noreturn void run_janitor(const char *path)
{
    setsid();
    signal(SIGTERM, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    prctl(PR_SET_NAME, "store-janitor");
    closefrom(0);
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd >= 0 && flock(fd, LOCK_EX) == 0)
        cld_tree_remove(path);
    _exit(0);
}

cld_status temporary_folder_open(cld_folder **out, pid_t *janitor, uint64_t cache_budget,
                                 cld_error *err)
{
    const char *parent = getenv("TMPDIR");
    CLD_TRY(cld_folder_open_temporary(out, parent && *parent ? parent : "/tmp", cache_budget, err));
    *janitor = fork();
    if (*janitor == 0)
        run_janitor((*out)->path);
    return *janitor > 0
               ? CLD_OK
               : cld_fail_errno(err, "cannot start the process that removes %s", (*out)->path);
}

void janitor_wait(pid_t janitor)
{
    if (janitor > 0)
        waitpid(janitor, NULL, 0);
}
