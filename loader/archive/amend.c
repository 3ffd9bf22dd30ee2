/*
 * A JVM finds entries through the zip directory alone. So the copy has every byte of the old
 * entries, then the new manifest, and then a directory that points to it in place of the old one.
 */
#include "loader/archive/amend.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "loader/archive/zip_output.h"
#include "loader/base/cursor.h"
#include "loader/base/file.h"
#include "loader/base/memory.h"

enum {
    BYTES_BEFORE_LENGTHS = 28, /* In a record of the directory. */
    BYTES_AFTER_LENGTHS = 12,
};

static cld_status fail_malformed(cld_error *err)
{
    return cld_fail(err, CLD_CORRUPT, "its zip directory is malformed; build the jar again");
}

/* Passes over one record, with its name, extra field and comment. */
static void skip_record(cld_cursor *directory)
{
    cld_cursor_take(directory, BYTES_BEFORE_LENGTHS);
    uint64_t rest = BYTES_AFTER_LENGTHS;
    for (int i = 0; i < 3; i++)
        rest += cld_cursor_little_endian(directory, 2);
    cld_cursor_take(directory, rest);
}

static cld_status write_directory(cld_zip_output *zip, const cld_jar *jar, cld_cursor directory,
                                  cld_amendment amendment, cld_error *err)
{
    for (const cld_entry *entry = jar->entries; entry < jar->entries + jar->entry_count; entry++) {
        size_t start = directory.offset;
        skip_record(&directory);
        if (directory.overrun)
            return fail_malformed(err);
        if (entry == jar->manifest_entry && amendment.manifest) {
            const cld_buffer *manifest = amendment.manifest;
            cld_zip_output_begin_entry(zip, entry->name, entry->modified);
            CLD_TRY(cld_zip_output_write(zip, manifest->data, manifest->size, err));
            CLD_TRY(cld_zip_output_end_entry(zip, err));
        } else if (!amendment.dropped || strcmp(entry->name, amendment.dropped) != 0) {
            cld_buffer_append(&zip->directory, directory.data + start, directory.offset - start);
            zip->entry_count++;
        }
    }
    return cld_zip_output_finish(zip, err);
}

static cld_status amend(int to, const cld_jar *jar, int from, cld_amendment amendment,
                        cld_error *err)
{
    cld_archive_span span;
    CLD_TRY(cld_archive_span_find(&span, from, jar->size, err));
    if (span.directory_offset > span.length ||
        span.directory_size > span.length - span.directory_offset)
        return fail_malformed(err);
    CLD_TRY(cld_file_copy(to, from, span.start, span.directory_offset, err));

    size_t size = (size_t)span.directory_size;
    uint8_t *directory = cld_alloc(size);
    cld_zip_output zip = {.fd = to, .flushed = span.directory_offset};
    cld_status status =
        pread(from, directory, size, (off_t)(span.start + span.directory_offset)) == (ssize_t)size
            ? write_directory(&zip, jar, cld_cursor_at(directory, size, 0), amendment, err)
            : cld_fail(err, CLD_IO, "cannot read its zip directory");
    cld_zip_output_clear(&zip);
    free(directory);
    return status;
}

cld_status cld_jar_amend(int to, const cld_jar *jar, const char *path, cld_amendment amendment,
                         cld_error *err)
{
    int from = open(path, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return cld_fail_errno(err, "cannot read %s", path);
    cld_status status = amend(to, jar, from, amendment, err);
    close(from);
    return status;
}
