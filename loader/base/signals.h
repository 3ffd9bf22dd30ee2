/* Signals that one thread takes when it is ready, by sigtimedwait or from a signalfd. */
#ifndef CLD_BASE_SIGNALS_H
#define CLD_BASE_SIGNALS_H

#include <signal.h>

typedef struct {
    sigset_t signals;
    sigset_t mask_before;
    struct sigaction actions_before[NSIG];
} cld_signal_claim;

/*
 * From now on these signals, a list that ends with 0, wait for the calling thread. To block them is
 * not enough: a thread that a library started earlier, such as a name look-up that libcurl no
 * longer waits for, would get them and end the process. Only one thread of a process may make
 * claims.
 */
void cld_signals_claim(cld_signal_claim *out, const int *numbers);

/* They are blocked and handled as they were before the claim. */
void cld_signals_release(const cld_signal_claim *claim);

#endif
