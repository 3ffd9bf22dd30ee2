/* publish --check for a server without a JDK, which would pass every reference to one. */
#ifndef CLI_PRECHECK_H
#define CLI_PRECHECK_H

#include "client/remote.h"
#include "loader/check/check.h"

/* A publish as the server will get it: `body` patches `loader`, or else is a whole description. */
struct proposal {
    const cld_snapshot *local;
    const char *loader;
    json_t *body;
};

struct precheck {
    bool is_done;    /* Otherwise the server can do as well, and nothing was checked. */
    cld_digest base; /* What a patch was applied to; empty for a new namespace. */
};

/* Builds here what the server would publish, and checks it. Errors go to stderr, and fail. */
cld_status precheck(struct precheck *out, struct remote *remote, const struct proposal *proposal,
                    const cld_check_options *options, cld_error *err);

#endif
