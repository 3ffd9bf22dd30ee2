#include "server/replica/replica.h"

#include "loader/base/clock.h"
#include "loader/store/contents.h"
#include "server/namespace/sync.h"
#include "server/replica/bucket_origin.h"

/* Most looks find no news, and so need not wait for a publish that is under way here. */
static cld_status look_now(struct namespace *ns, cld_error *err)
{
    CLD_TRY(s3_require_up(bucket_origin_of(ns->origin)->s3, err));
    cld_bytes *text = NULL;
    record_version version = namespace_version(ns);
    cld_status status = ns->origin->kind->read_record(&text, &version, ns->origin, err);
    cld_bytes_release(&text);
    if (origin_may_recover(status) ||
        (status == CLD_OK && *version.text && namespace_is_at(ns, version.text)))
        return status;
    lock_take(&ns->writing);
    status = sync_refresh(ns, err);
    lock_release(&ns->writing);
    return status;
}

cld_status replica_look(struct namespace *ns, uint64_t since, cld_error *err)
{
    struct replica *replica = &bucket_origin_of(ns->origin)->replica;
    lock_take(&replica->looking);
    uint64_t now = cld_nanoseconds();
    cld_status status = CLD_OK;
    if (replica->looked_at <= since && (status = look_now(ns, err)) == CLD_OK)
        replica->looked_at = now;
    lock_release(&replica->looking);
    return status;
}

/* The number of the entry up to which the copy is whole, in a log that is at `now`. */
static uint64_t held_until(struct replica *replica, const struct log_mark *now)
{
    lock_take(&replica->lock);
    uint64_t number = replica->held.restorations == now->restorations ? replica->held.number : 0;
    lock_release(&replica->lock);
    return number;
}

bool replica_is_whole(struct namespace *ns)
{
    if (!ns->origin->kind->is_shared)
        return true;
    struct log_mark now = namespace_mark(ns);
    return held_until(&bucket_origin_of(ns->origin)->replica, &now) >= now.number &&
           namespace_serves_current(ns);
}

/* One that is damaged does not keep the others away. */
static cld_status fetch_each(struct namespace *ns, const cld_list *ids, cld_error *err)
{
    cld_status status = CLD_OK;
    for (size_t i = 0; i < ids->count && !origin_may_recover(status); i++) {
        cld_digest id;
        cld_error failure;
        cld_digest_parse(&id, ids->items[i]);
        if (origin_fetch_snapshot(ns->origin, &id, &failure) == CLD_OK)
            continue;
        /* Another replica may just have collected it. */
        replica_look(ns, cld_nanoseconds(), &(cld_error){0});
        if (namespace_retains(ns, &id)) {
            *err = failure;
            status = failure.status;
        }
    }
    return status;
}

static cld_status reopen_current(struct namespace *ns, cld_error *err)
{
    if (namespace_serves_current(ns))
        return CLD_OK;
    lock_take(&ns->writing);
    cld_status status = sync_reopen(ns, err);
    lock_release(&ns->writing);
    return status;
}

cld_status replica_complete(struct namespace *ns, cld_error *err)
{
    struct replica *replica = &bucket_origin_of(ns->origin)->replica;
    cld_record record;
    struct log_mark mark = namespace_mark_and_record(&record, ns);
    uint64_t held = held_until(replica, &mark);
    cld_list ids = {0}, attached = {0};
    for (size_t i = 0; held == 0 && i < record.pin_count; i++)
        cld_list_add(&ids, record.pins[i].snapshot.hex);
    cld_log_list_snapshots_since(&ids, &record.log, held);
    cld_list_attached_blobs(&attached, &record.log, held);
    cld_record_clear(&record);

    cld_status fetched = fetch_each(ns, &ids, err);
    if (fetched == CLD_OK)
        fetched = ns->origin->kind->fetch(ns->origin, &attached, err);
    cld_list_clear(&attached);
    cld_list_clear(&ids);
    CLD_TRY(reopen_current(ns, err));
    CLD_TRY(fetched);
    lock_take(&replica->lock);
    replica->held = mark;
    lock_release(&replica->lock);
    return CLD_OK;
}
