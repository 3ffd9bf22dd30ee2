/* What the parts that follow probes share. */
#ifndef CLD_CHECK_PROBE_PARTS_H
#define CLD_CHECK_PROBE_PARTS_H

#include "loader/check/probes.h"

/* Further sorts of value. Where two meet, the later one wins; both win over the frame's own. */
enum {
    CLD_ABSENT_NAME = CLD_VALUE_MARKED, /* Also text that is made from it, and an array of it. */
    CLD_VAGUE_ANSWER,                   /* A failed probe decides it, but it is not known how. */
    CLD_NO_VALUE,                       /* It always loses. */
};

/* One method, run on what little is known. */
typedef struct {
    cld_found method;
    const cld_value *arguments; /* May be NULL. */
    size_t argument_count;
    bool is_caught;          /* A caller catches ClassNotFoundException. */
    uint8_t caught;          /* The failures to link that a caller expects. */
    const cld_member *field; /* One of the method's class to watch; or NULL. */
    uint8_t field_value;     /* At the start, and then at the returns. */
    uint8_t *steps;          /* By offset, a cld_probe_step to be filled in; may be NULL. */

    uint8_t result;     /* CLD_NO_VALUE if it never returns. */
    bool has_answer;    /* On some path a probe has failed, or its answer was read. */
    bool throws_answer; /* And that path may end in an exception. */
} cld_probe_run;

typedef enum {
    CLD_NOT_EXECUTED,
    CLD_EXECUTED,
    CLD_VAGUE_BRANCH, /* It is executed, and tests a vague answer. */
} cld_probe_step;

/* A run, just before an instruction. */
typedef struct {
    cld_probes *probes;
    const cld_probe_run *run;
    const cld_class_file *file;
    const cld_frame *frame;
    uint8_t *field_value;
    bool follows_answer;
    bool is_in_try, is_caught; /* For a call: any exception, and ClassNotFoundException. */
    uint8_t caught;            /* The failures to link that are expected. */
} cld_probe_moment;

/* What an instruction does, where a probe decides it. */
typedef struct {
    uint8_t result;     /* CLD_VALUE_UNKNOWN to leave it as it is. */
    const char *thrown; /* Like "ClassNotFoundException"; "" if it is not known which. Or NULL. */
    bool is_answer;
} cld_outcome;

/* probes.c */

/* Counts work, and says whether more may be done. */
bool cld_probes_spend(cld_probes *probes, size_t effort);

/* With its code, until the next cld_probes_guard; or NULL. */
const cld_class_file *cld_probes_open(cld_probes *probes, const cld_class *type);
uint8_t cld_probes_field_value(cld_probes *probes, cld_found field);

/* probe_trace.c */

/* For a name with dots, or that of a class's file. */
bool cld_probes_is_absent(cld_probes *probes, const cld_class *from, const char *text);

/* Whether a field or a method gives a boolean, a class or the like. */
bool cld_may_tell_of_probe(cld_probes *probes, const cld_class *from, const char *descriptor);

/* Whether the method itself names an absent class, or lacks what it or its caller expects to. */
bool cld_has_failing_probe(cld_probes *probes, cld_found method, unsigned caught_by_caller);

/* Whether a failing probe may decide what a method does, or what a field holds. */
bool cld_probes_affect(cld_probes *probes, cld_found found);

/* The method that doPrivileged runs on an object of this class; zeroed for any other class. */
cld_found cld_privileged_method(cld_class *type);

/* Only a field's own class is taken to write it. */
bool cld_writes_field(cld_found method, const cld_member *field);

/* probe_run.c */

/* False if that takes too long, and nothing is then known. */
bool cld_probes_run(cld_probes *probes, cld_probe_run *run);

uint8_t cld_either_value(uint8_t a, uint8_t b);

/* probe_values.c. `operands` is NULL unless the instruction names a member. */
cld_outcome cld_outcome_of(const cld_probe_moment *now, const cld_instruction *at,
                           const cld_operands *operands);

/* probe_calls.c */

/* Zeroed for a member of the JDK. */
cld_found cld_probes_resolve(cld_probes *probes, const cld_class *from,
                             const cld_member_reference *member);
cld_outcome cld_outcome_of_call(const cld_probe_moment *now, const cld_operands *call);

/* probe_sides.c. Takes out of `steps` what only some sides of a vague branch lead to. */
void cld_drop_one_sided_steps(cld_probes *probes, const cld_code *code, uint8_t *steps);

#endif
