#include "server/routes/writing.h"

#include <string.h>

#include "loader/base/memory.h"
#include "server/http/guard.h"
#include "server/routes/slips.h"

/* A change may have waited for the lock, a check or the bucket since its token was last seen. */
static cld_status confirm_token(void *request, cld_error *err)
{
    if (guard_has_revoked(request))
        return cld_fail(err, CLD_CONFLICT, "the token was revoked before the change was made");
    return CLD_OK;
}

bool prepare_change(struct change *change, struct request *request)
{
    *change = (struct change){
        .ns = request->ns,
        .actor = request->caller.name,
        .client = request_client(request),
        .pin = request->target.selector,
        .if_match = request_header(request, MHD_HTTP_HEADER_IF_MATCH),
        .if_none_match = request_header(request, MHD_HTTP_HEADER_IF_NONE_MATCH),
        .confirm = confirm_token,
        .confirm_context = request,
    };
    if (!request_argument(&change->message, request, "message") ||
        !request_argument(&change->key, request, "key") ||
        !request_argument(&change->signature, request, "signature"))
        return false;
    if (change->message && !*change->message)
        change->message = NULL;
    if (!change->key != !change->signature) {
        reply_problem(request, MHD_HTTP_BAD_REQUEST, "key and signature go together");
        return false;
    }
    cld_error err;
    if (!change->ns &&
        catalog_enter(&change->ns, request->service->catalog, request->target.ns, &err))
        reply_error(request, &err);
    return change->ns != NULL;
}

bool read_snapshot_id(cld_digest *out, struct request *request)
{
    if (!cld_digest_parse(out, request->target.sha256))
        reply_problem(request, MHD_HTTP_BAD_REQUEST, "a snapshot's id is 64 hex digits");
    return !request->response;
}

json_t *read_body(struct request *request, const char *const *keys)
{
    if (request->body.size == 0)
        return json_object();
    json_t *body = NULL;
    cld_error err;
    if (cld_json_parse(&body, request->body.data, request->body.size, "body", &err) == CLD_OK &&
        cld_json_expect_keys(body, keys, &err) == CLD_OK)
        return body;
    json_decref(body);
    reply_error(request, &err);
    return NULL;
}

json_t *change_outcome(const struct change *change, json_t *more)
{
    const cld_record *record = namespace_record(change->ns);
    json_t *report =
        json_pack("{s:s, s:I, s:o*}", "name", change->ns->name, "revision",
                  (json_int_t)record->revision, "canary_ended",
                  record->canary.percent ? NULL : cld_canary_to_json(&change->previous_canary));
    json_object_update_new(report, more);
    return report;
}

json_t *change_report(const struct change *change, const cld_digest *id)
{
    return change_outcome(change, json_pack("{s:s*, s:s, s:s?, s:b}", "pin", change->pin,
                                            "snapshot", id->hex, "previous",
                                            *change->previous.hex ? change->previous.hex : NULL,
                                            "changed", !cld_digest_equal(id, &change->previous)));
}

void reply_changed(struct request *request, const struct change *change, json_t *report)
{
    cld_digest id;
    cld_digest_parse(&id, cld_json_text_at(report, "snapshot"));
    reply_json(request, *change->previous.hex ? MHD_HTTP_OK : MHD_HTTP_CREATED, report);
    reply_snapshot_tag(request, &id);
}

json_t *publication_report(const struct publication *publication)
{
    const struct change *change = &publication->change;
    json_t *report = change_report(change, &publication->snapshot->id);
    json_t *warnings = cld_json_from_list(&publication->import.warnings);
    const cld_record *record = &change->next;
    if (record->withheld_before == record->revision)
        json_array_append_new(
            warnings, json_string("this name was deleted; its earlier snapshots stay hidden, and "
                                  "its history has their ids for a rollback"));
    if (json_is_true(json_object_get(report, "changed")))
        warn_of_move(warnings, change, change->pin, &change->previous);
    if (change->pin && change->is_first)
        json_array_append_new(warnings, json_sprintf("this created the namespace %s, which has no "
                                                     "current snapshot until you promote one",
                                                     change->ns->name));
    json_object_set_new(report, "warnings", warnings);
    return report;
}

cld_status commit_requested(struct request *request, struct publication *publication,
                            cld_error *err)
{
    cld_digest digest = cld_digest_of(request->body.data, request->body.size);
    const char *checks = "false";
    cld_check_options options;
    if (!request_argument(&checks, request, "check") || !read_check_options(&options, request))
        return CLD_INVALID;
    publication->check = strcmp(checks, "false") != 0 ? &options : NULL;
    cld_status status = publication_commit(publication, &digest, err);
    publication->check = NULL;
    cld_list_clear(&options.ignore);
    if (publication->errors)
        reply_problem_with(request, MHD_HTTP_UNPROCESSABLE_CONTENT, err->message,
                           json_pack("{s:O}", "findings", publication->errors));
    else if (publication->missing.count > 0)
        reply_problem_with(
            request, MHD_HTTP_CONFLICT, err->message,
            json_pack("{s:o}", "missing", cld_json_from_list(&publication->missing)));
    else if (status == CLD_CORRUPT && !publication->snapshot)
        reply_problem(request, MHD_HTTP_UNSUPPORTED_MEDIA_TYPE, "%s", err->message);
    return status;
}
