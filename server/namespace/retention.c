#include "server/namespace/retention.h"

#include <inttypes.h>

#include "loader/base/buffer.h"
#include "server/namespace/renewal.h"

enum {
    MAX_NAMED = 10
};

static void list_expiring(cld_list *out, const cld_record *record, uint64_t days, time_t now)
{
    cld_record as_it_is = cld_record_copy(record), shortened = cld_record_copy(record);
    shortened.retention_days = days;
    cld_record_expire(&as_it_is, now, 0);
    cld_record_expire(&shortened, now, 0);
    cld_record_list_lost(out, &as_it_is, &shortened);
    cld_record_clear(&shortened);
    cld_record_clear(&as_it_is);
}

static cld_status refuse(const cld_list *expiring, const char *name, cld_error *err)
{
    cld_buffer loss = {0};
    cld_buffer_append_text(&loss, expiring->count ? "" : "its old snapshots sooner");
    for (size_t i = 0; i < expiring->count && i < MAX_NAMED; i++)
        cld_buffer_printf(&loss, "%s%.12s", i ? ", " : "", expiring->items[i]);
    if (expiring->count > MAX_NAMED)
        cld_buffer_printf(&loss, " and %zu more", expiring->count - MAX_NAMED);
    cld_fail(err, CLD_CONFLICT,
             "with a shorter retention %s would lose %s%s; pin what must stay, and give --purge "
             "(?purge=true) if the rest may go",
             name, loss.data, expiring->count ? " at once" : "");
    cld_buffer_clear(&loss);
    return cld_failed(err->status);
}

cld_status change_retention(uint64_t *previous, cld_list *expiring, struct change *change,
                            uint64_t days, bool purges, cld_error *err)
{
    cld_record *next = &change->next;
    cld_list_clear(expiring);
    CLD_TRY(change_check_history(change, err));
    CLD_TRY(change_check_conditions(change, err));
    *previous = next->retention_days;
    if (days == *previous && namespace_record(change->ns)->has_retention)
        return CLD_OK;
    CLD_TRY(renewal_apply(change, err));
    list_expiring(expiring, next, days, change->now);
    if (days < *previous && !purges)
        return refuse(expiring, change->ns->name, err);
    next->retention_days = days;
    CLD_TRY(change_commit_in_place(change, err));
    change_audit(change, "retention", "days=%" PRIu64 " previous=%" PRIu64 " expiring=%zu", days,
                 *previous, expiring->count);
    return CLD_OK;
}
