/* A snapshot that comes from another ref, namespace or server, with what is attached to it. */
#ifndef SERVER_NAMESPACE_PROMOTION_H
#define SERVER_NAMESPACE_PROMOTION_H

#include "loader/format/archive_list.h"
#include "server/namespace/change.h"

/* It borrows from the JSON that it was read from. */
struct promotion {
    cld_digest id;
    json_t *description;
    cld_archive_list archives; /* Newest first. */
    const json_t *signatures;  /* An array, or NULL. */
};

cld_status promotion_read(struct promotion *out, json_t *body, cld_error *err);

/*
 * Attaches all of it, once the ref has been moved in `next`. An archive that the namespace would
 * refuse is left out, with a warning: a start needs none.
 */
cld_status promotion_attach(cld_list *warnings, struct change *change,
                            const struct promotion *promotion, cld_error *err);

#endif
