#include "loader/archive/jar.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "loader/archive/entry.h"
#include "loader/base/cursor.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/names.h"

enum {
    MAX_OPEN_HANDLES = 128,
    MAX_OPEN_ENTRIES = 10000,
    EXTENDED_TIMESTAMP = 0x5455,
};

cld_pools cld_pools_new(uint64_t cache_budget)
{
    return (cld_pools){cld_cache_new(cache_budget),
                       cld_handle_pool_new(MAX_OPEN_HANDLES, MAX_OPEN_ENTRIES)};
}

void cld_pools_free(cld_pools *pools)
{
    cld_cache_free(pools->cache);
    cld_handle_pool_free(pools->handles);
    *pools = (cld_pools){0};
}

static cld_status fail_too_many_entries(cld_error *err)
{
    return cld_fail(err, CLD_TOO_LARGE, "more entries than the limit of %d; split the archive",
                    CLD_MAX_ARCHIVE_ENTRIES);
}

static cld_status locate(cld_archive_span *span, uint64_t *size, const char *path, cld_error *err)
{
    struct stat file;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return cld_fail_errno(err, "cannot open its stored copy");
    cld_status status = fstat(fd, &file) == 0 ? CLD_OK : cld_fail_errno(err, "cannot read it");
    if (status == CLD_OK) {
        *size = (uint64_t)file.st_size;
        status = cld_archive_span_find(span, fd, *size, err);
    }
    close(fd);
    if (status == CLD_OK && span->declared_entries > CLD_MAX_ARCHIVE_ENTRIES)
        return fail_too_many_entries(err);
    return status;
}

static cld_status check_entry(const zip_stat_t *info, size_t name_length, cld_error *err)
{
    if (name_length > CLD_MAX_NAME_BYTES)
        return cld_fail(err, CLD_TOO_LARGE, "the name is longer than the limit of %d bytes",
                        CLD_MAX_NAME_BYTES);
    if (!cld_is_ascii(info->name) && !cld_is_utf8(info->name, name_length))
        return cld_fail(err, CLD_CORRUPT,
                        "the name is not UTF-8, so a JVM would skip the whole jar; rename it");
    if (info->encryption_method != ZIP_EM_NONE)
        return cld_fail(err, CLD_CORRUPT,
                        "encrypted, so a JVM would skip the whole jar; pack it without a password");
    if (info->comp_method != ZIP_CM_STORE && info->comp_method != ZIP_CM_DEFLATE)
        return cld_fail(err, CLD_CORRUPT,
                        "compressed by method %u, so a JVM would skip the whole jar; use deflate",
                        info->comp_method);
    if (info->size > CLD_MAX_ENTRY_BYTES || info->comp_size > UINT32_MAX)
        return cld_fail(err, CLD_TOO_LARGE, "inflates to more than the limit of %" PRIu64 " GiB",
                        CLD_MAX_ENTRY_BYTES / CLD_GIB);
    return CLD_OK;
}

/* Like a JVM, prefers the exact time in the extra field to the two-second DOS time. */
static uint32_t modified_time(zip_t *zip, const zip_stat_t *info)
{
    zip_uint16_t size = 0;
    const zip_uint8_t *field = zip_file_extra_field_get_by_id(zip, info->index, EXTENDED_TIMESTAMP,
                                                              0, &size, ZIP_FL_CENTRAL);
    if (field) {
        cld_cursor cursor = cld_cursor_at(field, size, 0);
        bool has_time = cld_cursor_little_endian(&cursor, 1) & 1;
        uint64_t seconds = cld_cursor_little_endian(&cursor, 4);
        if (has_time && !cursor.overrun)
            return (uint32_t)seconds;
    }
    return (uint32_t)CLD_MIN(CLD_MAX(info->mtime, 0), (time_t)UINT32_MAX);
}

/* Moves the names out of libzip's memory, which goes when the handle is closed. */
static void copy_names(cld_jar *jar, size_t total)
{
    char *next = jar->names = cld_alloc(total);
    for (size_t i = 0; i < jar->entry_count; i++) {
        cld_entry *entry = &jar->entries[i];
        entry->name = memcpy(next, entry->name, entry->name_length + 1U);
        next += entry->name_length + 1;
    }
}

static cld_status list_entries(cld_jar *jar, zip_t *zip, cld_error *err)
{
    size_t count = (size_t)zip_get_num_entries(zip, 0), name_bytes = 0;
    if (count > CLD_MAX_ARCHIVE_ENTRIES)
        return fail_too_many_entries(err);
    jar->entries = cld_alloc_zeroed(count, sizeof *jar->entries);
    jar->slots = cld_alloc_zeroed(count, sizeof *jar->slots);
    jar->verified = cld_alloc_zeroed(count, sizeof *jar->verified);
    jar->entry_count = count;

    uint64_t inflated = 0;
    for (size_t i = 0; i < count; i++) {
        zip_stat_t info;
        if (zip_stat_index(zip, i, ZIP_FL_ENC_RAW, &info) != 0)
            return cld_fail_zip(err, zip_get_error(zip));
        size_t name_length = strlen(info.name);
        if (check_entry(&info, name_length, err) != CLD_OK)
            return cld_fail_in(err, "entry %.200s", info.name);
        jar->entries[i] = (cld_entry){
            .name = info.name,
            .name_length = (uint16_t)name_length,
            .size = (uint32_t)info.size,
            .compressed_size = (uint32_t)info.comp_size,
            .crc = info.crc,
            .modified = modified_time(zip, &info),
            .deflated = info.comp_method == ZIP_CM_DEFLATE,
        };
        name_bytes += name_length + 1;
        inflated += info.size;
    }
    if (inflated > CLD_MAX_ARCHIVE_INFLATED_BYTES)
        return cld_fail(err, CLD_TOO_LARGE,
                        "inflates to more than the limit of %" PRIu64 " GiB; split the archive",
                        CLD_MAX_ARCHIVE_INFLATED_BYTES / CLD_GIB);
    copy_names(jar, name_bytes);
    return CLD_OK;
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

static cld_status read_manifest(cld_jar *jar, cld_error *err)
{
    find_metadata(jar);
    const cld_entry *entry = jar->manifest_entry;
    if (!entry)
        return CLD_OK;
    cld_bytes *text = NULL;
    CLD_TRY(cld_entry_inflate(&text, jar, entry, CLD_MAX_DOCUMENT_BYTES, err));
    cld_status status = cld_manifest_parse(&jar->manifest, text->data, text->size, err);
    cld_bytes_release(&text);
    return status == CLD_OK ? CLD_OK : cld_fail_in(err, "a JVM would load no class from it");
}

cld_status cld_jar_open(cld_jar **out, const char *path, const cld_pools *pools, cld_error *err)
{
    cld_archive_span span = {0};
    uint64_t size = 0;
    CLD_TRY(locate(&span, &size, path, err));

    cld_jar *jar = cld_alloc_zeroed(1, sizeof *jar);
    jar->size = size;
    jar->cache = pools->cache;
    jar->handle = cld_handle_new(pools->handles, path, span);
    cld_status status = cld_handle_pin(jar->handle, err);
    if (status == CLD_OK) {
        status = list_entries(jar, cld_handle_lock(jar->handle), err);
        cld_handle_unlock(jar->handle);
        if (status == CLD_OK)
            status = read_manifest(jar, err);
        cld_handle_unpin(jar->handle);
    }
    if (status == CLD_OK)
        *out = jar;
    else
        cld_jar_close(jar);
    return status;
}

void cld_jar_close(cld_jar *jar)
{
    if (!jar)
        return;
    cld_cache_drop(jar->cache, jar->slots, jar->entry_count);
    cld_handle_free(jar->handle);
    cld_manifest_clear(&jar->manifest);
    free(jar->entries);
    free(jar->names);
    free(jar->slots);
    free(jar->verified);
    free(jar);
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
