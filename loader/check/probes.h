/*
 * Code that runs only if an optional class is there. The class path is known, and so is the answer
 * to a probe such as Class.forName("com.acme.Extra"). Where it fails, the answer is followed
 * through locals, fields and helpers, and what can then not be executed counts as guarded. Where
 * the answer is wrapped or lost on the way, so does whatever a test of it decides.
 */
#ifndef CLD_CHECK_PROBES_H
#define CLD_CHECK_PROBES_H

#include "loader/check/members.h"

/* Set `table`, and zero the rest. */
typedef struct {
    cld_class_table *table;
    struct cld_open_class *open; /* Those whose code was read again. */
    size_t open_bytes;
    uint64_t effort, effort_limit;
    unsigned depth, call_depth;
    bool met_cycle;
} cld_probes;

/* Marks the method's mentions, at the first call. */
void cld_probes_guard(cld_probes *probes, cld_found method);
void cld_probes_clear(cld_probes *probes);

#endif
