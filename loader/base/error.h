/* Failures: a status for programs, and a sentence that says what, where and what to do next. */
#ifndef CLD_BASE_ERROR_H
#define CLD_BASE_ERROR_H

#include <assert.h>

#define CLD_PRINTF(format_index, first_argument)                                                   \
    __attribute__((format(printf, format_index, first_argument)))

typedef enum {
    CLD_OK,
    CLD_NOT_FOUND,
    CLD_INVALID,   /* A request or a setting that cannot be right. */
    CLD_CORRUPT,   /* Bytes that are not what they claim to be. */
    CLD_TOO_LARGE, /* Past a limit in limits.h. */
    CLD_CONFLICT,  /* Right in itself, but not in the present state. */
    CLD_STALE,     /* Something changed since the caller last read it. */
    CLD_NO_SPACE,
    CLD_IO,
    CLD_STARVED,     /* Out of file descriptors, so the same call may succeed later. */
    CLD_UNAVAILABLE, /* The bucket behind a replica does not answer, or refuses. */
} cld_status;

typedef struct {
    cld_status status;
    char message[1024]; /* Always UTF-8. */
} cld_error;

cld_status cld_error_set(cld_error *err, cld_status status, const char *format, ...)
    CLD_PRINTF(3, 4);
cld_status cld_error_set_errno(cld_error *err, const char *format, ...) CLD_PRINTF(2, 3);
cld_status cld_error_prefix(cld_error *err, const char *format, ...) CLD_PRINTF(2, 3);

/* Inline, so that compilers and analyzers see that a failure is never CLD_OK. */
static inline cld_status cld_failed(cld_status status)
{
    assert(status != CLD_OK);
    return status;
}

/* Each of these fills `err` and returns its status. */
#define cld_fail(err, status, ...) cld_failed(cld_error_set(err, status, __VA_ARGS__))

/* Appends the text of errno, from which it also takes the status. */
#define cld_fail_errno(err, ...) cld_failed(cld_error_set_errno(err, __VA_ARGS__))

/* Puts "place: " in front of the message that `err` already holds. */
#define cld_fail_in(err, ...) cld_failed(cld_error_prefix(err, __VA_ARGS__))

/*
 * Gives the failure in `err` another status. Starvation keeps its own, as it says nothing about
 * the thing that could not be opened.
 */
static inline cld_status cld_fail_as(cld_error *err, cld_status status)
{
    if (err->status != CLD_STARVED)
        err->status = status;
    return cld_failed(err->status);
}

/* Returns early on failure; for functions that hold nothing yet. */
#define CLD_TRY(call)                                                                              \
    do {                                                                                           \
        cld_status tried = (call);                                                                 \
        if (tried != CLD_OK)                                                                       \
            return tried;                                                                          \
    } while (0)

#endif
