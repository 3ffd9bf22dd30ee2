#include "server/namespace/publication.h"

#include "loader/base/memory.h"
#include "loader/import/advice.h"
#include "loader/pack/build.h"
#include "server/namespace/leases.h"
#include "server/namespace/refs.h"
#include "server/namespace/signatures.h"

static void clear_attempt(struct publication *publication)
{
    cld_description_clear(&publication->description);
    cld_import_clear(&publication->import);
    cld_list_clear(&publication->missing);
    json_decref(publication->errors);
    cld_snapshot_release(&publication->snapshot);
    *publication = (struct publication){.change = publication->change,
                                        .promotion = publication->promotion,
                                        .import.store = publication->change.ns->store};
}

bool publication_attempt(struct publication *publication, cld_status *status, cld_error *err)
{
    if (!change_attempt(&publication->change, status, err))
        return false;
    clear_attempt(publication);
    *status = change_check_publishable(&publication->change, err);
    return *status == CLD_OK;
}

void publication_end(struct publication *publication)
{
    clear_attempt(publication);
    change_end(&publication->change);
}

cld_digest publication_base(const struct publication *publication)
{
    const struct change *change = &publication->change;
    return *change->previous.hex ? change->previous : change->next.current;
}

cld_status publication_start_from_base(struct publication *publication, cld_error *err)
{
    struct namespace *ns = publication->change.ns;
    cld_digest base = publication_base(publication);
    if (!*base.hex)
        return CLD_OK;
    /* A replica is sure to have only the current one. */
    if (publication->change.pin)
        CLD_TRY(origin_fetch_one(ns->origin, &base, err));
    return cld_description_load(&publication->description, ns->store, &base, err);
}

bool publication_base_is_behind(const struct publication *publication)
{
    const struct change *change = &publication->change;
    const cld_record *record = &change->next;
    if (!change->pin || !*change->previous.hex || !*record->current.hex ||
        cld_digest_equal(&change->previous, &record->current))
        return false;
    const cld_log_entry *pinned = cld_record_last_move(record, change->pin);
    return !pinned || pinned->number < cld_record_last_move(record, NULL)->number;
}

/* Adds to `blobs` the digests of all that it needs. Both lists are sorted. */
static cld_status find_missing(cld_list *blobs, struct publication *publication, cld_error *err)
{
    struct namespace *ns = publication->change.ns;
    size_t count;
    cld_blob_use *needs = cld_description_uses(&count, &publication->description);
    if (publication->promotion)
        cld_blob_uses_add_archives(&needs, &count, &publication->promotion->archives);
    for (size_t i = 0; i < count; i++)
        cld_list_add(blobs, needs[i].blob.digest.hex);
    cld_list_sort_unique(blobs);
    cld_status status = origin_fetch(ns->origin, blobs, err);
    for (size_t i = 0; status == CLD_OK && i < count; i++)
        if (!cld_store_has(ns->store, &needs[i].blob))
            cld_list_add(&publication->missing, needs[i].blob.digest.hex);
    free(needs);
    cld_list_sort_unique(&publication->missing);
    return status;
}

static cld_status pass_check(struct publication *publication, cld_error *err)
{
    json_t *report = NULL;
    CLD_TRY(cld_check(&report, publication->snapshot, publication->check, err));
    if (json_is_null(json_object_get(report, "jdk")))
        cld_list_add(&publication->import.warnings,
                     "the server has no JDK, so references to one were not checked");
    json_t *findings = json_object_get(report, "findings");
    size_t errors = (size_t)json_integer_value(json_object_get(report, "errors"));
    while (json_array_size(findings) > errors)
        json_array_remove(findings, json_array_size(findings) - 1);
    publication->errors = errors ? json_incref(findings) : NULL;
    json_decref(report);
    return errors
               ? cld_fail(err, CLD_CONFLICT, "the check found %zu error%s, so nothing is published",
                          errors, errors == 1 ? "" : "s")
               : CLD_OK;
}

static cld_status move_ref(struct publication *publication, cld_error *err)
{
    struct change *change = &publication->change;
    const struct promotion *promotion = publication->promotion;
    cld_snapshot *snapshot = publication->snapshot;
    enum event event = promotion ? EVENT_PROMOTE : EVENT_PUBLISH;
    if (promotion && !cld_digest_equal(&snapshot->id, &promotion->id))
        return cld_fail(err, CLD_CONFLICT,
                        "here the description makes snapshot %.12s, and not %.12s; is it the right "
                        "one, and do both servers have the same version of classd?",
                        snapshot->id.hex, promotion->id.hex);
    CLD_TRY(change_begin_move(change, snapshot, event, err));
    CLD_TRY(change_add_own_signature(change, &snapshot->id, NULL, err));
    if (promotion)
        CLD_TRY(promotion_attach(&publication->import.warnings, change, promotion, err));
    return change_commit_move(change, snapshot, event, err);
}

static cld_status build_and_advance(struct publication *publication, cld_error *err)
{
    struct namespace *ns = publication->change.ns;
    CLD_TRY(cld_snapshot_build(&publication->snapshot, &publication->description, ns->store, err));
    if (publication->check)
        CLD_TRY(pass_check(publication, err));
    CLD_TRY(move_ref(publication, err));
    cld_advise(&publication->import, publication->snapshot);
    if (!publication->change.pin)
        namespace_note_import(ns, &publication->import.warnings, NULL);
    return CLD_OK;
}

cld_status publication_commit(struct publication *publication, const cld_digest *request,
                              cld_error *err)
{
    struct namespace *ns = publication->change.ns;
    CLD_TRY(cld_description_settle(&publication->description, err));
    cld_list blobs = {0};
    cld_status status = find_missing(&blobs, publication, err);
    if (publication->missing.count > 0) {
        leases_take(&ns->leases, request, &blobs, publication->change.now);
        status = cld_fail(err, CLD_CONFLICT,
                          "the server lacks %zu of the blobs, or has them in another size; upload "
                          "those in \"missing\", and repeat this request",
                          publication->missing.count);
    } else if (status == CLD_OK && (status = build_and_advance(publication, err)) == CLD_OK) {
        leases_end(&ns->leases, request, &blobs);
    }
    cld_list_clear(&blobs);
    return status;
}

static cld_status keep_blob(struct change *change, cld_draft *draft, cld_error *err)
{
    struct namespace *ns = change->ns;
    CLD_TRY(change_check_publishable(change, err));
    /* Other servers find a namespace by its record, and collect it even if no publish comes. */
    if (namespace_record(ns)->revision == 0)
        CLD_TRY(change_commit(change, NULL, err));
    cld_blob blob;
    CLD_TRY(cld_store_keep(&blob, ns->store, draft, err));
    cld_store_confirm_added(ns->store);
    leases_note_upload(&ns->leases, &blob.digest, change->now);
    return CLD_OK;
}

cld_status receive_blob(struct change *change, cld_draft *draft, cld_error *err)
{
    cld_status status;
    change_begin(change);
    while (change_attempt(change, &status, err))
        status = keep_blob(change, draft, err);
    uint64_t generation = namespace_record(change->ns)->generation;
    change_end(change);
    CLD_TRY(status);
    /* The publish may come through another replica. */
    return origin_put_one(change->ns->origin, &draft->digest, generation, generation, err);
}
