/* From what a person typed or pasted to the explanation that they meant. */
#ifndef CLD_REPORT_QUESTION_H
#define CLD_REPORT_QUESTION_H

#include "loader/check/platform.h"
#include "loader/model/resolve.h"

typedef enum {
    CLD_ASKS_FOR_CLASS, /* In any form that a JVM prints. */
    CLD_ASKS_FOR_RESOURCE,
    CLD_ASKS_FOR_EITHER,
} cld_question_kind;

typedef struct {
    cld_query query; /* Its name is the text as it was given. */
    cld_question_kind kind;
    const cld_platform *jdk; /* For a snapshot without a JDK. May be NULL. */
} cld_question;

/* The report of cld_explain for the reading that finds something, or else for the likeliest. */
json_t *cld_answer(const cld_loader *loader, const cld_question *question);

/* Gives a report its "failure", if the text has one. cld_answer does so itself. */
void cld_add_failure(json_t *report, const char *text);

#endif
