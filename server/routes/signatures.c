/* Signatures: giving them out, taking them in, and whose a namespace insists on. */
#include "server/namespace/signatures.h"
#include "server/http/lookup.h"
#include "server/routes/writing.h"

json_t *signers_to_json(struct namespace *ns, const cld_digest *id, const char *archive)
{
    cld_record record = namespace_copy_record(ns);
    cld_list signers = {0};
    signers_of(&signers, &record, id, archive);
    json_t *json = cld_json_from_list(&signers);
    cld_list_clear(&signers);
    cld_record_clear(&record);
    return json;
}

/* A start is refused for a signature that is missing, so a replica first looks for new ones. */
enum need get_signatures(struct request *request)
{
    if (lookup_wants_news(request))
        return NEEDS_NEWS;
    if (!request->may_block)
        return NEEDS_THREAD;
    json_t *signatures = NULL;
    cld_error err;
    if (signatures_of(&signatures, request->ns, &request->snapshot->id, &err) != CLD_OK)
        return reply_failure(request, &err);
    reply_json(request, MHD_HTTP_OK, json_pack("{s:o}", "signatures", signatures));
    reply_header(request, "Classd-Snapshot", request->snapshot->id.hex);
    return NEEDS_NOTHING;
}

static json_t *signing_report(const struct change *change, const cld_digest *id)
{
    return change_outcome(change, json_pack("{s:s, s:b, s:o, s:o}", "snapshot", id->hex, "changed",
                                            change_has_logged(change), "signed_by",
                                            signers_to_json(change->ns, id, NULL), "archives",
                                            archives_to_json(change->ns, id)));
}

static void sign(struct request *request, const cld_digest *id, const json_t *signatures)
{
    struct change change;
    if (!prepare_change(&change, request))
        return;
    cld_error err;
    cld_status status;
    change_begin(&change);
    while (change_attempt(&change, &status, &err))
        status = change_sign(&change, id, signatures, &err);
    if (status != CLD_OK)
        reply_error(request, &err);
    else
        reply_json(request, MHD_HTTP_OK, signing_report(&change, id));
    change_end(&change);
}

void post_signatures(struct request *request)
{
    static const char *const keys[] = {"signatures", NULL};
    cld_digest id;
    json_t *body = read_snapshot_id(&id, request) ? read_body(request, keys) : NULL;
    const json_t *signatures = json_object_get(body, "signatures");
    if (json_array_size(signatures) > 0)
        sign(request, &id, signatures);
    else if (body)
        reply_problem(request, MHD_HTTP_BAD_REQUEST, "give a list of \"signatures\"");
    json_decref(body);
}

/* Replies and returns false if they are malformed. */
static bool read_key_ids(cld_list *out, struct request *request)
{
    static const char *const keys[] = {"trusted_keys", NULL};
    json_t *body = read_body(request, keys);
    const json_t *list = json_object_get(body, "trusted_keys");
    bool is_sound = json_is_array(list);
    for (size_t i = 0; is_sound && i < json_array_size(list); i++) {
        cld_digest id;
        if ((is_sound = cld_digest_parse(&id, json_string_value(json_array_get(list, i)))))
            cld_list_add(out, id.hex);
    }
    cld_list_sort_unique(out);
    if (body && !is_sound)
        reply_problem(request, MHD_HTTP_BAD_REQUEST,
                      "give \"trusted_keys\", a list with the SHA-256 of each public key in DER");
    json_decref(body);
    return is_sound;
}

/*
 * The refs, and what a rollback would go to. They are still served, but a client that trusts the
 * same keys would refuse them, and no ref can come back to them.
 */
static json_t *unsigned_refs(const struct change *change)
{
    const cld_record *record = &change->next;
    json_t *refs = json_array();
    cld_error ignored;
    if (*record->current.hex && change_check_signed(change, &record->current, NULL, &ignored))
        json_array_append_new(refs, json_string(change->ns->name));
    cld_place back;
    if (*record->current.hex && cld_record_previous(&back, record, NULL, &ignored) == CLD_OK &&
        change_check_signed(change, &back.snapshot, NULL, &ignored) != CLD_OK)
        json_array_append_new(refs, json_sprintf("%s@%.12s", change->ns->name, back.snapshot.hex));
    for (const cld_pin *pin = record->pins; pin < record->pins + record->pin_count; pin++)
        if (change_check_signed(change, &pin->snapshot, NULL, &ignored) != CLD_OK)
            json_array_append_new(refs, json_sprintf("%s@%s", change->ns->name, pin->name));
    return refs;
}

void put_trust(struct request *request)
{
    struct change change;
    cld_list ids = {0};
    if (read_key_ids(&ids, request) && prepare_change(&change, request)) {
        cld_error err;
        cld_status status;
        change_begin(&change);
        while (change_attempt(&change, &status, &err))
            status = change_trust(&change, &ids, &err);
        if (status != CLD_OK)
            reply_error(request, &err);
        else
            reply_json(request, MHD_HTTP_OK,
                       change_outcome(&change, json_pack("{s:o, s:o}", "trusted_keys",
                                                         cld_json_from_list(&ids), "unsigned",
                                                         unsigned_refs(&change))));
        change_end(&change);
    }
    cld_list_clear(&ids);
}
