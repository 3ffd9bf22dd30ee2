#include "server/namespace/verification.h"

#include "loader/base/memory.h"
#include "loader/store/contents.h"
#include "server/namespace/change.h"
#include "server/namespace/sync.h"
#include "server/runtime/log.h"

struct inspection {
    struct namespace *ns;
    bool holds_writing;
    cld_record record;
    cld_list stored;  /* The digests that the origin has. Sorted. */
    json_t *verdicts; /* By digest: whether the blob is whole. */
    cld_list problems;
    size_t snapshots;
    struct tally copied;
};

/* A failure that may pass ends the inspection. Any other is a finding. */
static cld_status note_failure(struct inspection *inspection, cld_status status,
                               const cld_error *err)
{
    if (status == CLD_OK || status == CLD_UNAVAILABLE || status == CLD_STARVED)
        return status;
    cld_list_add(&inspection->problems, err->message);
    return CLD_OK;
}

static cld_status note_verdict(struct inspection *inspection, const cld_digest *digest,
                               const char *use, cld_status status, cld_error *err)
{
    json_object_set_new(inspection->verdicts, digest->hex, json_boolean(status == CLD_OK));
    if (status != CLD_OK)
        cld_fail_in(err, "blob %s (%s)", digest->hex, use);
    return note_failure(inspection, status, err);
}

static cld_status check_blob(const struct inspection *inspection, const cld_digest *digest,
                             cld_error *err)
{
    struct origin *origin = inspection->ns->origin;
    if (!cld_sorted_list_contains(&inspection->stored, digest->hex))
        return cld_fail(err, CLD_NOT_FOUND, "missing from %s", origin->kind->name);
    return origin->kind->verify(origin, digest, err);
}

/* Each blob is reported once, under the first name that it is known by. */
static cld_status inspect_blob(struct inspection *inspection, const cld_digest *digest,
                               const char *use, cld_error *err)
{
    if (json_object_get(inspection->verdicts, digest->hex))
        return CLD_OK;
    return note_verdict(inspection, digest, use, check_blob(inspection, digest, err), err);
}

static cld_status inspect_page(struct inspection *inspection, const cld_log_page *page,
                               cld_error *err)
{
    cld_status status = check_blob(inspection, &page->digest, err);
    if (inspection->holds_writing && (status == CLD_NOT_FOUND || status == CLD_CORRUPT)) {
        log_line("warning", "%s: blob %s (a page of the log): %s; writing it again from memory",
                 inspection->ns->name, page->digest.hex, err->message);
        status = sync_mend_page(inspection->ns, page, err);
    }
    return note_verdict(inspection, &page->digest, "a page of the log", status, err);
}

static cld_status inspect_use(struct inspection *inspection, const cld_digest *digest,
                              const char *name, const cld_digest *id, cld_error *err)
{
    char *use = cld_format("%s snapshot %.12s", name, id->hex);
    cld_status status = inspect_blob(inspection, digest, use, err);
    free(use);
    return status;
}

static cld_status inspect_snapshot(struct inspection *inspection, const cld_digest *id,
                                   cld_error *err)
{
    CLD_TRY(inspect_use(inspection, id, "the description of", id, err));
    cld_contents contents;
    cld_status status =
        cld_contents_load(&contents, inspection->ns->store, &inspection->record, id, err);
    if (status != CLD_OK)
        return json_is_true(json_object_get(inspection->verdicts, id->hex))
                   ? note_failure(inspection, status, err)
                   : CLD_OK;
    for (size_t i = 0; status == CLD_OK && i < contents.count; i++) {
        char *name = cld_format("%s in", contents.uses[i].name);
        status = inspect_use(inspection, &contents.uses[i].blob.digest, name, id, err);
        free(name);
    }
    cld_contents_clear(&contents);
    return status;
}

static cld_status inspect_record(struct inspection *inspection, cld_error *err)
{
    const cld_log *log = &inspection->record.log;
    for (size_t i = 0; i < log->page_count; i++)
        if (*log->pages[i]->digest.hex)
            CLD_TRY(inspect_page(inspection, log->pages[i], err));

    cld_list ids = {0};
    cld_record_snapshots(&ids, &inspection->record);
    inspection->snapshots = ids.count;
    cld_status status = CLD_OK;
    for (size_t i = 0; status == CLD_OK && i < ids.count; i++) {
        cld_digest id;
        cld_digest_parse(&id, ids.items[i]);
        status = inspect_snapshot(inspection, &id, err);
    }
    cld_list_clear(&ids);
    return status;
}

static cld_status list_stored(struct inspection *inspection, cld_error *err)
{
    struct origin *origin = inspection->ns->origin;
    struct inventory all = {0};
    cld_status status = origin->kind->list(&all, origin, err);
    for (size_t i = 0; i < all.count; i++)
        cld_list_add(&inspection->stored, all.items[i].blob.digest.hex);
    free(all.items);
    return note_failure(inspection, status, err);
}

/* A later publish would trust the blobs of no snapshot by their names. */
static cld_status inspect_rest_of_copy(struct inspection *inspection, cld_error *err)
{
    struct origin *copy = inspection->ns->folder;
    struct inventory all = {0};
    cld_status status = note_failure(inspection, copy->kind->list(&all, copy, err), err);
    for (size_t i = 0; status == CLD_OK && i < all.count; i++) {
        const cld_digest *digest = &all.items[i].blob.digest;
        tally_add(&inspection->copied, &all.items[i]);
        if (!json_object_get(inspection->verdicts, digest->hex))
            status = note_verdict(inspection, digest, "in no snapshot",
                                  copy->kind->verify(copy, digest, err), err);
    }
    free(all.items);
    return status;
}

/* `refresh` is what came of reading the record. */
static cld_status inspect(json_t **report, struct namespace *ns, const cld_error *refresh,
                          bool holds_writing, cld_error *err)
{
    struct inspection inspection = {.ns = ns,
                                    .holds_writing = holds_writing,
                                    .record = namespace_copy_record(ns),
                                    .verdicts = json_object()};
    *err = *refresh;
    cld_status status = note_failure(&inspection, refresh->status, err);
    if (status == CLD_OK)
        status = list_stored(&inspection, err);
    if (status == CLD_OK)
        status = inspect_record(&inspection, err);
    if (status == CLD_OK)
        status = inspect_rest_of_copy(&inspection, err);
    if (status == CLD_OK) {
        cld_list_sort_unique(&inspection.problems);
        *report = json_pack(
            "{s:s, s:b, s:I, s:I, s:I, s:o}", "name", ns->name, "ok",
            inspection.problems.count == 0, "snapshots", (json_int_t)inspection.snapshots, "blobs",
            (json_int_t)inspection.copied.blobs, "bytes", (json_int_t)inspection.copied.bytes,
            "problems", cld_json_from_list(&inspection.problems));
    }
    cld_list_clear(&inspection.problems);
    cld_list_clear(&inspection.stored);
    json_decref(inspection.verdicts);
    cld_record_clear(&inspection.record);
    return status;
}

/* It is slow, so it keeps changes waiting only to confirm a loss: a collection looks like one. */
cld_status verify_namespace(json_t **report, struct namespace *ns, cld_error *err)
{
    struct change change = {.ns = ns};
    cld_error refresh;
    change_begin(&change);
    refresh.status = sync_refresh(ns, &refresh);
    change_end(&change);
    CLD_TRY(inspect(report, ns, &refresh, false, err));
    if (json_is_true(json_object_get(*report, "ok")))
        return CLD_OK;
    json_decref(*report);
    *report = NULL;

    change_begin(&change);
    refresh.status = sync_refresh(ns, &refresh);
    cld_status status = inspect(report, ns, &refresh, true, err);
    change_end(&change);
    return status;
}
