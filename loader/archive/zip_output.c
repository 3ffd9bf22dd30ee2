#include "loader/archive/zip_output.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "loader/base/file.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

enum {
    PENDING_BYTES = 256 * 1024,

    MADE_BY_UNIX_6_3 = 3 << 8 | 63,
    VERSION_FOR_FILES = 10,
    VERSION_FOR_DIRECTORIES = 20,
    VERSION_FOR_ZIP64 = 45,
    FLAG_UTF8 = 1 << 11,
    METHOD_STORED = 0,

    EXTENDED_TIMESTAMP = 0x5455,
    EXTRA_BYTES = 9,
    ZIP64_END_BYTES = 44, /* After its signature and this length. */
};

/* So only the number of entries can call for zip64. */
static_assert(CLD_MAX_ARCHIVE_BYTES - 1 <= UINT32_MAX, "offsets and sizes are written in 32 bits");

static void put(cld_buffer *out, uint64_t value, unsigned width)
{
    uint8_t bytes[sizeof value];
    for (unsigned i = 0; i < width; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
    cld_buffer_append(out, bytes, width);
}

static uint32_t dos_time_of(uint32_t seconds)
{
    struct tm utc;
    gmtime_r(&(time_t){CLD_MAX(seconds, CLD_EARLIEST_ZIP_TIME)}, &utc);
    uint32_t day = (uint32_t)((utc.tm_year - 80) << 9 | (utc.tm_mon + 1) << 5 | utc.tm_mday);
    return day << 16 | (uint32_t)(utc.tm_hour << 11 | utc.tm_min << 5 | utc.tm_sec / 2);
}

static bool is_directory(const cld_zip_output_entry *entry)
{
    return cld_ends_with(entry->name, "/");
}

/* What an entry's two headers have in common. */
static void put_description(cld_buffer *out, const cld_zip_output_entry *entry)
{
    put(out, is_directory(entry) ? VERSION_FOR_DIRECTORIES : VERSION_FOR_FILES, 2);
    put(out, cld_is_ascii(entry->name) ? 0 : FLAG_UTF8, 2);
    put(out, METHOD_STORED, 2);
    put(out, dos_time_of(entry->modified), 4);
    put(out, entry->crc, 4);
    put(out, entry->size, 4); /* Compressed, */
    put(out, entry->size, 4); /* and not. */
    put(out, strlen(entry->name), 2);
    put(out, EXTRA_BYTES, 2);
}

/* DOS times step by two seconds, and Clojure asks whether a class is newer than its source. */
static void put_name_and_exact_time(cld_buffer *out, const cld_zip_output_entry *entry)
{
    cld_buffer_append_text(out, entry->name);
    put(out, EXTENDED_TIMESTAMP, 2);
    put(out, EXTRA_BYTES - 4, 2);
    put(out, 1, 1); /* Only the time of modification follows. */
    put(out, entry->modified, 4);
}

static void put_local_header(cld_buffer *out, const cld_zip_output_entry *entry)
{
    cld_buffer_append_text(out, "PK\3\4");
    put_description(out, entry);
    put_name_and_exact_time(out, entry);
}

static void put_central_header(cld_buffer *out, const cld_zip_output_entry *entry)
{
    uint32_t mode = is_directory(entry) ? S_IFDIR | 0755 : S_IFREG | 0644;
    cld_buffer_append_text(out, "PK\1\2");
    put(out, MADE_BY_UNIX_6_3, 2);
    put_description(out, entry);
    put(out, 0, 6); /* No comment, the first disk, and no internal attributes. */
    put(out, mode << 16, 4);
    put(out, entry->offset, 4);
    put_name_and_exact_time(out, entry);
}

static void put_zip64_end(cld_buffer *out, uint64_t count, uint64_t start, uint64_t size)
{
    cld_buffer_append_text(out, "PK\6\6");
    put(out, ZIP64_END_BYTES, 8);
    put(out, VERSION_FOR_ZIP64, 2); /* Made by, */
    put(out, VERSION_FOR_ZIP64, 2); /* and needed. */
    put(out, 0, 8);                 /* The first disk, twice. */
    put(out, count, 8);             /* On this disk, */
    put(out, count, 8);             /* and in all. */
    put(out, size, 8);
    put(out, start, 8);

    cld_buffer_append_text(out, "PK\6\7");
    put(out, 0, 4); /* The record above is on the first disk, */
    put(out, start + size, 8);
    put(out, 1, 4); /* of one. */
}

static void put_end(cld_buffer *out, uint64_t count, uint64_t start, uint64_t size)
{
    if (count > UINT16_MAX)
        put_zip64_end(out, count, start, size);
    cld_buffer_append_text(out, "PK\5\6");
    put(out, 0, 4);                          /* The first disk, twice. */
    put(out, CLD_MIN(count, UINT16_MAX), 2); /* On this disk, */
    put(out, CLD_MIN(count, UINT16_MAX), 2); /* and in all. */
    put(out, size, 4);
    put(out, start, 4);
    put(out, 0, 2); /* No comment. */
}

static uint64_t position_of(const cld_zip_output *zip)
{
    return zip->flushed + zip->pending.size;
}

/* Moves the pending bytes into the file, if there is one and they are at least `least`. */
static cld_status flush(cld_zip_output *zip, size_t least, cld_error *err)
{
    if (position_of(zip) > CLD_MAX_ARCHIVE_BYTES)
        return cld_fail(err, CLD_TOO_LARGE,
                        "larger than the limit of %" PRIu64 " GiB for an archive; split it",
                        CLD_MAX_ARCHIVE_BYTES / CLD_GIB);
    if (zip->fd < 0 || zip->pending.size < least)
        return CLD_OK;
    CLD_TRY(cld_file_write_all(zip->fd, zip->pending.data, zip->pending.size, err));
    zip->flushed += zip->pending.size;
    zip->pending.size = 0;
    return CLD_OK;
}

void cld_zip_output_begin_entry(cld_zip_output *zip, const char *name, uint32_t modified)
{
    zip->entry =
        (cld_zip_output_entry){.name = name, .modified = modified, .offset = position_of(zip)};
    put_local_header(&zip->pending, &zip->entry);
}

cld_status cld_zip_output_write(cld_zip_output *zip, const void *data, size_t size, cld_error *err)
{
    if (size == 0)
        return CLD_OK;
    zip->entry.size += size;
    zip->entry.crc = libdeflate_crc32(zip->entry.crc, data, size);
    cld_buffer_append(&zip->pending, data, size);
    return flush(zip, PENDING_BYTES, err);
}

/* Now that the size and checksum are known. A flush never splits a header. */
static cld_status rewrite_local_header(cld_zip_output *zip, cld_error *err)
{
    cld_buffer header = {0};
    put_local_header(&header, &zip->entry);
    cld_status status = CLD_OK;
    uint64_t offset = zip->entry.offset;
    if (offset >= zip->flushed)
        memcpy(zip->pending.data + (offset - zip->flushed), header.data, header.size);
    else if (pwrite(zip->fd, header.data, header.size, (off_t)offset) != (ssize_t)header.size)
        status = cld_fail_errno(err, "cannot write the archive");
    cld_buffer_clear(&header);
    return status;
}

cld_status cld_zip_output_end_entry(cld_zip_output *zip, cld_error *err)
{
    CLD_TRY(rewrite_local_header(zip, err));
    put_central_header(&zip->directory, &zip->entry);
    zip->entry_count++;
    return flush(zip, PENDING_BYTES, err);
}

cld_status cld_zip_output_finish(cld_zip_output *zip, cld_error *err)
{
    put_end(&zip->directory, zip->entry_count, position_of(zip), zip->directory.size);
    cld_buffer_append(&zip->pending, zip->directory.data, zip->directory.size);
    return flush(zip, 0, err);
}

void cld_zip_output_clear(cld_zip_output *zip)
{
    cld_buffer_clear(&zip->pending);
    cld_buffer_clear(&zip->directory);
}
