/* Who is calling, and whether they may. */
#ifndef SERVER_HTTP_GUARD_H
#define SERVER_HTTP_GUARD_H

#include "server/http/request.h"

/* Takes the token out of a path that begins /t/{token}/ns/, and returns the rest of the path. */
char *guard_take_path_token(struct request *request, char *path);

/*
 * Holds a routed request against its route's role, and replies if it is refused. The answer never
 * depends on whether the namespace exists. Call it again after a wait, on whichever thread has the
 * request and while that has no reply: it costs nothing unless the rules have changed.
 */
bool guard_admit(struct request *request);

/* If an admitted request has since lost its right, puts the refusal in place of its reply. */
void guard_reconsider(struct request *request);

/* Whether an admitted request has since lost its right. It leaves any reply alone. */
bool guard_has_revoked(struct request *request);

/* Whether the request may read everything because it is plainly local. */
bool guard_is_trusted(const struct request *request);

/* For an admitted request that spans namespaces. `ns` may be EVERY_NAMESPACE. */
bool guard_may_read(struct request *request, const char *ns);

/*
 * For what stays private in a namespace that anyone may read. An insider has a token that may read
 * it, or is trusted. The second is for an admitted request, and replies if it is refused.
 */
bool guard_is_insider(struct request *request, const char *ns);
bool guard_admit_insider(struct request *request);

/* For an admitted read that tells a publisher more. */
bool guard_may_publish(struct request *request, const char *ns);

/* Whether the text, which need not be the caller's token, is one of the server's. */
bool guard_knows_token(struct request *request, const char *text);

/* The hash of the token that the request carries, or NULL; and the reply if it is nobody's. */
const cld_digest *guard_token(struct request *request);
void guard_refuse_token(struct request *request);

#endif
