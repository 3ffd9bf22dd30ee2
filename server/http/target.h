/* What a request's path names. A path is split first and then decoded, once. */
#ifndef SERVER_HTTP_TARGET_H
#define SERVER_HTTP_TARGET_H

#include <stdbool.h>

#include "loader/base/error.h"

/* The strings point into the bound path, and are NULL where the pattern has no such part. */
struct target {
    const char *ns;
    const char *selector; /* What follows "@". */
    const char *loader;
    bool own;
    unsigned java; /* From ";java=N"; 0 without it. */
    const char *sha256;
    const char *name; /* Any other placeholder: a resource, a class, a file or a pin. */
};

/*
 * A pattern is a path with placeholders: {ns}, {loader}, {sha256}, and one more of any name. Each
 * takes a segment that is not empty, less the pattern's suffix; {name...} takes all the rest.
 */
bool target_matches(const char *pattern, const char *path);

/* Cuts up and decodes a path that matches. */
cld_status target_bind(struct target *out, const char *pattern, char *path, cld_error *err);

/* The major version in a JVM's User-Agent, or 0. */
unsigned java_of_user_agent(const char *agent);

#endif
