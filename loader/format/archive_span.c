#include "loader/format/archive_span.h"

#include <unistd.h>

#include "loader/base/cursor.h"
#include "loader/base/memory.h"

enum {
    LOCAL_SIGNATURE = 0x04034b50,
    END_SIGNATURE = 0x06054b50,
    END_SIZE = 22,
    MAX_COMMENT_SIZE = 65535,
    DIRECTORY_SIGNATURE = 0x02014b50,
    LOCATOR_SIGNATURE = 0x07064b50,
    LOCATOR_SIZE = 20,
    END64_SIGNATURE = 0x06064b50,
};

/* Zero when the bytes are not there, which matches no signature. */
static uint64_t number_at(int fd, uint64_t position, unsigned width)
{
    uint8_t bytes[8];
    if (position > INT64_MAX - 8 || pread(fd, bytes, width, (off_t)position) != (ssize_t)width)
        return 0;
    cld_cursor cursor = cld_cursor_at(bytes, width, 0);
    return cld_cursor_little_endian(&cursor, width);
}

/* A zip64 end record is found by its absolute position, so no prefix can go unaccounted for. */
static bool read_zip64(cld_archive_span *span, int fd, uint64_t end_position)
{
    if (end_position < LOCATOR_SIZE ||
        number_at(fd, end_position - LOCATOR_SIZE, 4) != LOCATOR_SIGNATURE)
        return false;
    uint64_t record = number_at(fd, end_position - LOCATOR_SIZE + 8, 8);
    if (number_at(fd, record, 4) != END64_SIGNATURE)
        return false;
    span->start = 0;
    span->declared_entries = number_at(fd, record + 32, 8);
    span->directory_size = number_at(fd, record + 40, 8);
    span->directory_offset = number_at(fd, record + 48, 8);
    return true;
}

/* `end` is at an end record's signature, which lies at `position` in the file. */
static bool read_end(cld_archive_span *span, cld_cursor end, int fd, uint64_t position)
{
    cld_cursor_take(&end, 10);
    span->declared_entries = cld_cursor_little_endian(&end, 2);
    uint64_t directory_size = cld_cursor_little_endian(&end, 4);
    uint64_t directory_offset = cld_cursor_little_endian(&end, 4);
    uint64_t comment_size = cld_cursor_little_endian(&end, 2);
    if (!cld_cursor_take(&end, comment_size))
        return false;

    if (!read_zip64(span, fd, position)) {
        if (directory_size + directory_offset > position)
            return false;
        /* A comment or a stored inner jar may hold a signature too. */
        bool genuine = directory_size == 0
                           ? end.offset == end.size
                           : number_at(fd, position - directory_size, 4) == DIRECTORY_SIGNATURE;
        if (!genuine)
            return false;
        span->start = position - directory_size - directory_offset;
        span->directory_size = directory_size;
        span->directory_offset = directory_offset;
    }
    span->length = position + END_SIZE + comment_size - span->start;
    return true;
}

/* A cut-off fat jar ends in the middle of its inner jars, whose end records look genuine. */
static bool is_inside_another_zip(const cld_archive_span *span, int fd, uint64_t file_size)
{

    return span->start > 0 && span->start + span->length < file_size &&
           number_at(fd, 0, 4) == LOCAL_SIGNATURE;
}

cld_status cld_archive_span_find(cld_archive_span *out, int fd, uint64_t file_size, cld_error *err)
{
    size_t tail_size = (size_t)CLD_MIN(file_size, END_SIZE + MAX_COMMENT_SIZE);
    uint64_t tail_position = file_size - tail_size;
    uint8_t *tail = cld_alloc(tail_size);
    if (pread(fd, tail, tail_size, (off_t)tail_position) != (ssize_t)tail_size) {
        free(tail);
        return cld_fail(err, CLD_IO, "cannot read the end of the archive");
    }

    cld_archive_span span = {0};
    bool found = false;
    for (size_t behind = END_SIZE; !found && behind <= tail_size; behind++) {
        cld_cursor end = cld_cursor_at(tail, tail_size, tail_size - behind), signature = end;
        found = cld_cursor_little_endian(&signature, 4) == END_SIGNATURE &&
                read_end(&span, end, fd, file_size - behind);
    }
    free(tail);
    if (!found || is_inside_another_zip(&span, fd, file_size))
        return cld_fail(err, CLD_CORRUPT, "%s",
                        file_size == 0 ? "the file is empty; build or copy it again"
                                       : "not a jar, or one that is cut short (it has no zip "
                                         "directory at its end); build or copy it again");
    *out = span;
    return CLD_OK;
}

bool cld_archive_is_cut_short(int fd, uint64_t file_size)
{
    cld_archive_span span;
    cld_error ignored;
    return (file_size == 0 || number_at(fd, 0, 4) == LOCAL_SIGNATURE) &&
           cld_archive_span_find(&span, fd, file_size, &ignored) != CLD_OK;
}
