#include "server/http/guard.h"

#include <string.h>
#include <strings.h>

#include "loader/base/text.h"
#include "server/http/head.h"
#include "server/http/reply.h"

#define UNKNOWN_TOKEN "the server does not know this token"

/* Zeroed, it admits. */
struct refusal {
    unsigned status;
    const char *problem;
    bool is_foreign; /* Then `problem` comes from head_why_foreign. */
};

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

static void refuse(struct request *request, struct refusal refusal)
{
    if (refusal.is_foreign)
        reply_problem(request, refusal.status,
                      "without a token this server answers only local requests, and this one %s; "
                      "to serve others, put \"tokens\" or \"anonymous_read\" in its configuration",
                      refusal.problem);
    else
        reply_problem(request, refusal.status, "%s", refusal.problem);
    /* A JVM's Authenticator needs Basic; in the API that would open a browser's own dialog. */
    if (refusal.status == MHD_HTTP_UNAUTHORIZED)
        reply_header(request, MHD_HTTP_HEADER_WWW_AUTHENTICATE,
                     request->is_api ? "Bearer realm=\"classd\"" : "Basic realm=\"classd\"");
}

static struct refusal challenge(const char *problem)
{
    return (struct refusal){.status = MHD_HTTP_UNAUTHORIZED, .problem = problem};
}

static struct refusal forbid(const char *problem)
{
    return (struct refusal){.status = MHD_HTTP_FORBIDDEN, .problem = problem};
}

const cld_digest *guard_token(struct request *request)
{
    request->is_private = true;
    read_authorization(request);
    return request->caller.has_token ? &request->caller.token_hash : NULL;
}

bool guard_knows_token(struct request *request, const char *text)
{
    cld_digest hash = cld_digest_of(text, strlen(text));
    return access_rights(&request->service->access, &hash, EVERY_NAMESPACE).is_known;
}

void guard_refuse_token(struct request *request)
{
    refuse(request, challenge(UNKNOWN_TOKEN));
}

bool guard_is_trusted(const struct request *request)
{
    return request->service->access.trusts_loopback && !head_why_foreign(request);
}

static struct refusal judge_token(struct request *request, enum role role, const char *ns)
{
    struct rights rights = rights_in(request, ns);
    if (!rights.is_known)
        return challenge(UNKNOWN_TOKEN);
    memcpy(request->caller.name, rights.name, sizeof rights.name);

    if (request->caller.token_in_path && rights.publishes_anywhere)
        return forbid("a token that can publish must not be in a URL, which ends up in logs and "
                      "stack traces; use a read-only one");
    if (role == ROLE_READER && !rights.can_read)
        return forbid("this token may not read this namespace");
    if (role == ROLE_PUBLISHER && !rights.can_publish)
        return forbid("this token may not publish to this namespace");
    return (struct refusal){0};
}

static struct refusal judge_reader(struct request *request, enum role role, const char *ns)
{
    struct access *access = &request->service->access;
    bool trusts_loopback = access->trusts_loopback;
    const char *why_foreign = trusts_loopback ? head_why_foreign(request) : NULL;
    if (trusts_loopback && !why_foreign) {
        request->is_private = true; /* Or a shared cache would give it to those whom we refuse. */
        return (struct refusal){0};
    }
    if (access_is_open(access, ns))
        return (struct refusal){0};
    if (guard_token(request))
        return judge_token(request, role, ns);
    if (why_foreign)
        return (struct refusal){MHD_HTTP_UNAUTHORIZED, why_foreign, true};
    if (role == ROLE_LISTER)
        return (struct refusal){0};
    return challenge("reading this needs a token; send it as Bearer or Basic, or set CLASSD_TOKEN");
}

static struct refusal judge(struct request *request)
{
    enum role role = request->route->role;
    const char *ns = request->target.ns ? request->target.ns : EVERY_NAMESPACE;
    if (role == ROLE_ANYONE)
        return (struct refusal){0};
    if (role != ROLE_PUBLISHER)
        return judge_reader(request, role, ns);
    if (!access_has_tokens(&request->service->access))
        return challenge("writing needs a token, and this server has none; start it with "
                         "CLASSD_ADMIN_TOKEN, or configure tokens");
    if (!guard_token(request))
        return challenge("writing needs a token; send it as Bearer or Basic, or set CLASSD_TOKEN");
    return judge_token(request, role, ns);
}

/* The edition is read first, so that rules which change meanwhile are looked at again. */
static struct refusal judge_if_changed(struct request *request)
{
    unsigned edition = request->service->access.edition;
    if (request->caller.edition == edition)
        return (struct refusal){0};
    struct refusal refusal = judge(request);
    if (!refusal.status)
        request->caller.edition = edition;
    return refusal;
}

bool guard_admit(struct request *request)
{
    struct refusal refusal = judge_if_changed(request);
    if (refusal.status)
        refuse(request, refusal);
    return !refusal.status;
}

void guard_reconsider(struct request *request)
{
    struct refusal refusal = judge_if_changed(request);
    if (!refusal.status)
        return;
    request_drop_reply(request);
    refuse(request, refusal);
}

bool guard_has_revoked(struct request *request)
{
    return judge_if_changed(request).status != 0;
}

bool guard_may_read(struct request *request, const char *ns)
{
    return access_is_open(&request->service->access, ns) || guard_is_insider(request, ns);
}

bool guard_is_insider(struct request *request, const char *ns)
{
    return guard_is_trusted(request) || (guard_token(request) && rights_in(request, ns).can_read);
}

static struct refusal judge_insider(struct request *request)
{
    if (guard_is_trusted(request))
        return (struct refusal){0};
    if (!access_has_tokens(&request->service->access))
        return challenge("this needs a token even where anyone may read, and this server has none; "
                         "start it with CLASSD_ADMIN_TOKEN, or configure tokens");
    if (!guard_token(request))
        return challenge("this needs a token even where anyone may read; send it as Bearer or "
                         "Basic, or set CLASSD_TOKEN");
    return judge_token(request, ROLE_READER, request->target.ns);
}

bool guard_admit_insider(struct request *request)
{
    struct refusal refusal = judge_insider(request);
    if (refusal.status)
        refuse(request, refusal);
    return !refusal.status;
}

bool guard_may_publish(struct request *request, const char *ns)
{
    return guard_token(request) && rights_in(request, ns).can_publish;
}
