#include "server/http/guard.h"

#include <string.h>
#include <strings.h>

#include "loader/base/text.h"
#include "server/http/reply.h"

static void set_token(struct request *request, const char *token)
{
    request->caller.has_token = true;
    request->caller.token_hash = cld_digest_of(token, strlen(token));
}

char *guard_take_path_token(struct request *request, char *path)
{
    if (!cld_starts_with(path, "/t/"))
        return path;
    char *token = path + strlen("/t/"), *rest = strchr(token, '/');
    if (!rest || !cld_starts_with(rest, "/ns/"))
        return path;
    *rest = '\0';
    /* One that will not decode is simply nobody's token. */
    cld_percent_decode(token);
    set_token(request, token);
    request->caller.token_in_path = true;
    *rest = '/';
    return rest;
}

static void read_authorization(struct request *request)
{
    const char *header = request_header(request, MHD_HTTP_HEADER_AUTHORIZATION);
    if (!header || request->caller.has_token)
        return;
    if (strncasecmp(header, "Bearer ", strlen("Bearer ")) == 0) {
        header += strlen("Bearer ");
        set_token(request, header + strspn(header, " "));
        return;
    }
    char *password = NULL;
    char *user = MHD_basic_auth_get_username_password(request->connection, &password);
    if (user)
        set_token(request, password && *password ? password : user);
    MHD_free(user);
    MHD_free(password);
}

static struct rights rights_in(struct request *request, const char *ns)
{
    return access_rights(&request->service->access, &request->caller.token_hash, ns);
}

static bool challenge(struct request *request, const char *problem)
{
    reply_problem(request, MHD_HTTP_UNAUTHORIZED, "%s", problem);
    /* A JVM's Authenticator needs Basic; in the API that would open a browser's own dialog. */
    reply_header(request, MHD_HTTP_HEADER_WWW_AUTHENTICATE,
                 request->is_api ? "Bearer realm=\"classd\"" : "Basic realm=\"classd\"");
    return false;
}

static bool forbid(struct request *request, const char *problem)
{
    reply_problem(request, MHD_HTTP_FORBIDDEN, "%s", problem);
    return false;
}

const cld_digest *guard_token(struct request *request)
{
    request->is_private = true;
    read_authorization(request);
    return request->caller.has_token ? &request->caller.token_hash : NULL;
}

void guard_refuse_token(struct request *request)
{
    challenge(request, "the server does not know this token");
}

bool guard_admit(struct request *request)
{
    enum role role = request->route->role;
    const char *ns = request->target.ns ? request->target.ns : EVERY_NAMESPACE;
    if (role == ROLE_ANYONE ||
        (role != ROLE_PUBLISHER && access_is_open(&request->service->access, ns)))
        return true;

    if (role == ROLE_PUBLISHER && !access_has_tokens(&request->service->access))
        return challenge(request, "writing needs a token, and this server has none; start it with "
                                  "CLASSD_ADMIN_TOKEN, or configure tokens");
    if (!guard_token(request))
        return role == ROLE_LISTER ||
               challenge(
                   request,
                   role == ROLE_PUBLISHER
                       ? "writing needs a token; send it as Bearer or Basic, or set CLASSD_TOKEN"
                       : "reading this needs a token; send it as Bearer or Basic, or set "
                         "CLASSD_TOKEN");
    struct rights rights = rights_in(request, ns);
    if (!rights.is_known) {
        guard_refuse_token(request);
        return false;
    }
    memcpy(request->caller.name, rights.name, sizeof rights.name);

    if (request->caller.token_in_path && rights.publishes_anywhere)
        return forbid(request, "a token that can publish must not be in a URL, which ends up in "
                               "logs and stack traces; use a read-only one");
    if (role == ROLE_READER && !rights.can_read)
        return forbid(request, "this token may not read this namespace");
    if (role == ROLE_PUBLISHER && !rights.can_publish)
        return forbid(request, "this token may not publish to this namespace");
    return true;
}

bool guard_may_read(struct request *request, const char *ns)
{
    if (access_is_open(&request->service->access, ns))
        return true;
    return guard_token(request) && rights_in(request, ns).can_read;
}
