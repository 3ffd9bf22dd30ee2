#include "loader/base/signals.h"

#include <pthread.h>

static _Atomic pthread_t claimant;

static void pass_to_claimant(int number)
{
    pthread_kill(claimant, number);
}

void cld_signals_claim(cld_signal_claim *out, const int *numbers)
{
    sigemptyset(&out->signals);
    for (const int *number = numbers; *number; number++)
        sigaddset(&out->signals, *number);
    pthread_sigmask(SIG_BLOCK, &out->signals, &out->mask_before);

    claimant = pthread_self();
    const struct sigaction passing = {.sa_handler = pass_to_claimant, .sa_flags = SA_RESTART};
    for (const int *number = numbers; *number; number++)
        sigaction(*number, &passing, &out->actions_before[*number]);
}

void cld_signals_release(const cld_signal_claim *claim)
{
    for (int number = 1; number < NSIG; number++)
        if (sigismember(&claim->signals, number) == 1)
            sigaction(number, &claim->actions_before[number], NULL);
    pthread_sigmask(SIG_SETMASK, &claim->mask_before, NULL);
}
