#include "server/http/counting.h"

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "server/http/guard.h"

/* A 400 may quote any part of a stranger's request, and the other causes a part of the target. */
static bool may_quote_token(struct request *request)
{
    const struct target *target = &request->target;
    const char *parts[] = {target->selector, target->loader, target->sha256, target->name};
    bool may = request->status == MHD_HTTP_BAD_REQUEST;
    for (size_t i = 0; !may && i < CLD_COUNT_OF(parts); i++)
        may = parts[i] && guard_knows_token(request, parts[i]);
    return may;
}

/* The guard refuses before the namespace is looked up, so that it reveals none. */
static void count_refusal(struct request *request)
{
    const char *name = request->target.ns;
    struct namespace *ns = name ? catalog_find(request->service->catalog, name) : NULL;
    if (!ns)
        return;
    const char *told = MHD_get_response_header(request->response, "Classd-Error");
    char *cause = cld_copy_text(
        told && !may_quote_token(request) ? told : MHD_get_reason_phrase_for(request->status));
    cld_percent_decode(cause);
    traffic_count(&ns->traffic, TRAFFIC_REQUESTS, 1);
    traffic_count(&ns->traffic, TRAFFIC_REFUSED, 1);
    /* The name of another team's token would tell of that team's namespaces. */
    refusals_note(&ns->traffic.refusals, request->status, cause,
                  guard_is_insider(request, name) ? request->caller.name : "");
    free(cause);
}

static void count_answer(const struct request *request)
{
    struct traffic *traffic = &request->ns->traffic;
    traffic_count(traffic, TRAFFIC_REQUESTS, 1);
    if (request->is_miss)
        traffic_count(traffic, TRAFFIC_MISSES, 1);
    else if (request->status >= MHD_HTTP_INTERNAL_SERVER_ERROR)
        traffic_count(traffic, TRAFFIC_ERRORS, 1);
    else
        traffic_count(traffic, TRAFFIC_BYTES, request->body_bytes);
}

void count_request(struct request *request)
{
    if (request->is_api)
        return;
    if (request->status / 100 == 4 && !request->is_miss)
        count_refusal(request);
    else if (request->ns)
        count_answer(request);
}
