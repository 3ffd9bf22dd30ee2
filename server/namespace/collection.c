/*
 * The record drops a snapshot before its blobs go, so a crash in between leaves only garbage.
 *
 * No publish through this server can commit meanwhile, since it needs the same lock; one that is
 * still uploading holds a lease. One through another server is kept whole by the generations that
 * docs/store.md describes.
 */
#include "server/namespace/collection.h"

#include <inttypes.h>
#include <unistd.h>

#include "loader/base/memory.h"
#include "loader/store/contents.h"
#include "server/namespace/leases.h"
#include "server/namespace/renewal.h"

/* Some snapshots, and the blobs that they consist of. Both are sorted. */
struct survey {
    cld_list ids;
    cld_list blobs;
};

struct collection {
    struct change *change;
    bool dry_run;
    struct survey staying;
    struct survey leaving;
    struct tally freed;
};

static void clear_survey(struct survey *survey)
{
    cld_list_clear(&survey->ids);
    cld_list_clear(&survey->blobs);
}

/* Makes it the survey of the sorted `ids`. It reads only the new ones, unless some have gone. */
static cld_status update_survey(struct survey *survey, const cld_list *ids, struct origin *origin,
                                cld_error *err)
{
    cld_list gone = {0}, fresh = {0};
    cld_list_add_all_but(&gone, &survey->ids, ids);
    if (gone.count > 0)
        clear_survey(survey);
    cld_list_add_all_but(&fresh, ids, &survey->ids);
    cld_status status = origin_fetch(origin, &fresh, err);
    if (status == CLD_OK)
        status = cld_list_described_blobs(&survey->blobs, origin->copy, &fresh, err);
    if (status == CLD_OK) {
        cld_list_add_all(&survey->ids, &fresh);
        cld_list_sort_unique(&survey->ids);
    } else {
        clear_survey(survey);
    }
    cld_list_clear(&fresh);
    cld_list_clear(&gone);
    return status;
}

/* Fails if a description that stays cannot be read, since nothing could safely be removed then. */
static cld_status survey(struct collection *collection, const cld_record *before,
                         const cld_record *after, cld_error *err)
{
    struct origin *origin = collection->change->ns->origin;
    cld_list ids = {0}, expired = {0};
    cld_record_snapshots(&ids, after);
    cld_status status = update_survey(&collection->staying, &ids, origin, err);
    /* These only let young blobs go sooner. What cannot be read here goes when it is old. */
    if (status == CLD_OK && origin->kind->is_shared) {
        cld_record_list_lost(&expired, before, after);
        update_survey(&collection->leaving, &expired, origin, &(cld_error){0});
    }
    cld_list_clear(&expired);
    cld_list_clear(&ids);
    return status;
}

static void list_blobs(cld_list *out, const struct survey *survey, const cld_log *log)
{
    cld_list_add_all(out, &survey->blobs);
    cld_list_log_pages(out, log);
    cld_list_attached_blobs(out, log, 0);
    cld_list_sort_unique(out);
}

/*
 * A young blob that the record has never named is spared. That only saves some publish an upload:
 * the generations are what keeps it whole.
 */
static cld_status find_garbage(struct inventory *out, struct origin *origin, const cld_record *next,
                               const cld_list *live, const cld_list *was_live, cld_error *err)
{
    CLD_TRY(origin->kind->list(out, origin, err));
    size_t kept = 0;
    for (size_t i = 0; i < out->count; i++) {
        const struct stored_blob *item = &out->items[i];
        const cld_digest *digest = &item->blob.digest;
        bool has_successor = i + 1 < out->count && cld_digest_equal(digest, &item[1].blob.digest);
        bool is_needed = cld_sorted_list_contains(live, digest->hex) ||
                         (item->may_be_awaited && !cld_sorted_list_contains(was_live, digest->hex));
        if (item->generation < next->revision && (has_successor || !is_needed))
            out->items[kept++] = *item;
    }
    out->count = kept;
    return CLD_OK;
}

static cld_status sweep_folder(struct tally *freed, const struct change *change,
                               const cld_list *live, cld_error *err)
{
    struct origin *folder = change->ns->folder;
    struct inventory garbage = {0};
    cld_status status = find_garbage(&garbage, folder, &change->next, live, &(cld_list){0}, err);
    if (status == CLD_OK)
        status = folder->kind->remove(freed, folder, &garbage, err);
    free(garbage.items);
    return status;
}

/* A long retention that is only this server's setting is stored before another can undercut it. */
static bool is_worth_committing(const cld_record *next, const cld_record *stored)
{
    return next->log.count != stored->log.count ||
           (next->log.count > 0 && cld_record_retention(next, 0) > cld_record_retention(stored, 0));
}

static cld_status commit_and_remove(struct collection *collection, const struct inventory *garbage,
                                    const cld_list *live, cld_error *err)
{
    struct change *change = collection->change;
    struct origin *origin = change->ns->origin;
    bool is_shared = origin->kind->is_shared;
    if (is_shared && garbage->count > 0)
        change->next.generation = change->next.revision;
    else if (!is_worth_committing(&change->next, namespace_record(change->ns)))
        return origin->kind->remove(&collection->freed, origin, garbage, err);

    cld_status status = change_commit_in_place(change, err);
    if (status == CLD_NO_SPACE) {
        /* On a full disk the order must be the other one. What goes first has expired anyway. */
        change->confirm = NULL; /* It has agreed, and cannot refuse once blobs are gone. */
        CLD_TRY(
            sweep_folder(is_shared ? &(struct tally){0} : &collection->freed, change, live, err));
        status = change_commit_in_place(change, err);
    }
    if (status == CLD_OK && origin->kind->remove(&collection->freed, origin, garbage, err))
        return cld_fail_in(err, "the record is changed, but blobs are left for a later collection");
    return status;
}

/* Commits the change's record if its log is shorter, and frees what it does not need. */
static cld_status shrink(struct collection *collection, cld_error *err)
{
    struct change *change = collection->change;
    struct namespace *ns = change->ns;
    CLD_TRY(survey(collection, namespace_record(ns), &change->next, err));
    cld_list live = {0}, was_live = {0};
    leases_blobs(&live, &ns->leases, change->now);
    list_blobs(&live, &collection->staying, &change->next.log);
    list_blobs(&was_live, &collection->leaving, &namespace_record(ns)->log);

    struct inventory garbage = {0};
    cld_status status = find_garbage(&garbage, ns->origin, &change->next, &live, &was_live, err);
    for (size_t i = 0; collection->dry_run && i < garbage.count; i++)
        tally_add(&collection->freed, &garbage.items[i]);
    if (status == CLD_OK && !collection->dry_run)
        status = commit_and_remove(collection, &garbage, &live, err);
    if (status == CLD_OK && !collection->dry_run && ns->origin->kind->is_shared)
        status = sweep_folder(&(struct tally){0}, change, &live, err);
    free(garbage.items);
    cld_list_clear(&was_live);
    cld_list_clear(&live);
    return status;
}

static cld_status collect_once(json_t **report, struct collection *collection, uint64_t least_days,
                               cld_error *err)
{
    struct change *change = collection->change;
    const struct tally *freed = &collection->freed;
    collection->freed = (struct tally){0};
    CLD_TRY(renewal_apply(change, err));
    cld_record_expire(&change->next, change->now, least_days);
    cld_list expired = {0};
    cld_record_list_lost(&expired, namespace_record(change->ns), &change->next);
    cld_status status = shrink(collection, err);

    /* A failure may come after the commit. */
    bool has_expired =
        expired.count > 0 && namespace_record(change->ns)->log.count == change->next.log.count;
    if (!collection->dry_run && (freed->blobs > 0 || has_expired)) {
        change_audit(change, "gc", "snapshots=%zu blobs=%zu bytes=%" PRIu64, expired.count,
                     freed->blobs, freed->bytes);
        change->ns->events[EVENT_COLLECTED_BYTE] += freed->bytes;
    }
    if (status == CLD_OK)
        *report = json_pack("{s:s, s:b, s:o, s:I, s:I}", "name", change->ns->name, "dry_run",
                            collection->dry_run, "expired", cld_json_from_list(&expired), "blobs",
                            (json_int_t)freed->blobs, "bytes", (json_int_t)freed->bytes);
    cld_list_clear(&expired);
    return status;
}

/*
 * Reading every description is the slow part, so it is done before any change is kept waiting. So
 * is the wait for other replicas, which may just have been asked for what is about to expire.
 */
static void prepare(struct collection *collection, uint64_t least_days)
{
    struct namespace *ns = collection->change->ns;
    cld_record before = namespace_copy_record(ns);
    cld_record after = cld_record_copy(&before);
    cld_record_expire(&after, time(NULL), least_days);
    survey(collection, &before, &after, &(cld_error){0});

    cld_list expiring = {0};
    if (ns->origin->kind->is_shared && !collection->dry_run && !before.is_deleted &&
        cld_record_retention(&before, 0) > 0)
        cld_record_list_lost(&expiring, &before, &after);
    if (expiring.count > 0)
        sleep(RENEWAL_TRANSIT_SECONDS);
    cld_list_clear(&expiring);
    cld_record_clear(&after);
    cld_record_clear(&before);
}

static void end_collection(struct collection *collection)
{
    change_end(collection->change);
    clear_survey(&collection->staying);
    clear_survey(&collection->leaving);
}

cld_status collect_garbage(json_t **report, struct change *change, uint64_t least_days,
                           bool dry_run, cld_error *err)
{
    struct collection collection = {.change = change, .dry_run = dry_run};
    prepare(&collection, least_days);
    cld_status status;
    change_begin(change);
    while (change_attempt(change, &status, err))
        status = collect_once(report, &collection, least_days, err);
    end_collection(&collection);
    return status;
}

static cld_status purge_once(struct collection *collection, cld_error *err)
{
    struct change *change = collection->change;
    struct namespace *ns = change->ns;
    CLD_TRY(change_check_deletable(change, err));
    cld_record empty = {.revision = change->next.revision, .generation = change->next.generation};
    cld_record_clear(&change->next);
    change->next = empty;
    leases_clear(&ns->leases);
    cld_status status = shrink(collection, err);
    if (!namespace_has_history(ns)) {
        namespace_note_import(ns, &(cld_list){0}, NULL);
        change_audit(change, "purge", "previous=%s", change_previous(change));
    }
    return status;
}

cld_status purge_namespace(struct change *change, cld_error *err)
{
    struct collection collection = {.change = change};
    cld_status status;
    change_begin(change);
    while (change_attempt(change, &status, err))
        status = purge_once(&collection, err);
    end_collection(&collection);
    return status;
}
