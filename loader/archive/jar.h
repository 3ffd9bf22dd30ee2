/* An open jar: its entries and its manifest. Immutable, and so safe to share between threads. */
#ifndef CLD_ARCHIVE_JAR_H
#define CLD_ARCHIVE_JAR_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "loader/archive/cache.h"
#include "loader/base/digest.h"
#include "loader/format/manifest.h"
#include "loader/format/zip_directory.h"

/* As the directory states it. A JVM does not hold an entry to its size or checksum; see entry.h. */
typedef struct {
    const char *name;
    uint32_t size;
    uint32_t compressed_size;
    uint32_t crc;
    uint32_t modified;  /* Seconds since 1970. */
    uint32_t position;  /* Of its local header in the file. */
    uint32_t name_hash; /* Without a final slash. Each loader's index would work it out again. */
    uint16_t name_length;
    bool deflated;
} cld_entry;

typedef struct {
    cld_entry *entries; /* In the order of the zip directory, repeated names included. */
    size_t entry_count;
    uint64_t size;
    const cld_entry *manifest_entry; /* Or NULL. */
    cld_manifest manifest;
    bool is_signed;
    char *skipped_for[CLD_JAVA_COUNT]; /* Why that Java would skip the whole jar, or NULL. */

    /* The rest is for this folder. */
    char *path;
    cld_digest digest; /* Empty unless it is a stored blob. */
    cld_archive_span span;
    uint32_t directory_crc;
    char *unreadable; /* Why it is listed as empty, or NULL. */
    char *names;
    struct cld_survey *survey;
    cld_cache *cache;
    cld_cache_slot *slots;  /* One for each entry, and then one that stays empty. */
    atomic_uchar *verified; /* A bit for each entry: it has been cached, or verified if large. */
    bool is_twin;           /* It owns only its path, its survey and `verified`. */
} cld_jar;

/*
 * The file must stay as it is, since every read opens it again. Errors do not name it, since the
 * caller knows it by a better name. The cache outlives the jar.
 */
cld_status cld_jar_open(cld_jar **out, const char *path, cld_cache *cache, cld_error *err);

/* The digest tells damage to the file from a fault that the jar has always had. */
cld_status cld_jar_open_blob(cld_jar **out, const char *path, const cld_digest *digest,
                             cld_cache *cache, cld_error *err);

/*
 * The jar of another file with the same digest and listing. It borrows the entries, the manifest
 * and the cached bytes of `original`, which outlives it. But it reads only its own file, and
 * behaves as if nobody had read the original.
 */
cld_status cld_jar_open_twin(cld_jar **out, const cld_jar *original, const char *path,
                             cld_error *err);

/* Whether opening `path` would list the same entries. */
bool cld_jar_lists_file(const cld_jar *jar, const char *path);

void cld_jar_close(cld_jar *jar);

/*
 * Refuses a jar that every Java would skip. Opening does not, since a store may hold one already.
 */
cld_status cld_jar_admit(const cld_jar *jar, cld_error *err);

/* The last entry of that name, or NULL. This scans; loaders have an index. */
const cld_entry *cld_jar_find(const cld_jar *jar, const char *name);

/*
 * The class that starts the jar, as the manifest spells it, or NULL: its Main-Class. But import
 * takes Spring Boot's launcher out of an archive, and then it is the Start-Class.
 */
const char *cld_jar_main_class(const cld_jar *jar);

/* Whether it has the class that a manifest's header names. */
bool cld_jar_has_class(const cld_jar *jar, const char *name);

static inline bool cld_entry_is_directory(const cld_entry *entry)
{
    return entry->name_length > 0 && entry->name[entry->name_length - 1] == '/';
}

#endif
