#ifndef TESTS_SUPPORT_PROCESS_H
#define TESTS_SUPPORT_PROCESS_H

/* Sets UTC, as classd's main does, and drops the CLASSD_* variables of whoever runs the tests. */
void prepare_process(void);

#endif
