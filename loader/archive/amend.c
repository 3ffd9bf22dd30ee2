/*
 * A JVM finds entries through the zip directory alone. So the copy has every byte of the old
 * entries, then the new manifest, and then a directory that points to it in place of the old one.
 */
#include "loader/archive/amend.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "loader/archive/zip_output.h"
#include "loader/base/file.h"

struct copy {
    const cld_jar *jar;
    cld_amendment amendment;
    size_t records_seen;
    cld_zip_output zip;
};

static cld_status copy_record(void *context, const cld_zip_record *record, cld_error *err)
{
    struct copy *copy = context;
    if (copy->records_seen == copy->jar->entry_count)
        return cld_fail(err, CLD_CORRUPT, "it changed while it was read");
    const cld_entry *entry = &copy->jar->entries[copy->records_seen++];
    const cld_buffer *manifest = copy->amendment.manifest;
    if (entry == copy->jar->manifest_entry && manifest) {
        cld_zip_output_begin_entry(&copy->zip, entry->name, entry->modified);
        CLD_TRY(cld_zip_output_write(&copy->zip, manifest->data, manifest->size, err));
        return cld_zip_output_end_entry(&copy->zip, err);
    }
    if (!copy->amendment.dropped || strcmp(entry->name, copy->amendment.dropped) != 0) {
        cld_buffer_append(&copy->zip.directory, record->whole.data, record->whole.size);
        copy->zip.entry_count++;
    }
    return CLD_OK;
}

static cld_status amend(int to, const cld_jar *jar, int from, cld_amendment amendment,
                        cld_error *err)
{
    CLD_TRY(cld_file_copy(to, from, jar->span.start, jar->span.directory_offset, err));
    struct copy copy = {jar, amendment, 0, {.fd = to, .flushed = jar->span.directory_offset}};
    cld_status status = cld_zip_directory_walk(from, &jar->span, copy_record, &copy, err);
    if (status == CLD_OK)
        status = cld_zip_output_finish(&copy.zip, err);
    cld_zip_output_clear(&copy.zip);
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
