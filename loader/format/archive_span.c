#include "loader/format/archive_span.h"

#include <string.h>
#include <unistd.h>

#include "loader/base/cursor.h"
#include "loader/base/memory.h"

enum {
    END_BYTES = 22,
    LOCATOR_SIGNATURE = 0x07064b50,
    LOCATOR_BYTES = 20,
    END64_SIGNATURE = 0x06064b50,

    /* A JVM searches in blocks, and so gets a little beyond the longest comment. */
    SEARCHED_BYTES = 65636,
};

struct file {
    int fd;
    uint64_t size;
};

/* What an end record says, of either kind. */
struct end {
    uint64_t position;
    uint64_t count;
    uint64_t directory_size;
    uint64_t directory_offset;
    uint64_t limit; /* Where the zip ends, with its comment. */
};

/* Zero when the bytes are not there, which matches no signature. */
static uint64_t number_at(struct file file, uint64_t position, unsigned width)
{
    uint8_t bytes[8];
    if (position >= file.size || pread(file.fd, bytes, width, (off_t)position) != (ssize_t)width)
        return 0;
    cld_cursor cursor = cld_cursor_at(bytes, width, 0);
    return cld_cursor_little_endian(&cursor, width);
}

static struct end read_end(const uint8_t *record, uint64_t position)
{
    cld_cursor cursor = cld_cursor_at(record, END_BYTES, 10);
    struct end end = {.position = position};
    end.count = cld_cursor_little_endian(&cursor, 2);
    end.directory_size = cld_cursor_little_endian(&cursor, 4);
    end.directory_offset = cld_cursor_little_endian(&cursor, 4);
    end.limit = position + END_BYTES + cld_cursor_little_endian(&cursor, 2);
    return end;
}

/* It is found by its absolute position, and so not behind a script that the offsets leave out. */
static bool read_zip64_end(struct end *out, struct file file, struct end end)
{
    uint64_t locator = end.position - LOCATOR_BYTES;
    if (end.position < LOCATOR_BYTES || number_at(file, locator, 4) != LOCATOR_SIGNATURE)
        return false;
    uint64_t record = number_at(file, locator + 8, 8);
    *out = (struct end){record, number_at(file, record + 32, 8), number_at(file, record + 40, 8),
                        number_at(file, record + 48, 8), end.limit};
    return number_at(file, record, 4) == END64_SIGNATURE;
}

static bool agrees(struct end end, struct end end64)
{
    return (end.count == CLD_ZIP64_COUNT || end.count == end64.count) &&
           (end.directory_size == CLD_ZIP64_NUMBER || end.directory_size == end64.directory_size) &&
           (end.directory_offset == CLD_ZIP64_NUMBER ||
            end.directory_offset == end64.directory_offset);
}

static bool has_room(struct end end)
{
    return end.directory_size <= end.position &&
           end.directory_offset <= end.position - end.directory_size;
}

/* The directory ends where the record begins, and the start follows from that. */
static cld_archive_span span_before(struct end end)
{
    return (cld_archive_span){.start = end.position - end.directory_size - end.directory_offset,
                              .directory_offset = end.directory_offset,
                              .directory_size = end.directory_size};
}

static bool has_directory(struct file file, cld_archive_span span)
{
    return number_at(file, span.start + span.directory_offset, 4) == CLD_ZIP_RECORD_SIGNATURE;
}

/* A comment or a stored inner jar may hold a signature too. A JVM makes this one test. */
static bool stops_a_jvm(struct file file, struct end end)
{
    return end.limit == file.size ||
           (has_room(end) && has_directory(file, span_before(end)) &&
            number_at(file, span_before(end).start, 4) == CLD_ZIP_LOCAL_SIGNATURE);
}

static bool is_usable(struct file file, struct end end)
{
    if (end.limit > file.size || !has_room(end))
        return false;
    cld_archive_span span = span_before(end);
    /* A cut-off fat jar ends in the middle of its inner jars, whose end records look genuine. */
    if (span.start > 0 && end.limit < file.size && number_at(file, 0, 4) == CLD_ZIP_LOCAL_SIGNATURE)
        return false;
    return end.directory_size == 0 ? end.limit == file.size : has_directory(file, span);
}

static bool locate_as_jvm(cld_archive_span *out, struct file file, struct end end)
{
    struct end end64;
    if (read_zip64_end(&end64, file, end) && agrees(end, end64))
        end = end64;
    if (!is_usable(file, end))
        return false;
    *out = span_before(end);
    out->is_overcounted = end.count > end.directory_size / CLD_ZIP_RECORD_BYTES && end.position > 0;
    return true;
}

/* As other tools would, so that the refusal can name its cause. */
static bool locate_leniently(cld_archive_span *out, struct file file, struct end end)
{
    struct end end64;
    bool is_zip64 = read_zip64_end(&end64, file, end);
    if (is_zip64) {
        end = end64;
        if (has_room(end))
            end.position = end.directory_offset + end.directory_size;
    }
    if (!is_usable(file, end))
        return false;
    *out = span_before(end);
    if (end.limit < file.size)
        out->fault = "it has stray bytes behind its end, as well as zip64 records or a script";
    else
        out->fault = is_zip64 ? "its zip64 end record does not fit the rest" : "it has a false end";
    return true;
}

static bool search(cld_archive_span *out, struct file file, const uint8_t *tail, size_t size)
{
    bool has_stopped = false, is_found = false;
    for (size_t behind = END_BYTES; behind <= size && !(has_stopped && is_found); behind++) {
        const uint8_t *record = tail + size - behind;
        if (memcmp(record, "PK\5\6", 4) != 0)
            continue;
        struct end end = read_end(record, file.size - behind);
        if (!has_stopped && stops_a_jvm(file, end)) {
            has_stopped = true;
            if (locate_as_jvm(out, file, end))
                return true;
        }
        is_found = is_found || locate_leniently(out, file, end);
    }
    return is_found;
}

cld_status cld_archive_span_find(cld_archive_span *out, int fd, uint64_t file_size, cld_error *err)
{
    size_t size = (size_t)CLD_MIN(file_size, (uint64_t)SEARCHED_BYTES);
    uint8_t *tail = cld_alloc(size);
    cld_status status = CLD_OK;
    if (pread(fd, tail, size, (off_t)(file_size - size)) != (ssize_t)size)
        status = cld_fail(err, CLD_IO, "cannot read the end of the archive");
    else if (!search(out, (struct file){fd, file_size}, tail, size))
        status = cld_fail(err, CLD_CORRUPT, "%s",
                          file_size == 0 ? "the file is empty; build or copy it again"
                                         : "not a jar, or one that is cut short (it has no zip "
                                           "directory at its end); build or copy it again");
    free(tail);
    return status;
}

bool cld_archive_is_cut_short(int fd, uint64_t file_size)
{
    cld_archive_span span;
    cld_error ignored;
    return (file_size == 0 ||
            number_at((struct file){fd, file_size}, 0, 4) == CLD_ZIP_LOCAL_SIGNATURE) &&
           cld_archive_span_find(&span, fd, file_size, &ignored) != CLD_OK;
}
