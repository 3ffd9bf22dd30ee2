/* The classes and methods that have a finding's fault. */
#ifndef CLD_CHECK_CALLERS_H
#define CLD_CHECK_CALLERS_H

#include "loader/check/class_table.h"

/* For all the findings of a check. Zeroed at first. */
typedef struct {
    size_t listed;

    /* A method tends to have several faults, whose findings then share one string. */
    const cld_class *last_class;
    const cld_member *last_method;
    json_t *last_name; /* Borrowed from a finding. */
} cld_callers;

/*
 * Adds the method, which may be NULL, to the finding's "callers", or past a limit sets its
 * "more_callers". The faults of one class must come together.
 */
void cld_callers_add(cld_callers *callers, json_t *finding, bool is_error, const cld_class *type,
                     const cld_member *method);

#endif
