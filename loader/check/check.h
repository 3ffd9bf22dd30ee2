/*
 * The faults that a JVM would meet one at a time, found all at once. docs/check.md has the rules.
 */
#ifndef CLD_CHECK_CHECK_H
#define CLD_CHECK_CHECK_H

#include <pthread.h>

#include "loader/model/snapshot.h"

typedef struct {
    const cld_loader *loader; /* With its ancestors; NULL for every loader. */
    const char *main_class;   /* Instead of that loader's, or app's; "" for none. May be NULL. */
    unsigned java;            /* The target; 0 for the JDK's version. */
    const char *jdk_home;     /* For a snapshot without a JDK. May be NULL. */
    cld_list ignore;          /* Patterns. */

    /*
     * For a server; may be NULL. Checks that share it run one at a time, and are held to
     * CLD_MAX_CHECKED_CLASSES and CLD_MAX_SHARED_CHECK_BYTES.
     */
    pthread_mutex_t *turn;
} cld_check_options;

/*
 * Reads every class in scope. A fault in one is a finding, never a failure. CLD_TOO_LARGE if there
 * are too many.
 */
cld_status cld_check(json_t **report, const cld_snapshot *snapshot,
                     const cld_check_options *options, cld_error *err);

#endif
