#include "server/namespace/renewal.h"

#include "loader/base/clock.h"
#include "loader/base/table.h"
#include "loader/store/contents.h"

enum {
    REMEMBERED_MILLISECONDS = 3600 * 1000, /* Until a digest is worth looking into again. */
    RETRY_MILLISECONDS = 10 * 1000,
};

struct asked {
    cld_digest digest;
    uint64_t forget_at; /* 0 until the record has all that follows from it. */
    UT_hash_handle hh;
};

struct requests {
    uint64_t retry_at; /* For the one thread that stores. */
    struct lock lock;  /* Guards the table. Never held across I/O. */
    struct asked *table;
};

struct requests *requests_new(void)
{
    struct requests *requests = cld_alloc(sizeof *requests);
    *requests = (struct requests){.lock = LOCK_INITIALIZER};
    return requests;
}

void requests_free(struct requests *requests)
{
    CLD_TABLE_FREE(requests->table);
    free(requests);
}

void renewal_note(struct namespace *ns, const cld_digest *digest)
{
    struct requests *requests = ns->requests;
    struct asked *asked;
    lock_take(&requests->lock);
    HASH_FIND_STR(requests->table, digest->hex, asked);
    if (!asked) {
        asked = cld_alloc_zeroed(1, sizeof *asked);
        asked->digest = *digest;
        HASH_ADD_STR(requests->table, digest.hex, asked);
    }
    lock_release(&requests->lock);
}

static void list_unsettled(cld_list *out, struct requests *requests)
{
    lock_take(&requests->lock);
    for (const struct asked *asked = requests->table; asked; asked = asked->hh.next)
        if (!asked->forget_at)
            cld_list_add(out, asked->digest.hex);
    lock_release(&requests->lock);
    cld_list_sort_unique(out);
}

/* Also forgets those that were settled long ago, so that the next request notes them anew. */
static void settle(struct requests *requests, const cld_list *digests, uint64_t remembered_for)
{
    uint64_t now = cld_milliseconds();
    struct asked *asked, *next;
    lock_take(&requests->lock);
    HASH_ITER (hh, requests->table, asked, next) {
        if (cld_sorted_list_contains(digests, asked->digest.hex)) {
            asked->forget_at = now + remembered_for;
        } else if (asked->forget_at && now > asked->forget_at) {
            assert((asked == requests->table) == !asked->hh.prev); /* For the analyzer. */
            HASH_DEL(requests->table, asked);
            free(asked);
        }
    }
    lock_release(&requests->lock);
}

/* Adds those of the sorted `digests` that the snapshot lacks. A damaged one lacks them all. */
static cld_status list_lacking(cld_list *out, struct namespace *ns, const cld_record *record,
                               const cld_digest *id, const cld_list *digests, cld_error *err)
{
    cld_contents contents = {0};
    cld_status status = origin_fetch_one(ns->origin, id, err);
    if (status == CLD_OK)
        status = cld_contents_load(&contents, ns->store, record, id, err);
    cld_list blobs = {0};
    for (size_t i = 0; i < contents.count; i++)
        cld_list_add(&blobs, contents.uses[i].blob.digest.hex);
    cld_list_sort_unique(&blobs);
    cld_list_add_all_but(out, digests, &blobs);
    cld_list_clear(&blobs);
    cld_contents_clear(&contents);
    return status == CLD_UNAVAILABLE || status == CLD_STARVED ? status : CLD_OK;
}

/* What a ref's own snapshot has is asked for all the time, and tells nothing of the old ones. */
static cld_status drop_blobs_of_refs(cld_list *digests, struct namespace *ns,
                                     const cld_record *record, cld_error *err)
{
    cld_status status = CLD_OK;
    for (size_t i = 0; status == CLD_OK && digests->count > 0 && i <= record->pin_count; i++) {
        const cld_digest *id = i == 0 ? &record->current : &record->pins[i - 1].snapshot;
        if (!*id->hex)
            continue;
        cld_list rest = {0};
        status = list_lacking(&rest, ns, record, id, digests, err);
        cld_list_clear(digests);
        *digests = rest;
    }
    return status;
}

/* A digest does not say which of the snapshots that have it is meant, so it counts for them all. */
static cld_status list_asked_for(cld_list *out, struct namespace *ns, const cld_record *record,
                                 const cld_list *digests, cld_error *err)
{
    cld_list renewable = {0}, ids = {0}, blobs = {0};
    cld_record_list_renewable(&renewable, record, time(NULL));
    if (renewable.count > 0) {
        cld_record_snapshots(&ids, record);
        cld_list_add_all_but(&blobs, digests, &ids);
    }
    cld_status status = drop_blobs_of_refs(&blobs, ns, record, err);
    for (size_t i = 0; status == CLD_OK && i < renewable.count; i++) {
        cld_digest id;
        cld_digest_parse(&id, renewable.items[i]);
        cld_list lacking = {0};
        if (blobs.count > 0)
            status = list_lacking(&lacking, ns, record, &id, &blobs, err);
        if (lacking.count < blobs.count || cld_sorted_list_contains(digests, id.hex))
            cld_list_add(out, id.hex);
        cld_list_clear(&lacking);
    }
    cld_list_clear(&blobs);
    cld_list_clear(&ids);
    cld_list_clear(&renewable);
    return status;
}

static cld_status commit_renewals(struct namespace *ns, const cld_list *ids, cld_error *err)
{
    struct change change = {.ns = ns};
    cld_status status;
    change_begin(&change);
    while (change_attempt(&change, &status, err))
        if (cld_record_renew(&change.next, ids, change.now))
            status = change_commit_in_place(&change, err);
    change_end(&change);
    return status;
}

/* The descriptions are read before any change is kept waiting. */
static cld_status renew(uint64_t *remembered_for, struct namespace *ns, const cld_list *digests,
                        cld_error *err)
{
    cld_record record = namespace_copy_record(ns);
    /* Without a retention, the table would fill with what has long been collected. */
    *remembered_for = cld_record_retention(&record, 0) > 0 ? REMEMBERED_MILLISECONDS : 0;
    cld_list ids = {0};
    cld_status status = list_asked_for(&ids, ns, &record, digests, err);
    if (status == CLD_OK && ids.count > 0)
        status = commit_renewals(ns, &ids, err);
    cld_list_clear(&ids);
    cld_record_clear(&record);
    return status;
}

cld_status renewal_store(struct namespace *ns, cld_error *err)
{
    struct requests *requests = ns->requests;
    if (cld_milliseconds() < requests->retry_at)
        return CLD_OK;
    cld_list digests = {0};
    list_unsettled(&digests, requests);
    uint64_t remembered_for = 0;
    cld_status status = digests.count > 0 ? renew(&remembered_for, ns, &digests, err) : CLD_OK;
    if (status == CLD_OK)
        settle(requests, &digests, remembered_for);
    else
        requests->retry_at = cld_milliseconds() + RETRY_MILLISECONDS;
    cld_list_clear(&digests);
    return status;
}

cld_status renewal_apply(struct change *change, cld_error *err)
{
    cld_list digests = {0}, ids = {0};
    list_unsettled(&digests, change->ns->requests);
    cld_status status =
        digests.count > 0 ? list_asked_for(&ids, change->ns, &change->next, &digests, err) : CLD_OK;
    cld_record_renew(&change->next, &ids, change->now);
    cld_list_clear(&ids);
    cld_list_clear(&digests);
    return status;
}
