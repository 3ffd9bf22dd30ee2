#include "client/start/start.h"

#include <unistd.h>

#include "client/cache/archive_file.h"
#include "client/cache/eviction.h"
#include "client/cache/hold.h"
#include "client/cache/last_start.h"
#include "client/start/archive.h"
#include "client/start/arguments.h"
#include "client/start/java.h"
#include "client/start/lineage.h"
#include "client/start/tree.h"
#include "loader/base/file.h"
#include "loader/base/memory.h"
#include "loader/base/parallel.h"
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
    const char *java;
    struct jdk jdk; /* Zeroed without a java. */
    struct identity identity;
    struct signatures signatures;

    struct version known; /* From the last good start. */
    bool is_offline;
    const char *archive_obstacle; /* Why none is looked for; or NULL. */
    struct prepared made;

    /* In the cache that was tried last, like the tree. */
    const struct cache *cache;
    int hold; /* Or -1. */
    bool has_laid_out;
    struct archive archive;
};

static cld_status read_address(struct start *start, cld_error *err)
{
    const struct remote *address = &start->address;
    CLD_TRY(remote_parse(&start->address, start->settings->url, err));
    if (!address->ns)
        return cld_fail(err, CLD_INVALID,
                        "the URL must name a namespace, like http://host:8083/ns/shop");
    if (cld_pin_in(address->selector))
        CLD_TRY(cld_check_pin_name(address->selector, err));
    start->loader = address->loader ? address->loader : "app";
    CLD_TRY(cld_check_label(start->loader, "loader", err));
    start->signatures =
        (struct signatures){.trusted = &start->settings->trusted, .ns = address->ns};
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

static char *tree_item(const struct start *start, const cld_digest *id)
{
    return cld_format("trees/%.32s-%s", id->hex, start->loader);
}

/* Where an earlier start may have laid the snapshot out. */
static cld_list earlier_trees(const struct start *start, const cld_digest *id)
{
    const char *const roots[] = {start->real.root, start->temporary.root};
    char *item = tree_item(start, id);
    cld_list trees = {0};
    for (size_t i = 0; i < CLD_COUNT_OF(roots); i++)
        if (roots[i])
            cld_list_adopt(&trees, cld_format("%s/%s/" LAYOUT, roots[i], item));
    free(item);
    return trees;
}

static void find_fit(struct fit *out, const struct start *start, const char *tree,
                     const cld_description *lineage)
{
    fit_find(out, &(struct circumstances){start->java, tree, start->settings->main_class, lineage,
                                          &start->settings->jvm_options});
}

/* Whether the known snapshot would start with an archive, as far as the cache can tell. */
static bool expects_archive(struct start *start)
{
    cld_description lineage = {0};
    if (start->archive_obstacle ||
        lineage_parse(&lineage, &start->known, start->loader, &(cld_error){0}) != CLD_OK)
        return false;
    cld_list trees = earlier_trees(start, &start->known.id);
    bool is_at_hand = false;
    for (size_t i = 0; !is_at_hand && i < trees.count; i++) {
        struct fit fit;
        find_fit(&fit, start, trees.items[i], &lineage);
        is_at_hand = archive_is_at_hand(&fit, trees.items[i], &start->signatures);
        fit_clear(&fit);
    }
    cld_list_clear(&trees);
    cld_description_clear(&lineage);
    return is_at_hand;
}

/* By the cache, and failing that by `hosts`, unless it is NULL. */
static cld_status check_signed(struct start *start, const cld_digest *id, struct hosts *hosts,
                               cld_error *err)
{
    cld_list trees = earlier_trees(start, id);
    cld_status status = signatures_recall(&start->signatures, id, &trees, err);
    cld_list_clear(&trees);
    if (status != CLD_OK && hosts)
        status = signatures_fetch(&start->signatures, hosts, err);
    if (status == CLD_OK)
        return CLD_OK;
    return cld_fail_in(err, "refusing %ssnapshot %.12s of namespace %s", hosts ? "" : "the cached ",
                       id->hex, start->address.ns);
}

/* The server's snapshot, or during an outage the last good one. */
static cld_status choose_version(struct start *start, const char *key, cld_error *err)
{
    struct prepared *made = &start->made;
    const struct version *known = &start->known;
    start->known = last_start_read(&start->temporary, key);
    cld_error refusal;
    bool is_known_good = known->text && check_signed(start, &known->id, NULL, &refusal) == CLD_OK;
    if (is_known_good && expects_archive(start))
        start->identity.archived = known->id;

    const struct version_query query = {.selector = start->address.selector,
                                        .known = known,
                                        .has_fallback = is_known_good && !start->settings->is_fresh,
                                        .identity = &start->identity};
    cld_status status = version_fetch(&made->version, &made->archives, start->hosts, &query, err);
    if (status == CLD_OK) {
        start->reporter->note("snapshot %s, from %s", made->version.id.hex,
                              hosts_last_url(start->hosts));
        return check_signed(start, &made->version.id, start->hosts, err);
    }
    if (status != CLD_UNAVAILABLE || !known->text)
        return status;
    if (!query.has_fallback)
        return is_known_good
                   ? cld_fail_in(err, "--fresh forbids a start from the cache")
                   : cld_fail(err, status, "%.600s; %.400s", err->message, refusal.message);
    made->version = version_copy(known);
    start->is_offline = true;
    start->reporter->warn("%s; starting offline from the cache, with snapshot %.12s", err->message,
                          made->version.id.hex);
    return CLD_OK;
}

static cld_status open_snapshot(cld_snapshot **out, const struct start *start,
                                const struct jars *jars, cld_error *err)
{
    cld_description description = {0}; /* The snapshot takes one over. */
    CLD_TRY(lineage_parse(&description, &start->made.version, start->loader, err));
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
    cld_status status = jars_obtain(&jars, &start->made.lineage, &start->known, start->cache,
                                    start->hosts, start->reporter, err);
    gauge_end(hosts_gauge(start->hosts));
    if (status == CLD_OK)
        status = open_snapshot(&snapshot, start, &jars, err);
    if (status == CLD_OK)
        status = tree_lay_out(&start->made.plan, start->made.tree,
                              cld_snapshot_loader(snapshot, start->loader), &jars,
                              start->settings->main_class, err);
    cld_snapshot_release(&snapshot);
    jars_clear(&jars);
    start->has_laid_out = true;
    return status;
}

static void let_go(struct start *start)
{
    if (start->hold >= 0)
        close(start->hold);
    start->hold = -1;
    free(start->made.tree);
    start->made.tree = NULL;
    plan_clear(&start->made.plan);
    fit_clear(&start->made.fit);
    archive_clear(&start->archive);
    start->has_laid_out = false;
}

static cld_status get_jars(struct start *start, cld_error *err)
{
    cld_status status = CLD_OK;
    if (plan_read(&start->made.plan, start->made.tree, start->settings->main_class))
        start->reporter->note("no jar to fetch: all are in %s", start->cache->folder);
    else
        status = lay_out(start, err);
    hosts_set_cancelled(start->hosts, status != CLD_OK); /* The archive is then of no use. */
    gauge_end(hosts_gauge(start->hosts));
    return status;
}

/* The jars are task 0, so they are never left waiting for the archive that waits for them. */
static cld_status get_jars_or_archive(void *context, size_t task, cld_error *err)
{
    struct start *start = context;
    if (task == 0)
        return get_jars(start, err);
    start->archive = archive_obtain(
        &(struct archive_search){.fit = &start->made.fit,
                                 .tree = start->made.tree,
                                 .listed = start->is_offline ? NULL : &start->made.archives,
                                 .hosts = start->hosts,
                                 .signatures = &start->signatures,
                                 .spares_slow_link = start->settings->archive_use == ARCHIVE_AUTO,
                                 .reporter = start->reporter});
    return CLD_OK;
}

static cld_status fill_tree(struct start *start, cld_error *err)
{
    struct prepared *made = &start->made;
    if (!start->archive_obstacle || start->settings->purpose == TO_TRAIN)
        find_fit(&made->fit, start, made->tree, &made->lineage);
    bool seeks_archive = !start->archive_obstacle && !made->fit.obstacle;
    cld_status status = cld_parallel(seeks_archive ? 2 : 1, 2, get_jars_or_archive, start, err);
    hosts_set_cancelled(start->hosts, false);
    if (status == CLD_NO_SPACE && seeks_archive) {
        if (start->archive.path)
            archive_file_remove(start->archive.path);
        start->archive_obstacle = "the disk is full";
    }
    if (status == CLD_OK && (start->has_laid_out || start->archive.is_new))
        cache_make_room(start->cache, 0); /* What is in the tree counts too. */
    return status;
}

static cld_status get_tree(struct start *start, cld_error *err)
{
    let_go(start);
    cld_list items = {0};
    jars_add_items(&items, &start->made.lineage);
    for (size_t i = 0; i < items.count; i++)
        free(cache_use_item(start->cache, items.items[i]));
    char *item = tree_item(start, &start->made.version.id);
    char *folder = cache_use_item(start->cache, item);
    start->made.tree = cld_path_join(folder, LAYOUT);

    cld_status status = hold_take(&start->hold, folder, &items, err);
    if (status == CLD_OK)
        status = fill_tree(start, err);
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
    start->made.cache_folder = cache->folder;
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

static cld_status get_tree_anywhere(struct start *start, cld_error *err)
{
    static const char *const no_way_out[] = {
        [TO_RUN] = "nor to a temporary one",
        [TO_RUN_LATER] = "and --argfile needs one that lasts",
        [TO_TRAIN] = "and an archive fits only the cache that it was made in"};
    cld_status status = get_tree_in(start, &start->real, err);
    if (!is_unwritable(status))
        return status;
    cld_error cause = *err;
    if (start->settings->purpose == TO_RUN) {
        cache_close(&start->temporary);
        cache_open_temporary(&start->temporary, &start->real, true);
        status = get_tree_in(start, &start->temporary, err);
    }
    if (status == CLD_OK)
        start->reporter->warn("cannot write to the cache %s (%s); using a temporary one, %s",
                              start->real.folder, cause.message, start->temporary.folder);
    if (!is_unwritable(status))
        return status;
    return cld_fail(err, status, "cannot write to the cache %s (%.500s), %s; %s --cache",
                    start->real.folder, cause.message, no_way_out[start->settings->purpose],
                    cause.status == CLD_NO_SPACE ? "free some space, or name another"
                                                 : "name another with");
}

static cld_status check_java(const struct start *start, cld_error *err)
{
    const struct plan *plan = &start->made.plan;
    unsigned release = start->jdk.release;
    if (release == 0 || release >= plan->java)
        return CLD_OK;
    return cld_fail(err, CLD_INVALID,
                    "%.300s needs Java %u, and %s is Java %u; name a newer one with --java or "
                    "JAVA_HOME",
                    plan->java_cause, plan->java, start->java, release);
}

/* java would skip such a jar in silence. This only warns, since on musl every locale is UTF-8. */
static void check_locale(const struct start *start)
{
    if (java_reads_utf8_names())
        return;
    for (size_t i = 0; i < start->made.plan.file_count; i++) {
        const char *path = start->made.plan.files[i].path;
        if (!cld_is_ascii(path) || !cld_is_ascii(start->made.tree)) {
            start->reporter->warn("java may not open %s/%s in this locale; set LC_ALL=C.UTF-8",
                                  start->made.tree, path);
            return;
        }
    }
}

/* Only a snapshot that is fit to start may replace the last good one. */
static void remember(const struct start *start, const char *key)
{
    struct cache alone = {.root = start->cache->root};
    struct version noted = last_start_read(&alone, key);
    bool is_noted = cld_digest_equal(&noted.id, &start->made.version.id) &&
                    cld_digest_equal(&start->known.id, &start->made.version.id);
    cld_error err;
    if (signatures_keep(&start->signatures, start->made.tree, &err) != CLD_OK ||
        (!is_noted && last_start_write(start->cache, key, &start->made.version, &err) != CLD_OK))
        start->reporter->warn("this snapshot will not start offline: %s", err.message);
    version_clear(&noted);
}

/* Why the settings keep an archive out, or NULL. */
static const char *find_archive_obstacle(const struct start *start)
{
    const struct start_settings *settings = start->settings;
    if (settings->archive_use != ARCHIVE_AUTO)
        return settings->archive_use == ARCHIVE_NEVER ? "--archive says never" : NULL;
    if (settings->purpose == TO_RUN_LATER)
        return "another java, or other options, may go with the file; see --archive";
    if (start->address.selector && cld_is_id_prefix(start->address.selector))
        return "the URL names an id, which vouches for the jars alone; see --archive";
    return NULL;
}

/* After the user's options, which could undo the silencing, or rely on what an archive unlocks. */
static void add_archive(struct start *start)
{
    struct prepared *made = &start->made;
    const char *obstacle = start->archive_obstacle ? start->archive_obstacle : made->fit.obstacle;
    cld_error err;
    if (start->archive.path && archive_date_jars(made->tree, &made->plan, &err) != CLD_OK)
        obstacle = err.message;
    if (obstacle) {
        start->reporter->note("no archive: %s", obstacle);
        archive_clear(&start->archive);
    } else if (start->archive.path) {
        start->reporter->note("using the archive %s", start->archive.path);
        archive_add_options(&made->options, &start->archive);
        archive_add_silencing_option(&made->options, &made->fit);
    }
}

static cld_status prepare(struct start *start, const char *key, cld_error *err)
{
    struct prepared *made = &start->made;
    start->archive_obstacle = find_archive_obstacle(start);
    CLD_TRY(choose_version(start, key, err));
    CLD_TRY(lineage_parse(&made->lineage, &made->version, start->loader, err));
    CLD_TRY(get_tree_anywhere(start, err));
    CLD_TRY(plan_check_escapes(&made->plan, made->tree, err));
    CLD_TRY(check_java(start, err));
    const struct arguments arguments = {.lineage = &made->lineage,
                                        .loader = start->loader,
                                        .ns = start->address.ns,
                                        .snapshot = &made->version.id,
                                        .tree = made->tree,
                                        .plan = &made->plan,
                                        .user_options = &start->settings->jvm_options};
    CLD_TRY(arguments_add(&made->options, &made->program, &arguments, err));
    if (start->settings->purpose != TO_TRAIN)
        add_archive(start);
    if (!start->is_offline)
        identity_correct(&start->identity, start->hosts, &made->version.id,
                         start->archive.path != NULL);
    remember(start, key);
    if (start->settings->purpose == TO_RUN_LATER)
        hold_promise(start->hold);
    else
        check_locale(start);
    return CLD_OK;
}

cld_status start_prepare(const struct prepared **out, struct start *start, const char *java,
                         cld_error *err)
{
    *out = &start->made;
    start->java = java;
    start->jdk = java ? java_identify(java) : (struct jdk){0};
    start->identity = (struct identity){.instance = start->settings->instance,
                                        .java = start->jdk.version,
                                        .trusted = &start->settings->trusted};
    cache_open(&start->real, start->settings->cache, start->settings->cache_limit);
    cache_open_temporary(&start->temporary, &start->real, false);
    start->real.other = &start->temporary;
    char *key = last_start_key(&start->address, start->loader);
    cld_status status = prepare(start, key, err);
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
    cld_list_clear(&start->made.options);
    cld_list_clear(&start->made.program);
    cld_description_clear(&start->made.lineage);
    version_clear(&start->made.version);
    version_clear(&start->known);
    signatures_clear(&start->signatures);
    cache_close(&start->temporary);
    cache_close(&start->real);
    hosts_close(start->hosts);
    remote_close(&start->address);
    free(start);
}
