/* A class's name as a JVM prints it, so that a person can paste what they saw. */
#ifndef CLD_FORMAT_PRINTED_NAME_H
#define CLD_FORMAT_PRINTED_NAME_H

/*
 * The binary name of the class that `text` is about, or NULL. That may be a frame of a stack trace,
 * an error with its message, a descriptor, a path, or a line of -verbose:class. Of several lines
 * the one that says most about the cause counts. The caller frees the result.
 */
char *cld_class_named_in(const char *text);

#endif
