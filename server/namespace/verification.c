/*
 * Reading every blob is slow, so changes go on meanwhile, and a collection then looks like a loss.
 * But the record drops a blob before the blob goes. So a loss counts only if the log has lost no
 * entry by the end of the round that found it. A later round reads only what was not sound.
 */
#include "server/namespace/verification.h"

#include <string.h>

#include "loader/base/memory.h"
#include "loader/base/parallel.h"
#include "loader/store/contents.h"
#include "server/namespace/change.h"
#include "server/namespace/sync.h"
#include "server/runtime/log.h"

enum {
    MAX_ROUNDS = 5,
    BLOBS_AT_A_TIME = 8, /* Of a shared origin, where most of the time is waiting. */
};

/* A blob to look at, under the first name that it is known by. */
struct subject {
    cld_digest digest;
    char *use;
    const cld_log_page *page; /* If it is one. */
};

struct inspection {
    struct namespace *ns;
    bool restores_losses; /* Not in the first round, whose losses may be garbage by now. */

    struct lock lock; /* Guards these three while several threads look. */
    json_t *verdicts; /* By digest: true once sound, and false if only seen in this round. */
    cld_list mended;
    cld_list problems;

    /* Of one round. */
    cld_record record;
    struct inventory stored;
    struct subject *subjects;
    size_t subject_count;
    size_t snapshots;
    struct tally copied;
};

/* A failure that may pass ends the inspection. Any other is a finding. */
static cld_status note_failure(struct inspection *inspection, cld_status status,
                               const cld_error *err)
{
    if (status == CLD_OK || origin_may_recover(status))
        return status;
    cld_list_add(&inspection->problems, err->message);
    return CLD_OK;
}

static int by_digest(const void *digest, const void *item)
{
    return strcmp(((const cld_digest *)digest)->hex,
                  ((const struct stored_blob *)item)->blob.digest.hex);
}

/* Lends the part of an inventory that is about one blob. */
static struct inventory part_of(const struct inventory *all, const cld_digest *digest)
{
    struct inventory part = {0};
    if (all->count > 0)
        part.items = bsearch(digest, all->items, all->count, sizeof *all->items, by_digest);
    if (!part.items)
        return part;
    while (part.items > all->items && by_digest(digest, part.items - 1) == 0)
        part.items--;
    while (part.items + part.count < all->items + all->count &&
           by_digest(digest, part.items + part.count) == 0)
        part.count++;
    return part;
}

/* Under `writing`, since a change or a collection would take the page away if it is not theirs. */
static cld_status write_page(struct namespace *ns, const cld_log_page *page, cld_error *err)
{
    cld_bytes *text = cld_log_page_render(page);
    cld_blob blob;
    lock_take(&ns->writing);
    cld_status status = cld_log_find_page(&namespace_record(ns)->log, &page->digest, 0)
                            ? cld_store_add_bytes(&blob, ns->store, text, err)
                            : cld_fail(err, CLD_NOT_FOUND, "it has left the log");
    cld_store_confirm_added(ns->store);
    lock_release(&ns->writing);
    cld_bytes_release(&text);
    return status;
}

/* `err` comes in with what the origin's own verify could not mend. */
static cld_status restore(cld_list *mended, const struct inspection *inspection,
                          const struct subject *subject, const struct inventory *listed,
                          cld_error *err)
{
    struct namespace *ns = inspection->ns;
    cld_error fault = *err;
    if (!subject->page && (fault.status != CLD_NOT_FOUND ||
                           cld_store_check(ns->store, &subject->digest, &(cld_error){0}) != CLD_OK))
        return fault.status;
    cld_status status = subject->page ? write_page(ns, subject->page, err) : CLD_OK;
    if (status == CLD_OK && fault.status == CLD_NOT_FOUND)
        status =
            origin_put_one(ns->origin, &subject->digest, inspection->record.generation, 0, err);
    else if (status == CLD_OK)
        status = ns->origin->kind->verify(mended, ns->origin, listed, err);
    if (status != CLD_OK) {
        cld_fail_in(err, "%s, and could not be mended", fault.message);
        return cld_fail_as(err, fault.status);
    }
    const char *source = subject->page ? "memory" : "this replica's copy";
    if (fault.status == CLD_NOT_FOUND || mended->count == 0)
        cld_list_adopt(mended, cld_format("%s; written again from %s", fault.message, source));
    return CLD_OK;
}

static cld_status inspect_one_of(void *context, size_t index, cld_error *err)
{
    struct inspection *inspection = context;
    const struct subject *subject = &inspection->subjects[index];
    struct origin *origin = inspection->ns->origin;
    struct inventory listed = part_of(&inspection->stored, &subject->digest);
    cld_list mended = {0};
    cld_status status =
        listed.count ? origin->kind->verify(&mended, origin, &listed, err) : CLD_NOT_FOUND;
    if (status == CLD_NOT_FOUND)
        cld_fail(err, CLD_NOT_FOUND, "missing from %s", origin->kind->name);
    if (inspection->restores_losses && (status == CLD_NOT_FOUND || status == CLD_CORRUPT))
        status = restore(&mended, inspection, subject, &listed, err);
    if (status != CLD_OK)
        cld_fail_in(err, "blob %s (%s)", subject->digest.hex, subject->use);

    lock_take(&inspection->lock);
    for (size_t i = 0; i < mended.count; i++) {
        char *line =
            cld_format("blob %s (%s): %s", subject->digest.hex, subject->use, mended.items[i]);
        log_line("warning", "%s: %s", inspection->ns->name, line);
        cld_list_adopt(&inspection->mended, line);
    }
    json_object_set_new(inspection->verdicts, subject->digest.hex, json_boolean(status == CLD_OK));
    status = note_failure(inspection, status, err);
    lock_release(&inspection->lock);
    cld_list_clear(&mended);
    return status;
}

static void add_subject(struct inspection *inspection, const cld_digest *digest, const char *use,
                        const cld_log_page *page)
{
    if (json_object_get(inspection->verdicts, digest->hex))
        return;
    json_object_set_new(inspection->verdicts, digest->hex, json_false());
    *CLD_PUSH(inspection->subjects, inspection->subject_count) =
        (struct subject){*digest, cld_copy_text(use), page};
}

static void clear_subjects(struct inspection *inspection)
{
    while (inspection->subject_count > 0)
        free(inspection->subjects[--inspection->subject_count].use);
    free(inspection->subjects);
    inspection->subjects = NULL;
}

static cld_status inspect_subjects(struct inspection *inspection, cld_error *err)
{
    size_t threads = inspection->ns->origin->kind->is_shared ? BLOBS_AT_A_TIME : 1;
    cld_status status =
        cld_parallel(inspection->subject_count, threads, inspect_one_of, inspection, err);
    clear_subjects(inspection);
    return status;
}

static cld_status add_contents(struct inspection *inspection, const cld_digest *id, cld_error *err)
{
    cld_contents contents;
    cld_status status =
        cld_contents_load(&contents, inspection->ns->store, &inspection->record, id, err);
    if (status != CLD_OK)
        return json_is_true(json_object_get(inspection->verdicts, id->hex))
                   ? note_failure(inspection, status, err)
                   : CLD_OK;
    for (size_t i = 0; i < contents.count; i++) {
        char *use = cld_format("%s in snapshot %.12s", contents.uses[i].name, id->hex);
        add_subject(inspection, &contents.uses[i].blob.digest, use, NULL);
        free(use);
    }
    cld_contents_clear(&contents);
    return CLD_OK;
}

static cld_status inspect_record(struct inspection *inspection, cld_error *err)
{
    const cld_log *log = &inspection->record.log;
    for (size_t i = 0; i < log->page_count; i++)
        if (*log->pages[i]->digest.hex)
            add_subject(inspection, &log->pages[i]->digest, "a page of the log", log->pages[i]);

    cld_list ids = {0};
    cld_record_snapshots(&ids, &inspection->record);
    inspection->snapshots = ids.count;
    cld_digest id;
    for (size_t i = 0; i < ids.count; i++) {
        cld_digest_parse(&id, ids.items[i]);
        char *use = cld_format("the description of snapshot %.12s", id.hex);
        add_subject(inspection, &id, use, NULL);
        free(use);
    }
    cld_status status = inspect_subjects(inspection, err);
    for (size_t i = 0; status == CLD_OK && i < ids.count; i++) {
        cld_digest_parse(&id, ids.items[i]);
        status = add_contents(inspection, &id, err);
    }
    cld_list_clear(&ids);
    return status == CLD_OK ? inspect_subjects(inspection, err) : status;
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
        if (json_object_get(inspection->verdicts, digest->hex))
            continue;
        cld_status verdict = cld_store_check(copy->copy, digest, err);
        if (verdict != CLD_OK && verdict != CLD_NOT_FOUND)
            status = note_failure(inspection,
                                  cld_fail_in(err, "blob %s (in no snapshot)", digest->hex), err);
    }
    free(all.items);
    return status;
}

static void forget_findings(struct inspection *inspection)
{
    const char *digest;
    json_t *verdict;
    void *next;
    json_object_foreach_safe(inspection->verdicts, next, digest,
                             verdict) if (json_is_false(verdict))
        json_object_del(inspection->verdicts, digest);
    cld_list_clear(&inspection->problems);
    inspection->copied = (struct tally){0};
}

/* Takes up the origin's record, once no change is half made. */
static cld_status refresh(struct namespace *ns, cld_error *err)
{
    struct change change = {.ns = ns};
    change_begin(&change);
    cld_status status = sync_refresh(ns, err);
    change_end(&change);
    return status;
}

/* Sets `losses` to the log's, as of the record that it went by. */
static cld_status run_round(uint64_t *losses, struct inspection *inspection, cld_error *err)
{
    struct origin *origin = inspection->ns->origin;
    forget_findings(inspection);
    CLD_TRY(note_failure(inspection, refresh(inspection->ns, err), err));
    *losses = namespace_mark_and_record(&inspection->record, inspection->ns).losses;
    cld_status status =
        note_failure(inspection, origin->kind->list(&inspection->stored, origin, err), err);
    if (status == CLD_OK)
        status = inspect_record(inspection, err);
    if (status == CLD_OK)
        status = inspect_rest_of_copy(inspection, err);
    clear_subjects(inspection);
    free(inspection->stored.items);
    inspection->stored = (struct inventory){0};
    cld_record_clear(&inspection->record);
    return status;
}

static cld_status run_rounds(struct inspection *inspection, cld_error *err)
{
    struct namespace *ns = inspection->ns;
    for (unsigned round = 0; round < MAX_ROUNDS; round++) {
        uint64_t losses;
        inspection->restores_losses = round > 0;
        CLD_TRY(run_round(&losses, inspection, err));
        if (inspection->problems.count == 0)
            return CLD_OK;
        if (round == 0)
            continue;
        cld_status status = refresh(ns, err);
        if (origin_may_recover(status))
            return status;
        if (namespace_mark(ns).losses == losses)
            return CLD_OK;
    }
    return cld_fail(err, CLD_CONFLICT, "%s was collected %d times while it was read; try again",
                    ns->name, MAX_ROUNDS - 1);
}

/* A replica that was behind for want of a blob has all of them now. */
static void catch_up(struct namespace *ns)
{
    if (!ns->origin->kind->is_shared || namespace_serves_current(ns))
        return;
    lock_take(&ns->writing);
    sync_reopen(ns, &(cld_error){0});
    lock_release(&ns->writing);
}

cld_status verify_namespace(json_t **report, struct namespace *ns, cld_error *err)
{
    struct inspection inspection = {.ns = ns, .lock = LOCK_INITIALIZER, .verdicts = json_object()};
    cld_status status = run_rounds(&inspection, err);
    bool is_whole = inspection.problems.count == 0;
    if (status == CLD_OK && is_whole)
        catch_up(ns);
    if (status == CLD_OK) {
        cld_list_sort_unique(&inspection.mended);
        cld_list_sort_unique(&inspection.problems);
        *report = json_pack(
            "{s:s, s:b, s:I, s:I, s:I, s:o, s:o}", "name", ns->name, "ok", is_whole, "snapshots",
            (json_int_t)inspection.snapshots, "blobs", (json_int_t)inspection.copied.blobs, "bytes",
            (json_int_t)inspection.copied.bytes, "mended", cld_json_from_list(&inspection.mended),
            "problems", cld_json_from_list(&inspection.problems));
    }
    cld_list_clear(&inspection.mended);
    cld_list_clear(&inspection.problems);
    json_decref(inspection.verdicts);
    return status;
}
