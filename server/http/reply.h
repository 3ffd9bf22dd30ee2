/* Answers. A handler calls one function that sets a body, and may then add headers. */
#ifndef SERVER_HTTP_REPLY_H
#define SERVER_HTTP_REPLY_H

#include "server/http/request.h"

/* Takes over the response. */
void reply_with(struct request *request, unsigned status, struct MHD_Response *response,
                uint64_t size);

void reply_empty(struct request *request, unsigned status);

/* Each takes over its body. */
void reply_bytes(struct request *request, const char *content_type, cld_bytes *body);
void reply_json(struct request *request, unsigned status, json_t *body);

/* Takes over the descriptor. */
void reply_file(struct request *request, unsigned status, int fd, uint64_t offset, uint64_t size);

/* Replies 304 and returns true if the client has this version. Headers are added as for a 200. */
bool reply_if_not_modified(struct request *request, const char *etag, uint64_t size);

/* A whole answer that was made from the request's snapshot, tagged by its own digest. */
void reply_document(struct request *request, const char *content_type, cld_bytes *body);
void reply_hashed_document(struct request *request, const char *content_type, cld_bytes *body,
                           const cld_digest *digest, bool immutable);

/* Turns the finished reply to a GET into 412 if If-Match or If-Unmodified-Since fails for it. */
void reply_apply_preconditions(struct request *request);

/* The name is not there: a 404 that a JVM can read and keep its connection. */
void reply_miss(struct request *request);
/* A miss outside the class view. By its cause, clients tell it from the 404 of a proxy. */
void reply_absent(struct request *request, const char *cause);

/* Something else is wrong, and the client is told what. A 5xx is logged too. */
void reply_problem(struct request *request, unsigned status, const char *format, ...)
    CLD_PRINTF(3, 4);
void reply_error(struct request *request, const cld_error *err);

/* For a handler that reads to return: as reply_error, except that starvation is a need. */
enum need reply_failure(struct request *request, const cld_error *err);

/* Takes over `members`, which may be NULL, and adds them to an API problem. */
void reply_problem_with(struct request *request, unsigned status, const char *detail,
                        json_t *members);

void reply_header(struct request *request, const char *name, const char *value);
void reply_time(struct request *request, const char *name, time_t time);

/* ETag and Cache-Control. */
void reply_validity(struct request *request, const char *etag, bool immutable);

/* The same, immutable under a full snapshot id, and with Classd-Snapshot. */
void reply_from_snapshot(struct request *request, const char *etag);

/* Classd-Snapshot, and the same id as an ETag to send back in If-Match. */
void reply_snapshot_tag(struct request *request, const cld_digest *id);

#endif
