#include "server/http/prebuilt.h"

#include "loader/archive/entry.h"
#include "loader/base/memory.h"
#include "server/http/reply.h"

/* Everything, beside the entry, that a reply's headers depend on. */
struct key {
    size_t loader;
    size_t source;
    bool is_private;
    bool is_immutable;
    bool varies;
    cld_digest snapshot;
};

struct prebuilt {
    cld_derived shared;
    struct MHD_Response *response;
    struct key key;
};

static struct key key_of(const struct request *request, const cld_hit *hit)
{
    const cld_source *source = hit->winner.source;
    return (struct key){
        .loader = (size_t)(source->loader - request->snapshot->loaders),
        .source = (size_t)(source - source->loader->sources),
        .is_private = request->is_private,
        .is_immutable = request_is_immutable(request),
        .varies = request_varies(request, hit),
        .snapshot = request->snapshot->id,
    };
}

static bool has_key(const cld_derived *derived, const void *wanted)
{
    const struct key *a = &((const struct prebuilt *)derived)->key, *b = wanted;
    return a->loader == b->loader && a->source == b->source && a->is_private == b->is_private &&
           a->is_immutable == b->is_immutable && a->varies == b->varies &&
           cld_digest_equal(&a->snapshot, &b->snapshot);
}

static void destroy(cld_derived *derived)
{
    MHD_destroy_response(((struct prebuilt *)derived)->response);
    free(derived);
}

/* The request's reply passes to a new prebuilt one, of which the request has the one reference. */
static cld_derived *share(struct request *request, struct key key)
{
    struct prebuilt *prebuilt = cld_alloc(sizeof *prebuilt);
    *prebuilt = (struct prebuilt){{1, destroy}, request->response, key};
    return request->prebuilt = &prebuilt->shared;
}

/* Takes over the reference. */
static void reply_prebuilt(struct request *request, unsigned status, cld_derived *derived,
                           uint64_t size)
{
    reply_with(request, status, ((struct prebuilt *)derived)->response, size);
    request->prebuilt = derived;
}

void prebuilts_clear(struct prebuilts *prebuilts)
{
    cld_derived_release(&prebuilts->miss);
}

void prebuilt_miss(struct request *request)
{
    struct prebuilts *kept = request->prebuilts;
    time_t now = time(NULL);
    if (kept && kept->miss_date == now) {
        request->is_miss = true;
        reply_prebuilt(request, MHD_HTTP_NOT_FOUND, cld_derived_acquire(kept->miss), 0);
        return;
    }
    reply_miss(request);
    if (kept) {
        /* Or libmicrohttpd would format the time for each request. */
        reply_time(request, MHD_HTTP_HEADER_DATE, now);
        prebuilts_clear(kept);
        kept->miss = cld_derived_acquire(share(request, (struct key){0}));
        kept->miss_date = now;
    }
}

bool prebuilt_send(struct request *request, const cld_hit *hit)
{
    if (!request->prebuilts)
        return false;
    struct key key = key_of(request, hit);
    const cld_jar *jar = hit->winner.source->jar;
    cld_derived *found =
        cld_cache_get_derived(jar->cache, cld_entry_slot(jar, hit->winner.entry), has_key, &key);
    if (found)
        reply_prebuilt(request, MHD_HTTP_OK, found, hit->winner.entry->size);
    return found != NULL;
}

void prebuilt_keep(struct request *request, const cld_hit *hit)
{
    /*
     * An entry has room for one reply, and replacing it takes the cache's lock. Clients of two
     * snapshots would do so at every request; this lets one in eight try.
     */
    const cld_jar *jar = hit->winner.source->jar;
    if (request->prebuilts && request->prebuilts->offers++ % 8 == 0)
        cld_cache_put_derived(jar->cache, cld_entry_slot(jar, hit->winner.entry),
                              share(request, key_of(request, hit)));
}
