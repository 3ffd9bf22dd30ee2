/*
 * Code that runs only if an optional class is there. The class path is known, and so is the answer
 * to a probe such as Class.forName("com.acme.Extra"). Where it fails, the answer is followed
 * through locals, fields and helpers, and what can then not be executed counts as guarded.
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

/* probes.c */

/* Marks the method's mentions, at the first call. */
void cld_probes_guard(cld_probes *probes, cld_found method);
void cld_probes_clear(cld_probes *probes);

/* The rest is for probe_run.c. */

/* Counts work, and says whether more may be done. */
bool cld_probes_spend(cld_probes *probes, size_t effort);

/* With its code, until the next cld_probes_guard; or NULL. */
const cld_class_file *cld_probes_open(cld_probes *probes, const cld_class *type);

/* For a name with dots, or that of a class's file. */
bool cld_probes_is_absent(cld_probes *probes, const cld_class *from, const char *text);

/* Whether the method itself names an absent class, as a probe does. */
bool cld_has_failing_probe(cld_probes *probes, cld_found method);

/* Whether a failing probe may decide what a method does, or what a field holds. */
bool cld_probes_affect(cld_probes *probes, cld_found found);
cld_value_sort cld_probes_field_value(cld_probes *probes, cld_found field);

/* probe_run.c */

enum {
    CLD_NO_VALUE = CLD_VALUE_MARKED + 1
};

/* One method, run on what little is known. A marked value is the name of an absent class. */
typedef struct {
    cld_found method;
    const cld_value *arguments; /* May be NULL. */
    size_t argument_count;
    bool is_caught;          /* A caller catches what a failing probe throws. */
    const cld_member *field; /* One of the method's class to watch; or NULL. */
    uint8_t field_value;     /* At the start, and then at the returns. */
    bool *is_executed;       /* By offset, to be filled in; may be NULL. */

    uint8_t result; /* CLD_NO_VALUE if it never returns. */
    bool has_failed_probe;
} cld_probe_run;

/* False if that takes too long, and nothing is then known. */
bool cld_probes_run(cld_probes *probes, cld_probe_run *run);

uint8_t cld_either_value(uint8_t a, uint8_t b);

#endif
