/* Which instances last started which snapshot. */
#include "loader/format/instance.h"
#include "server/fleet/census.h"
#include "server/http/guard.h"
#include "server/http/lookup.h"
#include "server/namespace/signatures.h"
#include "server/routes/routes.h"

enum {
    INSTANCES_PER_PAGE = 200,
};

static cld_status describe_fleet(json_t **out, struct request *request, size_t offset, size_t limit,
                                 cld_error *err)
{
    struct namespace *ns = request->ns;
    if (!shows_history(request, ns))
        return fail_no_namespace(ns->name, err);
    struct census census =
        census_take(request->service->fleet, ns, guard_may_publish(request, ns->name));
    const char *selector = request->target.selector;
    cld_status status = selector ? census_narrow(&census, selector, err) : CLD_OK;
    if (status == CLD_OK)
        *out = census_to_json(&census, offset, limit);
    census_clear(&census);
    return status;
}

enum need get_fleet(struct request *request)
{
    size_t offset = 0, limit = INSTANCES_PER_PAGE;
    if (!guard_admit_insider(request) || !request_page(&offset, &limit, request))
        return NEEDS_NOTHING;
    cld_error err;
    bool is_fresh = fleet_sync(request->service->fleet);
    if (is_fresh && lookup_is_in_doubt(request))
        is_fresh = lookup_consult_bucket(request, &err) == CLD_OK;

    json_t *census = NULL;
    if (describe_fleet(&census, request, offset, limit, &err) != CLD_OK)
        return reply_failure(request, &err);
    json_t *report = json_pack("{s:s, s:b}", "name", request->ns->name, "fresh", is_fresh);
    json_object_update_new(report, census);
    reply_json(request, MHD_HTTP_OK, report);
    return NEEDS_NOTHING;
}

/* Otherwise a canary that every instance refuses would look rolled out. */
static bool will_refuse(struct request *request)
{
    const char *trusted = request_header(request, CLD_TRUST_HEADER);
    if (!trusted)
        return false;
    cld_record record = namespace_copy_record(request->ns);
    cld_list signers = {0};
    signers_of(&signers, &record, &request->snapshot->id, NULL);
    bool is_trusted = false;
    for (size_t i = 0; i < signers.count; i++)
        is_trusted |=
            memmem(trusted, strlen(trusted), signers.items[i], CLD_SHORT_KEY_ID_LENGTH) != NULL;
    cld_list_clear(&signers);
    cld_record_clear(&record);
    return !is_trusted;
}

void note_start(struct request *request)
{
    if (!request->instance || will_refuse(request))
        return;
    const cld_digest *snapshot = &request->snapshot->id;
    const char *archive = request_header(request, CLD_ARCHIVE_HEADER);
    const struct start start = {
        .instance = request->instance,
        .java = start_version(request_header(request, CLD_JAVA_HEADER)),
        .client = start_version(request_header(request, CLD_CLIENT_HEADER)),
        .time = start_clock(),
        .snapshot = *snapshot,
        .has_archive = archive && strcmp(archive, snapshot->hex) == 0,
    };
    fleet_note(request->service->fleet, request->ns->name, &start);
}
