/* Stands in for a java that is built for musl. It prints what it was started with. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv, char **variables)
{
    printf("process %d\n", (int)getpid());
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            printf("ignored %d\n", number);
        if (sigismember(&blocked, number) == 1)
            printf("blocked %d\n", number);
    }
    for (int i = 1; i < argc; i++)
        printf("argument %s\n", argv[i]);
    for (; *variables; variables++)
        printf("variable %s\n", *variables);
    return 0;
}
