/* Finding what a request's path names. On a replica, the bucket has the last word on a miss. */
#ifndef SERVER_HTTP_LOOKUP_H
#define SERVER_HTTP_LOOKUP_H

#include "server/http/request.h"
#include "server/namespace/retained.h"

/* Sets `ns`, `snapshot` and `loader`, as far as the route asks; or replies; or needs something. */
enum need lookup_subject(struct request *request);

/* Whether another replica may have published what this one takes for unknown. */
bool lookup_is_in_doubt(const struct request *request);

/* Whether a look at the bucket, which is up, may show what another replica has just changed. */
bool lookup_wants_news(const struct request *request);
void lookup_seek_news(struct request *request);

/* As reply_failure, unless the error says "not found" and that is in doubt. */
enum need lookup_failed(struct request *request, const cld_error *err);

/* The same, for any answer of retained_find but a yes. `name` stands for the blob in a message. */
enum need lookup_blob_failed(struct request *request, enum retained_answer answer, const char *name,
                             cld_error *err);

/* Only on a replica. It blocks, and forgets what the request had found. */
cld_status lookup_consult_bucket(struct request *request, cld_error *err);

#endif
