#include "loader/archive/jar.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "loader/archive/entry.h"
#include "loader/archive/listing.h"
#include "loader/archive/survey.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/names.h"

enum {
    MAX_JVM_MANIFEST_BYTES = 16000000, /* The default of jdk.jar.maxSignatureFileSize. */
};

static cld_status read_directory(cld_jar *jar, cld_error *err)
{
    struct stat file;
    int fd = open(jar->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return cld_fail_errno(err, "cannot open its stored copy");
    cld_status status = fstat(fd, &file) == 0 ? CLD_OK : cld_fail_errno(err, "cannot read it");
    if (status == CLD_OK) {
        jar->size = (uint64_t)file.st_size;
        status = cld_archive_span_find(&jar->span, fd, jar->size, err);
    }
    if (status == CLD_OK)
        status = cld_jar_list(jar, fd, err);
    close(fd);
    return status;
}

/* A JVM finds these whatever their case. */
static void find_metadata(cld_jar *jar)
{
    for (const cld_entry *entry = jar->entries; entry < jar->entries + jar->entry_count; entry++) {
        if (strncasecmp(entry->name, "META-INF/", strlen("META-INF/")) != 0)
            continue;
        if (strcasecmp(entry->name, CLD_MANIFEST_NAME) == 0)
            jar->manifest_entry = entry;
        jar->is_signed |= strcasecmp(entry->name + entry->name_length - strlen(".SF"), ".SF") == 0;
    }
}

/* A JVM reads the stated bytes for the Class-Path, and all that there are to define a package. */
static void check_manifest_size(cld_jar *jar, const cld_bytes *text)
{
    uint32_t stated = jar->manifest_entry->size;
    cld_manifest whole = {0};
    cld_error ignored;
    if (stated > MAX_JVM_MANIFEST_BYTES)
        cld_jar_note_skip(jar, "its manifest has more than 16,000,000 bytes");
    else if (text->size < stated)
        cld_jar_note_skip(jar, "its manifest is shorter than its directory says");
    else if (text->size > stated &&
             cld_manifest_parse(&whole, text->data, text->size, &ignored) != CLD_OK)
        cld_jar_note_skip(jar, "its manifest runs on into other data");
    cld_manifest_clear(&whole);
}

static cld_status read_manifest(cld_jar *jar, cld_error *err)
{
    find_metadata(jar);
    const cld_entry *entry = jar->manifest_entry;
    if (!entry)
        return CLD_OK;
    cld_bytes *text = NULL;
    cld_status status = cld_entry_inflate(&text, jar, entry, CLD_MAX_DOCUMENT_BYTES, err);
    if (status == CLD_CORRUPT && cld_survey_fault(jar, entry)) {
        cld_jar_note_skip(jar, "entry %s: %s", entry->name, cld_survey_fault(jar, entry));
        return CLD_OK;
    }
    CLD_TRY(status);
    check_manifest_size(jar, text);
    status = cld_manifest_parse(&jar->manifest, text->data, CLD_MIN(text->size, entry->size), err);
    cld_bytes_release(&text);
    return status == CLD_OK ? CLD_OK : cld_fail_in(err, "a JVM would load no class from it");
}

static atomic_uchar *none_verified(const cld_jar *jar)
{
    return cld_alloc_zeroed(jar->entry_count / CHAR_BIT + 1, sizeof *jar->verified);
}

cld_status cld_jar_open_blob(cld_jar **out, const char *path, const cld_digest *digest,
                             cld_cache *cache, cld_error *err)
{
    cld_jar *jar = cld_alloc(sizeof *jar);
    *jar = (cld_jar){
        .path = cld_copy_text(path), .digest = *digest, .survey = cld_survey_new(), .cache = cache};
    cld_status status = read_directory(jar, err);
    jar->slots = cld_alloc_zeroed(jar->entry_count + 1, sizeof *jar->slots);
    jar->verified = none_verified(jar);
    if (status == CLD_OK)
        status = read_manifest(jar, err);
    if (status == CLD_OK)
        *out = jar;
    else
        cld_jar_close(jar);
    return status;
}

cld_status cld_jar_open(cld_jar **out, const char *path, cld_cache *cache, cld_error *err)
{
    return cld_jar_open_blob(out, path, &(cld_digest){0}, cache, err);
}

cld_status cld_jar_open_twin(cld_jar **out, const cld_jar *original, const char *path,
                             cld_error *err)
{
    cld_jar *jar = cld_alloc(sizeof *jar);
    *jar = *original;
    jar->is_twin = true;
    jar->path = cld_copy_text(path);
    jar->survey = cld_survey_new();
    jar->verified = none_verified(jar);
    /* Reading the manifest brought that about, and would have done so here. */
    cld_status status = cld_survey_is_made(original) ? cld_survey_make(jar, err) : CLD_OK;
    if (status == CLD_OK)
        *out = jar;
    else
        cld_jar_close(jar);
    return status;
}

static bool is_same_span(const cld_archive_span *a, const cld_archive_span *b)
{
    return a->start == b->start && a->directory_offset == b->directory_offset &&
           a->directory_size == b->directory_size && a->fault == b->fault &&
           a->is_overcounted == b->is_overcounted;
}

bool cld_jar_lists_file(const cld_jar *jar, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    struct stat file;
    cld_archive_span span;
    cld_error ignored;
    bool lists = fstat(fd, &file) == 0 && (uint64_t)file.st_size == jar->size &&
                 cld_archive_span_find(&span, fd, jar->size, &ignored) == CLD_OK &&
                 is_same_span(&span, &jar->span) &&
                 cld_jar_check_listing(jar, fd, &ignored) == CLD_OK;
    close(fd);
    return lists;
}

static void free_listing(cld_jar *jar)
{
    cld_cache_drop(jar->cache, jar->slots, jar->entry_count);
    cld_manifest_clear(&jar->manifest);
    for (cld_java java = 0; java < CLD_JAVA_COUNT; java++)
        free(jar->skipped_for[java]);
    free(jar->unreadable);
    free(jar->entries);
    free(jar->names);
    free(jar->slots);
}

void cld_jar_close(cld_jar *jar)
{
    if (!jar)
        return;
    if (!jar->is_twin)
        free_listing(jar);
    cld_survey_free(jar->survey);
    free(jar->path);
    free(jar->verified);
    free(jar);
}

cld_status cld_jar_admit(const cld_jar *jar, cld_error *err)
{
    const char *reason = jar->skipped_for[CLD_JAVA_17];
    if (jar->unreadable)
        return cld_fail(err, CLD_CORRUPT, "%s", jar->unreadable);
    if (!reason || !jar->skipped_for[CLD_JAVA_25])
        return CLD_OK;
    return cld_fail(err, CLD_CORRUPT, "%s, so a JVM would skip the whole jar; build it again",
                    reason);
}

const cld_entry *cld_jar_find(const cld_jar *jar, const char *name)
{
    for (size_t i = jar->entry_count; i > 0; i--)
        if (strcmp(jar->entries[i - 1].name, name) == 0)
            return &jar->entries[i - 1];
    return NULL;
}

bool cld_jar_has_class(const cld_jar *jar, const char *name)
{
    char *trimmed = cld_copy_trimmed(name);
    if (!trimmed)
        return false;
    char *entry = cld_class_resource(trimmed);
    bool found = cld_jar_find(jar, entry) != NULL;
    free(entry);
    free(trimmed);
    return found;
}

const char *cld_jar_main_class(const cld_jar *jar)
{
    const char *main_class = jar->manifest.main_class, *start_class = jar->manifest.start_class;
    bool lacks_boot_launcher =
        !main_class || (cld_starts_with(main_class, CLD_BOOT_LAUNCHER_PACKAGE) &&
                        !cld_jar_has_class(jar, main_class));
    return start_class && lacks_boot_launcher ? start_class : main_class;
}
