#include "loader/archive/span_source.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "loader/base/memory.h"

/* Positions count from the start of the span. */
struct reader {
    int fd;
    cld_archive_span span;
    uint64_t position;
    zip_error_t error;

    /* libzip asks for headers a few bytes at a time. This holds one with a typical class. */
    char buffer[4096];
    uint64_t buffer_start, buffer_end;
};

static ssize_t read_file(struct reader *reader, void *into, size_t size)
{
    ssize_t got = pread(reader->fd, into, CLD_MIN(size, reader->span.length - reader->position),
                        (off_t)(reader->span.start + reader->position));
    if (got < 0)
        zip_error_set(&reader->error, ZIP_ER_READ, errno);
    return got;
}

static ssize_t read_some(struct reader *reader, void *into, size_t size)
{
    if (reader->position < reader->buffer_start || reader->position >= reader->buffer_end) {
        if (size >= sizeof reader->buffer)
            return read_file(reader, into, size);
        ssize_t got = read_file(reader, reader->buffer, sizeof reader->buffer);
        if (got <= 0)
            return got;
        reader->buffer_start = reader->position;
        reader->buffer_end = reader->position + (uint64_t)got;
    }
    size = CLD_MIN(size, reader->buffer_end - reader->position);
    memcpy(into, reader->buffer + (reader->position - reader->buffer_start), size);
    return (ssize_t)size;
}

static zip_int64_t on_command(void *context, void *data, zip_uint64_t size,
                              zip_source_cmd_t command)
{
    struct reader *reader = context;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    case ZIP_SOURCE_OPEN:
    case ZIP_SOURCE_CLOSE:
        reader->position = 0;
        return 0;
    case ZIP_SOURCE_READ: {
        ssize_t got = read_some(reader, data, size);
        if (got > 0)
            reader->position += (uint64_t)got;
        return got;
    }
    case ZIP_SOURCE_SEEK: {
        zip_int64_t target = zip_source_seek_compute_offset(reader->position, reader->span.length,
                                                            data, size, &reader->error);
        if (target < 0)
            return -1;
        reader->position = (uint64_t)target;
        return 0;
    }
    case ZIP_SOURCE_TELL:
        return (zip_int64_t)reader->position;
    case ZIP_SOURCE_STAT: {
        zip_stat_t *info = data;
        info->size = reader->span.length;
        info->valid |= ZIP_STAT_SIZE;
        return sizeof *info;
    }
    case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&reader->error, data, size);
    case ZIP_SOURCE_FREE:
        close(reader->fd);
        zip_error_fini(&reader->error);
        free(reader);
        return 0;
    default:
        zip_error_set(&reader->error, ZIP_ER_OPNOTSUPP, 0);
        return -1;
    }
}

zip_source_t *cld_span_source_new(int fd, cld_archive_span span)
{
    struct reader *reader = cld_alloc(sizeof *reader);
    *reader = (struct reader){.fd = fd, .span = span};
    zip_error_init(&reader->error);
    return cld_must(zip_source_function_create(on_command, reader, NULL));
}
