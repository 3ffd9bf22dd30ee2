/* The jars of a tree that are not the publisher's own bytes. */
#ifndef CLIENT_START_REWRITE_H
#define CLIENT_START_REWRITE_H

#include "client/start/layout.h"

/*
 * Puts a copy of the jar at `target`, if a JVM could not be given the original at `path`: because
 * of its Class-Path, or of an index that Java 17 and older would follow in its place.
 */
cld_status rewrite_jar(bool *is_rewritten, const char *target, const struct placed_jar *placed,
                       const char *path, cld_error *err);

/*
 * A jar for java -jar, which then honours the main jar's manifest itself. It has no classes, and
 * the application finds the same headers in it as in the main jar, which may be NULL.
 */
struct stub {
    const cld_jar *main_jar;
    const char *main_class; /* Or NULL. */
    bool keeps_start_headers;
    cld_buffer class_path;
};

cld_status write_stub(const char *target, const struct stub *stub, cld_error *err);

#endif
