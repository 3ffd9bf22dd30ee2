#include "client/start/archive.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "client/cache/archive_file.h"
#include "loader/base/file.h"
#include "loader/base/memory.h"

enum {
    JARS_TIME = 946684800, /* The year 2000 began. */
};

static char *path_of(const char *tree, const char *name)
{
    return cld_format("%s/archives/%s", tree, name);
}

bool archive_is_at_hand(const struct fit *fit, const char *tree, struct signatures *signatures)
{
    bool is_at_hand = false;
    for (enum archive_kind kind = 0; !is_at_hand && kind < ARCHIVE_KIND_COUNT; kind++) {
        const char *name = fit->names[kind];
        char *path = name ? path_of(tree, name) : NULL;
        cld_digest digest;
        cld_error ignored;
        is_at_hand = path && archive_file_digest(&digest, path) &&
                     signatures_check_archive(signatures, name, &digest, NULL, &ignored) == CLD_OK;
        free(path);
    }
    return is_at_hand;
}

/* Unlike a miss, a refusal is always told: somebody forgot to sign, or somebody meddles. */
static bool is_signed(const struct archive_search *search, const char *name,
                      const cld_digest *digest)
{
    cld_error err;
    struct hosts *hosts = search->listed ? search->hosts : NULL;
    if (signatures_check_archive(search->signatures, name, digest, hosts, &err) == CLD_OK)
        return true;
    search->reporter->warn("leaving out the archive %s: %s", name, err.message);
    return false;
}

static struct archive find_offline(const struct archive_search *search)
{
    for (enum archive_kind kind = 0; kind < ARCHIVE_KIND_COUNT; kind++) {
        const char *name = search->fit->names[kind];
        char *path = name ? path_of(search->tree, name) : NULL;
        cld_digest digest;
        if (path && archive_file_digest(&digest, path) && is_signed(search, name, &digest) &&
            archive_file_is_whole(path, &digest))
            return (struct archive){.path = path, .kind = kind};
        free(path);
    }
    search->reporter->note("no archive: the cache has none that fits");
    return (struct archive){0};
}

/* Also forgets what the server no longer lists, so that no offline start brings it back. */
static const cld_listed_archive *choose(struct archive *out, const struct archive_search *search)
{
    const cld_listed_archive *chosen = NULL;
    bool has_fitting = false;
    for (enum archive_kind kind = 0; kind < ARCHIVE_KIND_COUNT; kind++) {
        const char *name = search->fit->names[kind];
        if (!name)
            continue;
        char *path = path_of(search->tree, name);
        const cld_listed_archive *listed = cld_archive_list_find(search->listed, name);
        has_fitting |= listed != NULL;
        if (!listed)
            archive_file_remove(path);
        if (listed && !chosen && is_signed(search, name, &listed->digest)) {
            *out = (struct archive){.path = cld_copy_text(path), .kind = kind};
            chosen = listed;
        }
        free(path);
    }
    if (!has_fitting)
        search->reporter->note("no archive: %s", fit_explain_miss(search->fit, search->listed));
    return chosen;
}

static cld_status fetch(const char *path, const cld_listed_archive *listed,
                        const struct archive_search *search, cld_error *err)
{
    archive_file_remove(path); /* One that was replaced may have been a bad one. */
    if (search->spares_slow_link && gauge_shows_slow_link(hosts_gauge(search->hosts)))
        return cld_fail(err, CLD_UNAVAILABLE,
                        "under %d Mbit/s it would cost this start more than it saves; the next "
                        "start fetches it",
                        GAUGE_FAST_MBIT);
    CLD_TRY(archive_file_fetch(path, listed, search->hosts, err));
    search->reporter->note("fetched the archive %s (%" PRIu64 " bytes)", listed->name,
                           listed->size);
    return CLD_OK;
}

struct archive archive_obtain(const struct archive_search *search)
{
    if (!search->listed)
        return find_offline(search);
    struct archive archive = {0};
    const cld_listed_archive *listed = choose(&archive, search);
    if (!listed)
        return archive;
    cld_error err;
    archive.is_new = !archive_file_is_whole(archive.path, &listed->digest);
    if (archive.is_new && fetch(archive.path, listed, search, &err) != CLD_OK) {
        search->reporter->note("no archive: %s", err.message);
        archive_clear(&archive);
    }
    return archive;
}

cld_status archive_date_jars(const char *tree, const struct plan *plan, cld_error *err)
{
    const struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = JARS_TIME}};
    cld_status status = CLD_OK;
    for (size_t i = 0; status == CLD_OK && i < plan->file_count; i++) {
        char *path = cld_path_join(tree, plan->files[i].path);
        struct stat file;
        if (stat(path, &file) != 0 ||
            (file.st_mtime != JARS_TIME && utimensat(AT_FDCWD, path, times, 0) != 0))
            status = cld_fail_errno(err, "cannot set the time of %s", path);
        free(path);
    }
    return status;
}

/* Otherwise an AOT cache holds machine code for the very processor that made it. */
void archive_add_portability_options(cld_list *out, enum archive_kind kind)
{
    if (kind == ARCHIVE_AOT)
        cld_list_add_split(out,
                           "-XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching "
                           "-XX:-AOTStubCaching",
                           " ");
}

void archive_add_options(cld_list *out, const struct archive *archive)
{
    const char *name = archive->kind == ARCHIVE_AOT ? "AOTCache" : "SharedArchiveFile";
    archive_add_portability_options(out, archive->kind);
    cld_list_adopt(out, cld_format("-XX:%s=%s", name, archive->path));
}

/* An unknown tag would stop the JVM. */
void archive_add_silencing_option(cld_list *out, const struct fit *fit)
{
    if (!fit->logs_archives)
        cld_list_add(out, fit->release >= FIRST_JAVA_WITH_AOT ? "-Xlog:cds*=off,aot*=off"
                                                              : "-Xlog:cds*=off");
}

void archive_clear(struct archive *archive)
{
    free(archive->path);
    *archive = (struct archive){0};
}
