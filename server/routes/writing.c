#include "server/routes/writing.h"

#include <string.h>

#include "loader/base/memory.h"
#include "server/http/guard.h"
#include "server/namespace/signatures.h"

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

json_t *change_outcome(const struct change *change)
{
    const cld_record *record = namespace_record(change->ns);
    return json_pack("{s:s, s:I, s:o*}", "name", change->ns->name, "revision",
                     (json_int_t)record->revision, "canary_ended",
                     record->canary.percent ? NULL : cld_canary_to_json(&change->previous_canary));
}

json_t *change_report(const struct change *change, const cld_digest *id)
{
    json_t *report = change_outcome(change);
    json_object_update_new(report, json_pack("{s:s*, s:s, s:s?, s:b}", "pin", change->pin,
                                             "snapshot", id->hex, "previous",
                                             *change->previous.hex ? change->previous.hex : NULL,
                                             "changed", !cld_digest_equal(id, &change->previous)));
    return report;
}

void reply_changed(struct request *request, const struct change *change, json_t *report)
{
    cld_digest id;
    cld_digest_parse(&id, cld_json_text_at(report, "snapshot"));
    reply_json(request, *change->previous.hex ? MHD_HTTP_OK : MHD_HTTP_CREATED, report);
    reply_snapshot_tag(request, &id);
}

void warn_of_new_loader(struct publication *publication, const char *name)
{
    static const char *const standard[] = {"bootstrap", "ext", "app"};
    for (size_t i = 0; i < CLD_COUNT_OF(standard); i++)
        if (strcmp(name, standard[i]) == 0)
            return;
    if (!cld_description_find(&publication->description, name))
        cld_list_adopt(&publication->import.warnings,
                       cld_format("%s: this created a new loader below app, and changed no other; "
                                  "if the name was a slip, roll back",
                                  name));
}

static bool gives_the_same_from_current(struct publication *publication, const char *loader,
                                        json_t *patch)
{
    const struct change *change = &publication->change;
    cld_description other = {0};
    cld_error err;
    bool is_the_same =
        cld_description_load(&other, change->ns->store, &change->next.current, &err) == CLD_OK &&
        cld_description_patch(&other, loader, patch, &err) == CLD_OK &&
        cld_description_settle(&other, &err) == CLD_OK &&
        cld_description_settle(&publication->description, &err) == CLD_OK;
    if (is_the_same) {
        json_t *ours = cld_description_to_json(&publication->description);
        json_t *theirs = cld_description_to_json(&other);
        is_the_same = json_equal(ours, theirs);
        json_decref(theirs);
        json_decref(ours);
    }
    cld_description_clear(&other);
    return is_the_same;
}

void warn_of_old_base(struct publication *publication, const char *loader, json_t *patch)
{
    const struct change *change = &publication->change;
    if (publication_base_is_behind(publication) &&
        !(patch && gives_the_same_from_current(publication, loader, patch)))
        cld_list_adopt(
            &publication->import.warnings,
            cld_format("this keeps the other loaders and settings of @%s, which is older "
                       "than the current snapshot, %.12s; for that one's, move the pin "
                       "there with classd pin, and publish again",
                       change->pin, change->next.current.hex));
}

static bool is_signed(const cld_record *record, const cld_digest *id)
{
    cld_list signers = {0};
    if (*id->hex)
        signers_of(&signers, record, id, NULL);
    bool has_signer = signers.count > 0;
    cld_list_clear(&signers);
    return has_signer;
}

void warn_of_lost_signature(json_t *warnings, const cld_record *record, const cld_digest *id,
                            const cld_digest *replaced)
{
    if (!is_signed(record, id) && is_signed(record, replaced))
        json_array_append_new(warnings,
                              json_sprintf("%.12s is not signed, though %.12s is; a client "
                                           "with --trust will refuse it",
                                           id->hex, replaced->hex));
}

void warn_of_move(json_t *warnings, const struct change *change, const char *pin,
                  const cld_digest *previous)
{
    const cld_record *record = &change->next;
    cld_digest id = cld_record_ref(record, pin);
    warn_of_lost_signature(warnings, record, &id, previous);
    if (pin && strcmp(pin, record->canary.pin) == 0)
        json_array_append_new(warnings,
                              json_sprintf("the canary follows @%s, so %u%% of the instances get "
                                           "this at their next start",
                                           pin, record->canary.percent));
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
