/* Looking after the store. */
#include <string.h>

#include "loader/base/limits.h"
#include "server/namespace/collection.h"
#include "server/namespace/refs.h"
#include "server/namespace/retention.h"
#include "server/namespace/status.h"
#include "server/namespace/verification.h"
#include "server/routes/writing.h"

void post_gc(struct request *request)
{
    struct change change;
    const char *dry_run = "false";
    if (!request_argument(&dry_run, request, "dry_run") || !prepare_change(&change, request))
        return;
    json_t *report = NULL;
    cld_error err;
    /* Any other value errs on the side that removes nothing. */
    if (collect_garbage(&report, &change, 0, strcmp(dry_run, "false") != 0, &err) != CLD_OK)
        reply_error(request, &err);
    else
        reply_json(request, MHD_HTTP_OK, report);
}

void post_verify(struct request *request)
{
    struct change change;
    if (!prepare_change(&change, request))
        return;
    json_t *report = NULL;
    cld_error err;
    if (verify_namespace(&report, change.ns, &err) != CLD_OK)
        reply_error(request, &err);
    else
        reply_json(request, MHD_HTTP_OK, report);
}

/* Replies and returns false for a value that is neither, since a guess could destroy. */
static bool read_purge(bool *out, struct request *request)
{
    const char *value = "false";
    if (!request_argument(&value, request, "purge"))
        return false;
    *out = strcmp(value, "true") == 0;
    if (!*out && strcmp(value, "false") != 0)
        reply_problem(request, MHD_HTTP_BAD_REQUEST, "purge is true or false");
    return !request->response;
}

static cld_status read_days(uint64_t *out, const struct request *request, cld_error *err)
{
    json_t *body = NULL;
    json_int_t days = -1;
    if (request->body.size > 0)
        CLD_TRY(cld_json_parse(&body, request->body.data, request->body.size, "body", err));
    bool is_sound = json_unpack(body, "{s:I !}", "retention_days", &days) == 0 && days >= 0 &&
                    days <= CLD_MAX_RETENTION_DAYS;
    json_decref(body);
    *out = (uint64_t)days;
    return is_sound
               ? CLD_OK
               : cld_fail(err, CLD_INVALID, "give only retention_days, a whole number from 0 to %d",
                          CLD_MAX_RETENTION_DAYS);
}

void put_retention(struct request *request)
{
    struct change change;
    bool purges;
    if (!read_purge(&purges, request) || !prepare_change(&change, request))
        return;
    uint64_t days = 0, previous = 0;
    cld_list expiring = {0};
    cld_error err;
    change_begin(&change);
    cld_status status = read_days(&days, request, &err);
    if (status == CLD_OK)
        while (change_attempt(&change, &status, &err))
            status = change_retention(&previous, &expiring, &change, days, purges, &err);
    if (status == CLD_OK) {
        json_t *report = namespace_retention(change.ns);
        json_object_set_new(report, "previous", json_integer((json_int_t)previous));
        json_object_set_new(report, "expiring", cld_json_from_list(&expiring));
        reply_json(request, MHD_HTTP_OK, report);
    } else if (expiring.count > 0 && !purges) {
        reply_problem_with(request, MHD_HTTP_CONFLICT, err.message,
                           json_pack("{s:o}", "expiring", cld_json_from_list(&expiring)));
    } else {
        reply_error(request, &err);
    }
    change_end(&change);
    cld_list_clear(&expiring);
}

static cld_status retire(json_t **report, struct change *change, cld_error *err)
{
    cld_status status;
    change_begin(change);
    while (change_attempt(change, &status, err))
        status = change_delete(change, err);
    if (status == CLD_OK)
        *report = namespace_retention(change->ns);
    change_end(change);
    return status;
}

void delete_namespace(struct request *request)
{
    struct change change;
    bool purges;
    if (!read_purge(&purges, request) || !prepare_change(&change, request))
        return;
    json_t *report = NULL;
    cld_error err;
    cld_status status = purges ? purge_namespace(&change, &err) : retire(&report, &change, &err);
    if (purges && status == CLD_OK)
        fleet_purge(request->service->fleet, change.ns->name);
    if (status != CLD_OK)
        reply_error(request, &err);
    else
        reply_json(request, MHD_HTTP_OK,
                   purges ? json_pack("{s:s}", "name", change.ns->name) : report);
}
