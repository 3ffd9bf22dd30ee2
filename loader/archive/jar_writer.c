#include "loader/archive/jar_writer.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "loader/archive/entry.h"
#include "loader/base/file.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

enum {
    EXTENDED_TIMESTAMP = 0x5455,
    EARLIEST_ZIP_TIME = 318211200, /* 1 February 1980, as reproducible builds use. */
};

struct cld_planned_entry {
    char *name;
    size_t sequence;
    time_t modified;
    uint64_t size;

    /* The content: a file, another jar's entry, or data. */
    char *path;
    const cld_jar *jar;
    const cld_entry *entry;
    const void *data;

    /* While libzip reads `entry`. */
    cld_stream *stream;
    cld_error *err;
};

typedef struct cld_planned_entry planned_entry;

static planned_entry *plan(cld_jar_writer *writer, const char *name, uint64_t size, time_t modified)
{
    planned_entry *planned = CLD_PUSH(writer->entries, writer->count);
    planned->name = cld_copy_text(name);
    planned->sequence = writer->count;
    planned->size = size;
    planned->modified = CLD_MIN(CLD_MAX(modified, 0), (time_t)INT32_MAX);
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
    plan(writer, name, size, EARLIEST_ZIP_TIME)->data = data;
}

void cld_jar_writer_add_directory(cld_jar_writer *writer, const char *name)
{
    plan(writer, name, 0, EARLIEST_ZIP_TIME);
}

cld_status cld_jar_writer_check(const cld_jar_writer *writer, cld_error *err)
{
    if (writer->count <= CLD_MAX_ARCHIVE_ENTRIES && writer->content_bytes <= CLD_MAX_ARCHIVE_BYTES)
        return CLD_OK;
    return cld_fail(err, CLD_TOO_LARGE,
                    "holds more than the limit of %d files or %" PRIu64 " GiB; split it",
                    CLD_MAX_ARCHIVE_ENTRIES, CLD_MAX_ARCHIVE_BYTES / CLD_GIB);
}

/* Our own stream, rather than zip_source_zip, so that a false size cannot fill the disk. */
static zip_int64_t supply_entry(void *context, void *data, zip_uint64_t size,
                                zip_source_cmd_t command)
{
    planned_entry *planned = context;
    size_t got = 0;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_READABLE;
    case ZIP_SOURCE_STAT:
        zip_stat_init(data);
        ((zip_stat_t *)data)->size = planned->size;
        ((zip_stat_t *)data)->valid = ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_OPEN:
        return cld_stream_open(&planned->stream, planned->jar, planned->entry, planned->err) ? -1
                                                                                             : 0;
    case ZIP_SOURCE_READ:
        return cld_stream_read(&got, planned->stream, data, size, planned->err) ? -1
                                                                                : (zip_int64_t)got;
    case ZIP_SOURCE_CLOSE:
    case ZIP_SOURCE_FREE:
        cld_stream_close(planned->stream);
        planned->stream = NULL;
        return 0;
    case ZIP_SOURCE_ERROR:
        memcpy(data, (int[]){ZIP_ER_READ, 0}, 2 * sizeof(int));
        return 2 * sizeof(int);
    default:
        return -1;
    }
}

static zip_source_t *content_of(zip_t *zip, planned_entry *planned)
{
    if (planned->path)
        return zip_source_file(zip, planned->path, 0, -1);
    if (planned->entry)
        return zip_source_function(zip, supply_entry, planned);
    return zip_source_buffer(zip, planned->data, planned->size, 0);
}

static bool add_to_archive(zip_t *zip, planned_entry *planned)
{
    zip_source_t *content = content_of(zip, planned);
    zip_int64_t added = content ? zip_file_add(zip, planned->name, content, ZIP_FL_ENC_UTF_8) : -1;
    if (added < 0) {
        zip_source_free(content);
        return false;
    }
    zip_uint64_t index = (zip_uint64_t)added;
    zip_uint32_t mode = cld_ends_with(planned->name, "/") ? S_IFDIR | 0755 : S_IFREG | 0644;

    /* DOS times step by two seconds, and Clojure asks whether a class is newer than its source. */
    uint32_t time = (uint32_t)planned->modified;
    const zip_uint8_t exact[] = {1, time & 255, time >> 8 & 255, time >> 16 & 255, time >> 24};
    time_t dos_time = CLD_MAX(planned->modified, (time_t)EARLIEST_ZIP_TIME);
    return zip_set_file_compression(zip, index, ZIP_CM_STORE, 0) == 0 &&
           zip_file_set_mtime(zip, index, dos_time, 0) == 0 &&
           zip_file_set_external_attributes(zip, index, 0, ZIP_OPSYS_UNIX, mode << 16) == 0 &&
           zip_file_extra_field_set(zip, index, EXTENDED_TIMESTAMP, ZIP_EXTRA_FIELD_NEW, exact,
                                    sizeof exact, ZIP_FL_CENTRAL | ZIP_FL_LOCAL) == 0;
}

static int by_name_latest_first(const void *left, const void *right)
{
    const planned_entry *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->sequence < b->sequence) - (a->sequence > b->sequence);
}

/* Takes over the caller's reference to `target`. */
static cld_status write_archive(cld_jar_writer *writer, zip_source_t *target, cld_error *err)
{
    zip_error_t cause;
    zip_error_init(&cause);
    zip_t *zip = zip_open_from_source(target, ZIP_CREATE | ZIP_TRUNCATE, &cause);
    err->status = zip ? CLD_OK : cld_fail_zip(err, &cause);
    zip_error_fini(&cause);
    if (!zip) {
        zip_source_free(target);
        return err->status;
    }

    qsort(writer->entries, writer->count, sizeof *writer->entries, by_name_latest_first);
    bool added = true;
    for (size_t i = 0; added && i < writer->count; i++) {
        planned_entry *planned = &writer->entries[i];
        planned->err = err;
        if (i == 0 || strcmp(planned->name, planned[-1].name) != 0)
            added = add_to_archive(zip, planned);
    }
    if (added && zip_close(zip) == 0)
        return CLD_OK;
    if (err->status == CLD_OK) /* Else an entry's own error says more. */
        cld_fail_zip(err, zip_get_error(zip));
    zip_discard(zip);
    return err->status;
}

/* libzip deletes an archive without entries instead of writing it. */
static cld_status write_empty_archive(const char *path, cld_error *err)
{
    static const char end_record[22] = "PK\5\6";
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return cld_fail_errno(err, "cannot write %s", path);
    cld_status status = cld_file_write_all(fd, end_record, sizeof end_record, err);
    close(fd);
    return status;
}

cld_status cld_jar_writer_to_file(cld_jar_writer *writer, const char *path, cld_error *err)
{
    CLD_TRY(cld_jar_writer_check(writer, err));
    if (writer->count == 0)
        return write_empty_archive(path, err);
    return write_archive(writer, cld_must(zip_source_file_create(path, 0, -1, NULL)), err);
}

cld_status cld_jar_writer_to_bytes(cld_bytes **out, cld_jar_writer *writer, cld_error *err)
{
    zip_source_t *memory = cld_must(zip_source_buffer_create(NULL, 0, 0, NULL));
    zip_source_keep(memory);
    cld_status status = write_archive(writer, memory, err);
    zip_stat_t written;
    if (status == CLD_OK && (zip_source_stat(memory, &written) || zip_source_open(memory)))
        status = cld_fail_zip(err, zip_source_error(memory));
    if (status == CLD_OK) {
        *out = cld_bytes_new(written.size);
        zip_source_read(memory, (*out)->data, written.size);
        zip_source_close(memory);
    }
    zip_source_free(memory);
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
