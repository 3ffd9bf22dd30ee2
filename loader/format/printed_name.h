/* Names and errors as a JVM prints them, so that a person can paste what they saw. */
#ifndef CLD_FORMAT_PRINTED_NAME_H
#define CLD_FORMAT_PRINTED_NAME_H

/*
 * The binary name of the class that `text` is about, or NULL. That may be a frame of a stack trace,
 * an error with its message, a descriptor, a path, or a line of -verbose:class. Of several lines
 * the one that says most about the cause counts. The caller frees the result.
 */
char *cld_class_named_in(const char *text);

/* A failure to load or link a class. What the text does not say is NULL or 0. */
typedef struct {
    const char *error; /* Like NoSuchMethodError. */
    char *class_name;
    char *member;
    char *parameters; /* A method's, like "(int, java.lang.String)". */
    char *caller;     /* The class of its topmost frame outside the JDK. */
    unsigned java;    /* The version of the JVM. */
} cld_printed_failure;

/* Of several failures, the one nearest to the cause. `error` is NULL if there is none. */
cld_printed_failure cld_failure_printed_in(const char *text);
void cld_printed_failure_clear(cld_printed_failure *failure);

#endif
