#include "server/service/patches.h"

#include <utlist.h>

#include "loader/base/limits.h"
#include "loader/base/table.h"
#include "server/metrics/prometheus.h"
#include "server/runtime/lock.h"

#define MINUTE_MS 60000

/* Or the pairs of many tiny jars would be made without end. */
#define LEAST_CHARGE CLD_MIB

struct kept {
    struct patch patch;
    uint64_t cost;
    struct kept *prev, *next;
    UT_hash_handle hh;
    char key[];
};

struct figures {
    uint64_t made;
    uint64_t made_bytes;
    uint64_t read_bytes;
    uint64_t kept_bytes;
};

struct patches {
    struct patch_budget budget;

    struct lock lock; /* Guards the rest. */
    struct kept *by_key;
    struct kept *by_use; /* The least recent first. */
    uint64_t minute_ends_ms;
    uint64_t charged; /* In that minute. */
    struct figures figures;
};

struct patches *patches_new(struct patch_budget budget)
{
    struct patches *patches = cld_alloc(sizeof *patches);
    *patches = (struct patches){.budget = budget, .lock = LOCK_INITIALIZER};
    return patches;
}

static void free_all(struct kept *list)
{
    struct kept *kept, *next;
    DL_FOREACH_SAFE (list, kept, next) {
        cld_bytes_release(&kept->patch.bytes);
        free(kept);
    }
}

void patches_free(struct patches *patches)
{
    if (!patches)
        return;
    HASH_CLEAR(hh, patches->by_key);
    free_all(patches->by_use);
    free(patches);
}

static struct patch share(const struct patch *patch)
{
    return (struct patch){patch->bytes ? cld_bytes_acquire(patch->bytes) : NULL, patch->digest};
}

bool patches_find(struct patch *out, struct patches *patches, const char *key)
{
    struct kept *kept;
    lock_take(&patches->lock);
    HASH_FIND_STR(patches->by_key, key, kept);
    if (kept) {
        DL_DELETE(patches->by_use, kept);
        DL_APPEND(patches->by_use, kept);
        *out = share(&kept->patch);
    }
    lock_release(&patches->lock);
    return kept != NULL;
}

static bool has_room(const struct patches *patches, uint64_t cost)
{
    return patches->figures.kept_bytes + cost <= patches->budget.kept_bytes;
}

/* Returns what it has dropped, for the caller to free once it has let go of the lock. */
static struct kept *make_room(struct patches *patches, uint64_t cost)
{
    lock_assert_held(&patches->lock);
    struct kept *dropped = NULL;
    for (struct kept *kept = patches->by_use, *next; kept && !has_room(patches, cost);
         kept = next) {
        next = kept->next;
        if (kept->patch.bytes && kept->patch.bytes->references > 1)
            continue;
        assert(patches->by_key);
        HASH_DEL(patches->by_key, kept);
        DL_DELETE(patches->by_use, kept);
        DL_APPEND(dropped, kept);
        patches->figures.kept_bytes -= kept->cost;
    }
    return dropped;
}

bool patches_keep(struct patches *patches, const char *key, const struct patch *patch)
{
    size_t key_size = strlen(key) + 1, size = patch->bytes ? patch->bytes->size : 0;
    uint64_t cost = sizeof(struct kept) + key_size + size;
    lock_take(&patches->lock);
    patches->figures.made += patch->bytes != NULL;
    patches->figures.made_bytes += size;
    struct kept *dropped = make_room(patches, cost);
    bool fits = has_room(patches, cost);
    if (fits) {
        struct kept *kept = cld_alloc(sizeof *kept + key_size);
        *kept = (struct kept){.patch = share(patch), .cost = cost};
        memcpy(kept->key, key, key_size);
        HASH_ADD_STR(patches->by_key, key, kept);
        DL_APPEND(patches->by_use, kept);
        patches->figures.kept_bytes += cost;
    }
    lock_release(&patches->lock);
    free_all(dropped);
    return fits;
}

bool patches_has_budget(struct patches *patches, uint64_t now_ms)
{
    lock_take(&patches->lock);
    bool has_budget = now_ms >= patches->minute_ends_ms ||
                      patches->charged < patches->budget.read_bytes_per_minute;
    lock_release(&patches->lock);
    return has_budget;
}

void patches_charge(struct patches *patches, uint64_t read_bytes, uint64_t now_ms)
{
    lock_take(&patches->lock);
    if (now_ms >= patches->minute_ends_ms) {
        patches->minute_ends_ms = now_ms + MINUTE_MS;
        patches->charged = 0;
    }
    patches->charged += CLD_MAX(read_bytes, LEAST_CHARGE);
    patches->figures.read_bytes += read_bytes;
    lock_release(&patches->lock);
}

void patches_expose(cld_buffer *out, struct patches *patches)
{
    lock_take(&patches->lock);
    struct figures now = patches->figures;
    lock_release(&patches->lock);
    expose_count(out, "classd_patches_made_total", "Patches that were made.", now.made);
    expose_count(out, "classd_patches_made_bytes_total", "Their size.", now.made_bytes);
    expose_count(out, "classd_patches_read_bytes_total",
                 "Jars that were read for patches, also where none was worth it.", now.read_bytes);
    expose_count(out, "classd_patches_kept_bytes", "What the patches in memory take.",
                 now.kept_bytes);
}
