/* become UID GID COMMAND...: what a container's runtime does last. It is static, for any image. */
#include <grp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;
    /* A change of user clears the signal that bubblewrap has asked for. */
    if (setgroups(0, NULL) == 0 && setgid((gid_t)strtoul(argv[2], NULL, 10)) == 0 &&
        setuid((uid_t)strtoul(argv[1], NULL, 10)) == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0)
        execvp(argv[3], argv + 3);
    perror(argv[3]);
    return 127;
}
