#include "loader/archive/jar_writer.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "loader/archive/entry.h"
#include "loader/archive/zip_output.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"

enum {
    BLOCK_BYTES = 64 * 1024,
};

struct cld_planned_entry {
    char *name;
    size_t sequence;
    uint32_t modified;
    uint64_t size;

    /* The content: a file, another jar's entry, or data. */
    char *path;
    const cld_jar *jar;
    const cld_entry *entry;
    const void *data;
};

typedef struct cld_planned_entry planned_entry;

static planned_entry *plan(cld_jar_writer *writer, const char *name, uint64_t size, time_t modified)
{
    planned_entry *planned = CLD_PUSH(writer->entries, writer->count);
    planned->name = cld_copy_text(name);
    planned->sequence = writer->count;
    planned->size = size;
    planned->modified = (uint32_t)CLD_MIN(CLD_MAX(modified, 0), (time_t)INT32_MAX);
    writer->content_bytes += size;
    return planned;
}

void cld_jar_writer_add_file(cld_jar_writer *writer, const char *name, const char *path,
                             uint64_t size, time_t modified)
{
    plan(writer, name, size, modified)->path = cld_copy_text(path);
}

void cld_jar_writer_add_entry(cld_jar_writer *writer, const char *name, const cld_jar *jar,
                              const cld_entry *entry)
{
    planned_entry *planned = plan(writer, name, entry->size, entry->modified);
    planned->jar = jar;
    planned->entry = entry;
}

void cld_jar_writer_add_data(cld_jar_writer *writer, const char *name, const void *data,
                             size_t size)
{
    plan(writer, name, size, CLD_EARLIEST_ZIP_TIME)->data = data;
}

void cld_jar_writer_add_directory(cld_jar_writer *writer, const char *name)
{
    plan(writer, name, 0, CLD_EARLIEST_ZIP_TIME);
}

cld_status cld_jar_writer_check(const cld_jar_writer *writer, cld_error *err)
{
    if (writer->count <= CLD_MAX_ARCHIVE_ENTRIES && writer->content_bytes <= CLD_MAX_ARCHIVE_BYTES)
        return CLD_OK;
    return cld_fail(err, CLD_TOO_LARGE,
                    "holds more than the limit of %d files or %" PRIu64 " GiB; split it",
                    CLD_MAX_ARCHIVE_ENTRIES, CLD_MAX_ARCHIVE_BYTES / CLD_GIB);
}

static cld_status write_block(void *zip, const void *data, size_t size, cld_error *err)
{
    return cld_zip_output_write(zip, data, size, err);
}

/* Takes the file as it is now, which may not be as it was planned. */
static cld_status write_file(cld_zip_output *zip, const planned_entry *planned, cld_error *err)
{
    int fd = open(planned->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return cld_fail_errno(err, "cannot read %s", planned->name);
    char block[BLOCK_BYTES];
    cld_status status = CLD_OK;
    for (ssize_t got; status == CLD_OK && (got = read(fd, block, sizeof block)) != 0;)
        status = got < 0 ? cld_fail_errno(err, "cannot read %s", planned->name)
                         : cld_zip_output_write(zip, block, (size_t)got, err);
    close(fd);
    return status;
}

static cld_status write_entry(cld_zip_output *zip, const planned_entry *planned, cld_error *err)
{
    cld_zip_output_begin_entry(zip, planned->name, planned->modified);
    if (planned->path)
        CLD_TRY(write_file(zip, planned, err));
    else if (planned->entry)
        CLD_TRY(cld_entry_copy_to(planned->jar, planned->entry, write_block, zip, err));
    else
        CLD_TRY(cld_zip_output_write(zip, planned->data, planned->size, err));
    return cld_zip_output_end_entry(zip, err);
}

static int by_name_latest_first(const void *left, const void *right)
{
    const planned_entry *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->sequence < b->sequence) - (a->sequence > b->sequence);
}

static cld_status write_archive(cld_zip_output *zip, cld_jar_writer *writer, cld_error *err)
{
    CLD_TRY(cld_jar_writer_check(writer, err));
    if (writer->count > 0)
        qsort(writer->entries, writer->count, sizeof *writer->entries, by_name_latest_first);
    for (size_t i = 0; i < writer->count; i++)
        if (i == 0 || strcmp(writer->entries[i].name, writer->entries[i - 1].name) != 0)
            CLD_TRY(write_entry(zip, &writer->entries[i], err));
    return cld_zip_output_finish(zip, err);
}

cld_status cld_jar_writer_to_file(cld_jar_writer *writer, const char *path, cld_error *err)
{
    cld_zip_output zip = {.fd = open(path, O_WRONLY | O_CLOEXEC)};
    if (zip.fd < 0)
        return cld_fail_errno(err, "cannot write %s", path);
    cld_status status = write_archive(&zip, writer, err);
    if (close(zip.fd) != 0 && status == CLD_OK)
        status = cld_fail_errno(err, "cannot write %s", path);
    cld_zip_output_clear(&zip);
    return status;
}

cld_status cld_jar_writer_to_bytes(cld_bytes **out, cld_jar_writer *writer, cld_error *err)
{
    cld_zip_output zip = {.fd = -1};
    cld_status status = write_archive(&zip, writer, err);
    if (status == CLD_OK)
        *out = cld_buffer_take_bytes(&zip.pending);
    cld_zip_output_clear(&zip);
    return status;
}

void cld_jar_writer_clear(cld_jar_writer *writer)
{
    for (size_t i = 0; i < writer->count; i++) {
        free(writer->entries[i].name);
        free(writer->entries[i].path);
    }
    free(writer->entries);
    *writer = (cld_jar_writer){0};
}
