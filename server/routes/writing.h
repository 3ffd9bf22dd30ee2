/* What the routes that change a namespace share. */
#ifndef SERVER_ROUTES_WRITING_H
#define SERVER_ROUTES_WRITING_H

#include "server/namespace/publication.h"
#include "server/routes/routes.h"

/*
 * Who asks, on what conditions, and for which namespace, which is created if the route has not
 * found one. Replies and returns false if it cannot be.
 */
bool prepare_change(struct change *change, struct request *request);

/* Hashes the upload, which is slow and so comes before any lock. The digest may be NULL. Replies
 * and returns false if it is another. */
bool upload_arrived_whole(struct request *request, const char *expected_digest);

/* The path's {sha256}. Replies and returns false if it is no id. */
bool read_snapshot_id(cld_digest *out, struct request *request);

/* The caller releases it. Replies and returns NULL unless it is an object with only these keys. */
json_t *read_body(struct request *request, const char *const *keys);

/* The name, the revision and any canary that it has ended; and then `more`, which it takes over. */
json_t *change_outcome(const struct change *change, json_t *more);

/* The same for one that moved its ref to `id`, or found it there. */
json_t *change_report(const struct change *change, const cld_digest *id);
void reply_changed(struct request *request, const struct change *change, json_t *report);

json_t *publication_report(const struct publication *publication);

/* Commits as the query asks. For some failures it also replies. */
cld_status commit_requested(struct request *request, struct publication *publication,
                            cld_error *err);

#endif
