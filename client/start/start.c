#include "client/start/start.h"

#include <unistd.h>

#include "client/cache/eviction.h"
#include "client/cache/hold.h"
#include "client/cache/last_start.h"
#include "client/start/arguments.h"
#include "client/start/java.h"
#include "client/start/lineage.h"
#include "client/start/tree.h"
#include "loader/base/file.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/names.h"

#define LAYOUT "run-1" /* Another way to lay a tree out, or to write its plan, takes another. */

enum {
    MAX_RACES = 8, /* With other processes that evict, or finish the same jar. */
};

struct start {
    const struct start_settings *settings;
    const struct reporter *reporter;
    struct remote address;
    const char *loader;
    struct hosts *hosts;
    struct cache real, temporary;

    struct version known; /* From the last good start. */
    struct version version;
    cld_description lineage;

    /* In the cache that was tried last. */
    const struct cache *cache;
    int hold; /* Or -1. */
    char *tree;
    struct plan plan;
};

static cld_status read_address(struct start *start, cld_error *err)
{
    const struct remote *address = &start->address;
    CLD_TRY(remote_parse(&start->address, start->settings->url, err));
    if (!address->ns)
        return cld_fail(err, CLD_INVALID,
                        "the URL must name a namespace, like http://host:8083/ns/shop");
    if (address->selector && !cld_is_id_prefix(address->selector))
        CLD_TRY(cld_check_pin_name(address->selector, err));
    start->loader = address->loader ? address->loader : "app";
    CLD_TRY(cld_check_label(start->loader, "loader", err));
    return hosts_open(&start->hosts, address, &start->settings->hosts, start->reporter, err);
}

cld_status start_open(struct start **out, const struct start_settings *settings, cld_error *err)
{
    struct start *start = cld_alloc(sizeof *start);
    *start = (struct start){.settings = settings, .reporter = &settings->reporter, .hold = -1};
    cld_status status = read_address(start, err);
    if (status == CLD_OK)
        *out = start;
    else
        start_close(start);
    return status;
}

/* The server's snapshot, or during an outage the last good one. */
static cld_status choose_version(struct start *start, const char *key, cld_error *err)
{
    start->known = last_start_read(&start->temporary, key);
    bool has_fallback = start->known.text && !start->settings->is_fresh;
    cld_status status = version_fetch(&start->version, start->hosts, start->address.selector,
                                      &start->known, has_fallback, err);
    if (status == CLD_OK) {
        start->reporter->note("snapshot %s, from %s", start->version.id.hex,
                              hosts_last_url(start->hosts));
    } else if (status == CLD_UNAVAILABLE && has_fallback) {
        start->version = version_copy(&start->known);
        start->reporter->warn("%s; starting offline from the cache, with snapshot %.12s",
                              err->message, start->version.id.hex);
    } else {
        return start->known.text && status == CLD_UNAVAILABLE
                   ? cld_fail_in(err, "--fresh forbids a start from the cache")
                   : status;
    }
    return lineage_parse(&start->lineage, &start->version, start->loader, err);
}

static cld_status open_snapshot(cld_snapshot **out, const struct start *start,
                                const struct jars *jars, cld_error *err)
{
    cld_description description = {0}; /* The snapshot takes one over. */
    CLD_TRY(lineage_parse(&description, &start->version, start->loader, err));
    const cld_jar **lent = NULL;
    size_t count = 0;
    for (size_t i = 0; i < description.loader_count; i++)
        for (size_t j = 0; j < description.loaders[i].source_count; j++)
            *CLD_PUSH(lent, count) = jars_find(jars, &description.loaders[i].sources[j])->jar;
    cld_status status = cld_snapshot_open_jars(out, &description, lent, err);
    free(lent);
    return status;
}

static cld_status lay_out(struct start *start, cld_error *err)
{
    struct jars jars = {0};
    cld_snapshot *snapshot = NULL;
    cld_status status = jars_obtain(&jars, &start->lineage, &start->known, start->cache,
                                    start->hosts, start->reporter, err);
    if (status == CLD_OK)
        status = open_snapshot(&snapshot, start, &jars, err);
    if (status == CLD_OK)
        status =
            tree_lay_out(&start->plan, start->tree, cld_snapshot_loader(snapshot, start->loader),
                         &jars, start->settings->main_class, err);
    cld_snapshot_release(&snapshot);
    jars_clear(&jars);
    if (status == CLD_OK)
        cache_make_room(start->cache, 0); /* The tree's copies count too. */
    return status;
}

static void let_go(struct start *start)
{
    if (start->hold >= 0)
        close(start->hold);
    start->hold = -1;
    free(start->tree);
    start->tree = NULL;
    plan_clear(&start->plan);
}

static cld_status get_tree(struct start *start, cld_error *err)
{
    let_go(start);
    cld_list items = {0};
    jars_add_items(&items, &start->lineage);
    for (size_t i = 0; i < items.count; i++)
        free(cache_use_item(start->cache, items.items[i]));
    char *item = cld_format("trees/%.32s-%s", start->version.id.hex, start->loader);
    char *folder = cache_use_item(start->cache, item);
    start->tree = cld_path_join(folder, LAYOUT);

    cld_status status = hold_take(&start->hold, folder, &items, err);
    if (status == CLD_OK && plan_read(&start->plan, start->tree, start->settings->main_class))
        start->reporter->note("nothing to fetch: all is in %s", start->cache->folder);
    else if (status == CLD_OK)
        status = lay_out(start, err);
    free(folder);
    free(item);
    cld_list_clear(&items);
    return status;
}

static cld_status get_tree_in(struct start *start, const struct cache *cache, cld_error *err)
{
    if (!cache->root)
        return cld_fail(err, CLD_IO, "it is not a folder that this user can write");
    start->cache = cache;
    bool has_emptied = false;
    for (int races = 0;;) {
        cld_status status = get_tree(start, err);
        if (status == CLD_NO_SPACE && !has_emptied) {
            cache_make_room(cache, cache->limit + 1);
            has_emptied = true;
        } else if (status != CLD_STALE || ++races == MAX_RACES) {
            return status;
        }
    }
}

static bool is_unwritable(cld_status status)
{
    return status == CLD_IO || status == CLD_NO_SPACE;
}

static cld_status get_tree_anywhere(struct start *start, bool must_last, cld_error *err)
{
    cld_status status = get_tree_in(start, &start->real, err);
    if (!is_unwritable(status))
        return status;
    cld_error cause = *err;
    if (!must_last) {
        cache_close(&start->temporary);
        cache_open_temporary(&start->temporary, &start->real, true);
        status = get_tree_in(start, &start->temporary, err);
    }
    if (status == CLD_OK)
        start->reporter->warn("cannot write to the cache %s (%s); using a temporary one, %s",
                              start->real.folder, cause.message, start->temporary.folder);
    if (!is_unwritable(status))
        return status;
    return cld_fail(
        err, status, "cannot write to the cache %s (%.500s), %s; %s --cache", start->real.folder,
        cause.message, must_last ? "and --argfile needs one that lasts" : "nor to a temporary one",
        cause.status == CLD_NO_SPACE ? "free some space, or name another" : "name another with");
}

static cld_status check_java(const struct plan *plan, const char *java, cld_error *err)
{
    unsigned release = java ? java_release(java) : 0;
    if (release == 0 || release >= plan->java)
        return CLD_OK;
    return cld_fail(err, CLD_INVALID,
                    "%.300s needs Java %u, and %s is Java %u; name a newer one with --java or "
                    "JAVA_HOME",
                    plan->java_cause, plan->java, java, release);
}

/* java would skip such a jar in silence. This only warns, since on musl every locale is UTF-8. */
static void check_locale(const struct start *start)
{
    if (java_reads_utf8_names())
        return;
    for (size_t i = 0; i < start->plan.file_count; i++) {
        const char *path = start->plan.files[i].path;
        if (!cld_is_ascii(path) || !cld_is_ascii(start->tree)) {
            start->reporter->warn("java may not open %s/%s in this locale; set LC_ALL=C.UTF-8",
                                  start->tree, path);
            return;
        }
    }
}

/* Only a snapshot that is fit to start may replace the last good one. */
static void remember(const struct start *start, const char *key)
{
    struct cache alone = {.root = start->cache->root};
    struct version noted = last_start_read(&alone, key);
    bool is_noted = cld_digest_equal(&noted.id, &start->version.id) &&
                    cld_digest_equal(&start->known.id, &start->version.id);
    cld_error err;
    if (!is_noted && last_start_write(start->cache, key, &start->version, &err) != CLD_OK)
        start->reporter->warn("this snapshot will not start offline: %s", err.message);
    version_clear(&noted);
}

static cld_status prepare(cld_list *out, struct start *start, const char *key, const char *java,
                          cld_error *err)
{
    CLD_TRY(choose_version(start, key, err));
    CLD_TRY(get_tree_anywhere(start, java == NULL, err));
    CLD_TRY(plan_check_escapes(&start->plan, start->tree, err));
    CLD_TRY(check_java(&start->plan, java, err));
    const struct arguments arguments = {.lineage = &start->lineage,
                                        .loader = start->loader,
                                        .ns = start->address.ns,
                                        .snapshot = &start->version.id,
                                        .tree = start->tree,
                                        .plan = &start->plan,
                                        .user_options = &start->settings->jvm_options};
    CLD_TRY(arguments_add(out, &arguments, err));
    remember(start, key);
    if (java)
        check_locale(start);
    else
        hold_promise(start->hold);
    return CLD_OK;
}

cld_status start_prepare(cld_list *out, struct start *start, const char *java, cld_error *err)
{
    cache_open(&start->real, start->settings->cache, start->settings->cache_limit);
    cache_open_temporary(&start->temporary, &start->real, false);
    start->real.other = &start->temporary;
    char *key = last_start_key(&start->address, start->loader);
    cld_status status = prepare(out, start, key, java, err);
    free(key);
    hosts_close(start->hosts);
    start->hosts = NULL;
    return status;
}

void start_close(struct start *start)
{
    if (!start)
        return;
    let_go(start);
    cld_description_clear(&start->lineage);
    version_clear(&start->version);
    version_clear(&start->known);
    cache_close(&start->temporary);
    cache_close(&start->real);
    hosts_close(start->hosts);
    remote_close(&start->address);
    free(start);
}
