#include "loader/archive/listing.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

enum {
    QUOTED_NAME_BYTES = 200,
};

/* The first pass checks and counts, so that the second can allocate once. */
struct totals {
    size_t entries;
    size_t name_bytes;
    uint64_t inflated_bytes;
};

struct listing {
    cld_jar *jar;
    struct totals room;
    struct totals used;
};

static void note_skip_by(cld_java java, cld_jar *jar, const char *reason)
{
    if (!jar->skipped_for[java])
        jar->skipped_for[java] = cld_copy_text(reason);
}

void cld_jar_note_skip(cld_jar *jar, const char *format, ...)
{
    char reason[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    for (cld_java java = 0; java < CLD_JAVA_COUNT; java++)
        note_skip_by(java, jar, reason);
}

static int quoted_length(const cld_zip_record *record)
{
    return (int)CLD_MIN(record->name.size, (size_t)QUOTED_NAME_BYTES);
}

static bool has_utf8_name(const cld_zip_record *record)
{
    return cld_is_utf8((const char *)record->name.data, record->name.size);
}

/* No JVM reads a jar with a name that is not UTF-8, but a stored one may be known by this field. */
static cld_cursor name_of(const cld_zip_record *record)
{
    if (has_utf8_name(record))
        return record->name;
    cld_cursor path = cld_zip_record_unicode_path(record);
    return path.size > 0 ? path : record->name;
}

static cld_status check_record(const cld_zip_record *record, cld_cursor name, cld_error *err)
{
    if (name.size > CLD_MAX_NAME_BYTES)
        return cld_fail(err, CLD_TOO_LARGE, "the name is longer than the limit of %d bytes",
                        CLD_MAX_NAME_BYTES);
    if (!cld_is_utf8((const char *)name.data, name.size))
        return cld_fail(err, CLD_CORRUPT,
                        "the name is not UTF-8, so a JVM would skip the whole jar; rename it");
    if (record->is_encrypted)
        return cld_fail(err, CLD_CORRUPT,
                        "encrypted, so a JVM would skip the whole jar; pack it without a password");
    if (record->method != CLD_ZIP_STORED && record->method != CLD_ZIP_DEFLATED)
        return cld_fail(err, CLD_CORRUPT,
                        "compressed by method %u, so a JVM would skip the whole jar; use deflate",
                        record->method);
    if (record->size > CLD_MAX_ENTRY_BYTES)
        return cld_fail(err, CLD_TOO_LARGE, "inflates to more than the limit of %" PRIu64 " GiB",
                        CLD_MAX_ENTRY_BYTES / CLD_GIB);
    return CLD_OK;
}

static cld_status count_record(struct totals *totals, const cld_zip_record *record, cld_cursor name,
                               cld_error *err)
{
    if (check_record(record, name, err) != CLD_OK)
        return cld_fail_in(err, "entry %.*s", quoted_length(record), record->name.data);
    totals->entries++;
    totals->name_bytes += name.size + 1;
    totals->inflated_bytes += record->size;
    if (totals->entries > CLD_MAX_ARCHIVE_ENTRIES)
        return cld_fail(err, CLD_TOO_LARGE, "more entries than the limit of %d; split the archive",
                        CLD_MAX_ARCHIVE_ENTRIES);
    if (totals->inflated_bytes > CLD_MAX_ARCHIVE_INFLATED_BYTES)
        return cld_fail(err, CLD_TOO_LARGE,
                        "inflates to more than the limit of %" PRIu64 " GiB; split the archive",
                        CLD_MAX_ARCHIVE_INFLATED_BYTES / CLD_GIB);
    return CLD_OK;
}

static cld_status make_room(void *totals, const cld_zip_record *record, cld_error *err)
{
    return count_record(totals, record, name_of(record), err);
}

static void note_faults(cld_jar *jar, const cld_zip_record *record, cld_cursor name)
{
    for (cld_java java = 0; java < CLD_JAVA_COUNT; java++) {
        const char *fault =
            name.data == record->name.data ? record->faults[java] : "the name is not UTF-8";
        if (fault && !jar->skipped_for[java])
            jar->skipped_for[java] =
                cld_format("entry %.*s: %s", quoted_length(record), record->name.data, fault);
    }
}

/* A NUL would cut the name short, and so make it another entry's. */
static const char *copy_name(char *to, cld_cursor name)
{
    memcpy(to, name.data, name.size);
    for (char *nul; (nul = memchr(to, '\0', name.size));)
        *nul = ' ';
    to[name.size] = '\0';
    return to;
}

static cld_status add_to_crc(void *crc, const cld_zip_record *record, cld_error *err)
{
    (void)err;
    *(uint32_t *)crc = libdeflate_crc32(*(uint32_t *)crc, record->whole.data, record->whole.size);
    return CLD_OK;
}

/* What does not fit lies beyond the end of any jar, and so is found out by a read. */
static uint32_t clamped(uint64_t number)
{
    return (uint32_t)CLD_MIN(number, (uint64_t)UINT32_MAX);
}

static cld_status add_entry(void *context, const cld_zip_record *record, cld_error *err)
{
    struct listing *listing = context;
    cld_jar *jar = listing->jar;
    cld_cursor name = name_of(record);
    char *place = jar->names + listing->used.name_bytes;
    CLD_TRY(count_record(&listing->used, record, name, err));
    if (listing->used.entries > listing->room.entries ||
        listing->used.name_bytes > listing->room.name_bytes)
        return cld_fail(err, CLD_CORRUPT, "it changed while it was read");
    cld_entry *entry = &jar->entries[jar->entry_count++];
    *entry = (cld_entry){
        .name = copy_name(place, name),
        .name_length = (uint16_t)name.size,
        .size = (uint32_t)record->size,
        .compressed_size = clamped(record->compressed_size),
        .crc = record->crc,
        .modified = cld_zip_record_time(record),
        .position = clamped(jar->span.start + clamped(record->offset)),
        .deflated = record->method == CLD_ZIP_DEFLATED,
    };
    entry->name_hash = cld_hash(entry->name, name.size - cld_entry_is_directory(entry));
    note_faults(jar, record, name);
    return add_to_crc(&jar->directory_crc, record, err);
}

cld_status cld_jar_check_digest(const cld_jar *jar, int fd, cld_error *err)
{
    cld_digest digest;
    uint64_t size;
    CLD_TRY(cld_digest_of_file(&digest, &size, fd, err));
    if (cld_digest_equal(&digest, &jar->digest))
        return CLD_OK;
    return cld_fail(err, CLD_CORRUPT, "the jar is damaged in the store; run classd verify");
}

/* A snapshot must open with any jar that was ever stored. To a JVM, this one has no entries. */
static cld_status list_as_empty(cld_jar *jar, int fd, cld_error *err)
{
    cld_error ignored;
    if (err->status != CLD_CORRUPT || !jar->digest.hex[0] ||
        cld_jar_check_digest(jar, fd, &ignored) != CLD_OK)
        return cld_failed(err->status);
    jar->unreadable = cld_copy_text(err->message);
    cld_jar_note_skip(jar, "its zip directory cannot be read");
    return CLD_OK;
}

cld_status cld_jar_list(cld_jar *jar, int fd, cld_error *err)
{
    if (jar->span.fault)
        cld_jar_note_skip(jar, "%s", jar->span.fault);
    for (cld_java java = CLD_JAVA_17_RECENT; jar->span.is_overcounted && java < CLD_JAVA_COUNT;
         java++)
        note_skip_by(java, jar,
                     "its end record counts more entries than its directory has room for");
    struct listing listing = {.jar = jar};
    if (cld_zip_directory_walk(fd, &jar->span, make_room, &listing.room, err) != CLD_OK)
        return list_as_empty(jar, fd, err);
    jar->entries = cld_alloc_zeroed(listing.room.entries, sizeof *jar->entries);
    jar->names = cld_alloc(listing.room.name_bytes);
    return cld_zip_directory_walk(fd, &jar->span, add_entry, &listing, err);
}

cld_status cld_jar_check_listing(const cld_jar *jar, int fd, cld_error *err)
{
    uint32_t crc = 0;
    CLD_TRY(cld_zip_directory_walk(fd, &jar->span, add_to_crc, &crc, err));
    return crc == jar->directory_crc ? CLD_OK
                                     : cld_fail(err, CLD_CORRUPT, "its directory has changed");
}
