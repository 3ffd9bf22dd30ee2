#include "loader/format/zip_directory.h"

#include <time.h>
#include <unistd.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"

enum {
    WINDOW_BYTES = 256 * 1024,
    FLAG_ENCRYPTED = 1,

    ZIP64_FIELD = 0x0001,
    TIMESTAMP_FIELD = 0x5455,
    UNICODE_PATH_FIELD = 0x7075,
    FIELD_HEADER_BYTES = 4,
};

static_assert(WINDOW_BYTES >= CLD_ZIP_RECORD_BYTES + 3 * UINT16_MAX, "any record fits the window");

static const char zip64_fault[] = "its zip64 field does not fit its record";

static cld_cursor take_part(cld_cursor *from, size_t size)
{
    const uint8_t *part = cld_cursor_take(from, size);
    return part ? cld_cursor_at(part, size, 0) : cld_cursor_at("", 0, 1);
}

/* Up to three bytes at the end are padding. A field that is cut off sets `overrun`. */
static bool next_field(unsigned *tag, cld_cursor *field, cld_cursor *extra)
{
    if (extra->size - extra->offset < FIELD_HEADER_BYTES)
        return false;
    *tag = (unsigned)cld_cursor_little_endian(extra, 2);
    *field = take_part(extra, cld_cursor_little_endian(extra, 2));
    return !extra->overrun;
}

/* The first with that tag. If there is none, any read of the result overruns. */
static cld_cursor find_field(cld_cursor extra, unsigned wanted)
{
    cld_cursor field;
    for (unsigned tag; next_field(&tag, &field, &extra);)
        if (tag == wanted)
            return field;
    return cld_cursor_at("", 0, 0);
}

static bool is_negative_at(cld_cursor field, size_t offset)
{
    field = cld_cursor_at(field.data, field.size, offset);
    return cld_cursor_little_endian(&field, 8) > INT64_MAX;
}

/* It goes by a list of lengths, and looks for each size at a fixed place. */
static bool suits_java_17(cld_cursor field, const cld_zip_record *record)
{
    bool has_size = record->size == CLD_ZIP64_NUMBER;
    bool has_compressed_size = record->compressed_size == CLD_ZIP64_NUMBER;
    if (field.size == 0)
        return !has_size && !has_compressed_size;
    return (field.size == 8 || field.size == 16 || field.size == 24 || field.size == 28) &&
           !(has_size && is_negative_at(field, 0)) &&
           !(has_compressed_size && is_negative_at(field, 8));
}

static size_t zip64_numbers_of(const cld_zip_record *record)
{
    return (size_t)(record->size == CLD_ZIP64_NUMBER) +
           (record->compressed_size == CLD_ZIP64_NUMBER) + (record->offset == CLD_ZIP64_NUMBER);
}

/* It wants just what the record leaves to the field. */
static bool suits_java_25(cld_cursor field, const cld_zip_record *record, bool has_disk)
{
    size_t numbers = zip64_numbers_of(record);
    for (size_t i = 0; i < numbers; i++)
        if (is_negative_at(field, 8 * i))
            return false;
    return field.size == 8 * numbers + (has_disk ? 4 : 0);
}

/* Before the zip64 field has been applied. */
static void find_faults(cld_zip_record *record, bool has_zip64_disk)
{
    const char **faults = record->faults;
    cld_cursor extra = record->extra, field;
    for (unsigned tag; next_field(&tag, &field, &extra);) {
        if (tag == ZIP64_FIELD && !suits_java_17(field, record))
            faults[CLD_JAVA_17] = faults[CLD_JAVA_17_RECENT] = zip64_fault;
        if (tag == ZIP64_FIELD && !suits_java_25(field, record, has_zip64_disk))
            faults[CLD_JAVA_25] = zip64_fault;
    }
    if (extra.size == 0 && (zip64_numbers_of(record) > 0 || has_zip64_disk))
        faults[CLD_JAVA_25] = "its zip64 field is missing";
    if (record->whole.size > UINT16_MAX)
        faults[CLD_JAVA_25] = "its name, extra field and comment are too long together";
    if (!cld_is_utf8((const char *)record->comment.data, record->comment.size))
        faults[CLD_JAVA_17_RECENT] = faults[CLD_JAVA_25] =
            "its comment is not UTF-8, which fails any read of it";
    for (cld_java java = 0; extra.overrun && java < CLD_JAVA_COUNT; java++)
        faults[java] = "its extra field is cut off";
}

static void apply_zip64_field(cld_zip_record *record)
{
    cld_cursor field = find_field(record->extra, ZIP64_FIELD);
    uint64_t *numbers[] = {&record->size, &record->compressed_size, &record->offset};
    for (size_t i = 0; i < CLD_COUNT_OF(numbers); i++)
        if (*numbers[i] == CLD_ZIP64_NUMBER && field.size - field.offset >= 8)
            *numbers[i] = cld_cursor_little_endian(&field, 8);
}

/* Moves the window on, unless it has no whole record there. */
static bool read_record(cld_zip_record *out, cld_cursor *window)
{
    cld_cursor at = *window;
    if (cld_cursor_little_endian(&at, 4) != CLD_ZIP_RECORD_SIGNATURE)
        return false;
    *out = (cld_zip_record){0};
    cld_cursor_take(&at, 4); /* The versions. */
    out->is_encrypted = cld_cursor_little_endian(&at, 2) & FLAG_ENCRYPTED;
    out->method = (unsigned)cld_cursor_little_endian(&at, 2);
    out->dos_time = (uint32_t)cld_cursor_little_endian(&at, 4);
    out->crc = (uint32_t)cld_cursor_little_endian(&at, 4);
    out->compressed_size = cld_cursor_little_endian(&at, 4);
    out->size = cld_cursor_little_endian(&at, 4);
    size_t name_length = cld_cursor_little_endian(&at, 2);
    size_t extra_length = cld_cursor_little_endian(&at, 2);
    size_t comment_length = cld_cursor_little_endian(&at, 2);
    bool has_zip64_disk = cld_cursor_little_endian(&at, 2) == CLD_ZIP64_COUNT;
    cld_cursor_take(&at, 6); /* The attributes. */
    out->offset = cld_cursor_little_endian(&at, 4);
    out->name = take_part(&at, name_length);
    out->extra = take_part(&at, extra_length);
    out->comment = take_part(&at, comment_length);
    if (at.overrun)
        return false;
    out->whole = take_part(window, at.offset - window->offset);
    find_faults(out, has_zip64_disk);
    apply_zip64_field(out);
    return true;
}

static cld_status walk(uint8_t *buffer, int fd, const cld_archive_span *span, cld_zip_visit *visit,
                       void *context, cld_error *err)
{
    for (uint64_t done = 0; done < span->directory_size;) {
        size_t size = (size_t)CLD_MIN(span->directory_size - done, (uint64_t)WINDOW_BYTES);
        if (pread(fd, buffer, size, (off_t)(span->start + span->directory_offset + done)) !=
            (ssize_t)size)
            return cld_fail(err, CLD_IO, "cannot read its zip directory");
        cld_cursor window = cld_cursor_at(buffer, size, 0);
        for (cld_zip_record record; read_record(&record, &window);)
            CLD_TRY(visit(context, &record, err));
        if (window.offset == 0)
            return cld_fail(err, CLD_CORRUPT,
                            "its zip directory is malformed; build or copy the jar again");
        done += window.offset;
    }
    return CLD_OK;
}

cld_status cld_zip_directory_walk(int fd, const cld_archive_span *span, cld_zip_visit *visit,
                                  void *context, cld_error *err)
{
    uint8_t *buffer = cld_alloc((size_t)CLD_MIN(span->directory_size, (uint64_t)WINDOW_BYTES));
    cld_status status = walk(buffer, fd, span, visit, context, err);
    free(buffer);
    return status;
}

/* Like a JVM, prefers the exact time in the extra field to the two-second DOS time. */
uint32_t cld_zip_record_time(const cld_zip_record *record)
{
    cld_cursor field = find_field(record->extra, TIMESTAMP_FIELD);
    bool has_time = cld_cursor_little_endian(&field, 1) & 1;
    uint64_t seconds = cld_cursor_little_endian(&field, 4);
    if (has_time && !field.overrun)
        return (uint32_t)seconds;
    int day = (int)(record->dos_time >> 16), time = (int)(record->dos_time & 0xffff);
    struct tm parts = {.tm_year = 80 + (day >> 9),
                       .tm_mon = (day >> 5 & 15) - 1,
                       .tm_mday = day & 31,
                       .tm_hour = time >> 11,
                       .tm_min = time >> 5 & 63,
                       .tm_sec = 2 * (time & 31)};
    time_t stated = timegm(&parts);
    return (uint32_t)CLD_MIN(stated, (time_t)UINT32_MAX);
}

cld_cursor cld_zip_record_unicode_path(const cld_zip_record *record)
{
    cld_cursor field = find_field(record->extra, UNICODE_PATH_FIELD);
    cld_cursor_take(&field, 5); /* A version, and the checksum of the other name. */
    return take_part(&field, field.size - field.offset);
}
