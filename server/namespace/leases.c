#include "server/namespace/leases.h"

#include <utlist.h>

#include "loader/base/memory.h"

struct lease {
    cld_digest holder;
    cld_list blobs; /* Sorted. */
    time_t renewed;
    struct lease *next;
};

/* Unlinks the lease at `place`, which then leads to the next. */
static void drop(struct lease **place)
{
    struct lease *lease = *place;
    *place = lease->next;
    cld_list_clear(&lease->blobs);
    free(lease);
}

static void drop_lapsed(struct lease **place, time_t now)
{
    while (*place) {
        if (now - (*place)->renewed >= LEASE_SECONDS)
            drop(place);
        else
            place = &(*place)->next;
    }
}

void leases_take(struct lease **leases, const cld_digest *holder, const cld_list *blobs, time_t now)
{
    drop_lapsed(leases, now);
    leases_end(leases, holder, &(cld_list){0});
    struct lease *lease = cld_alloc(sizeof *lease);
    *lease = (struct lease){.holder = *holder, .renewed = now};
    cld_list_add_all(&lease->blobs, blobs);
    cld_list_sort_unique(&lease->blobs);
    LL_PREPEND(*leases, lease);
}

void leases_note_upload(struct lease **leases, const cld_digest *blob, time_t now)
{
    bool is_counted_on = false;
    struct lease *lease;
    LL_FOREACH (*leases, lease) {
        if (cld_sorted_list_contains(&lease->blobs, blob->hex)) {
            lease->renewed = now;
            is_counted_on = true;
        }
    }
    if (!is_counted_on)
        leases_take(leases, blob, &(cld_list){(char *[]){(char *)blob->hex}, 1}, now);
}

void leases_end(struct lease **leases, const cld_digest *holder, const cld_list *blobs)
{
    while (*leases) {
        const cld_digest *own = &(*leases)->holder;
        if (cld_digest_equal(own, holder) || cld_sorted_list_contains(blobs, own->hex))
            drop(leases);
        else
            leases = &(*leases)->next;
    }
}

void leases_blobs(cld_list *out, struct lease **leases, time_t now)
{
    drop_lapsed(leases, now);
    const struct lease *lease;
    LL_FOREACH (*leases, lease)
        cld_list_add_all(out, &lease->blobs);
}

void leases_clear(struct lease **leases)
{
    while (*leases)
        drop(leases);
}
