/* What a check has found. Like faults in one source become one finding, with a count. */
#ifndef CLD_CHECK_FINDINGS_H
#define CLD_CHECK_FINDINGS_H

#include "loader/check/callers.h"

typedef enum {
    CLD_MISSING_CLASS,
    CLD_MISSING_METHOD,
    CLD_MISSING_FIELD,
    CLD_STATIC_CHANGE,
    CLD_INTERFACE_CHANGE,
    CLD_SUPERTYPE_CHANGE,
    CLD_ACCESS_CHANGE,
    CLD_FINAL_CHANGE,
    CLD_ABSTRACT_CLASS,
    CLD_ABSTRACT_METHOD,
    CLD_DEFAULT_CONFLICT,
    CLD_CIRCULAR_CLASS,
    CLD_WRONG_PATH,
    CLD_TOO_NEW,
    CLD_MALFORMED_CLASS,
    CLD_LOADER_CONSTRAINT,
    CLD_MISSING_PROVIDER,
    CLD_MISSING_MODULE,
    CLD_INVALID_MODULE,
    CLD_SPLIT_PACKAGE,
    CLD_MODULE_ACCESS,
    CLD_CANNOT_START,

    /* These are never errors. */
    CLD_MISSING_PACKAGE,
    CLD_JDK_INTERNAL,
    CLD_PROHIBITED_CLASS,
    CLD_DUPLICATE,
    CLD_IDENTICAL_DUPLICATE,
    CLD_LOST_RESOURCE,
    CLD_UNUSED_MODULE,
    CLD_HIDDEN_CLASS,
} cld_finding_kind;

typedef struct {
    cld_finding_kind kind;
    cld_reach reach;          /* An error only if CLD_REACHED. */
    const char *target;       /* What is wrong, as people write it: com.acme.Cart.total */
    const char *group;        /* What it shares with like faults; NULL for the target. */
    const cld_source *source; /* Where it is; may be NULL. */
    const cld_class *from;    /* The class that has it; may be NULL. */
    const cld_member *method; /* And the method; may be NULL. */
    const char *member;       /* The end of the target, if that is a member; else NULL. */
} cld_fault;

typedef struct {
    const cld_list *ignore; /* Patterns. */
    json_t *by_key;
    size_t faults; /* So far, with those that were ignored. */
    size_t ignored;
    cld_callers callers;
    size_t name_bytes; /* In the findings so far. */
} cld_findings;

/* The finding, for the caller to word; NULL if the fault is ignored or another stands for it. */
json_t *cld_findings_add(cld_findings *findings, cld_fault fault);

/* Sets "message" or "cure". */
void cld_finding_set(json_t *finding, const char *key, const char *format, ...) CLD_PRINTF(3, 4);

/* The list: errors first, then by kind. */
json_t *cld_findings_sorted(const cld_findings *findings);

#endif
