#include "loader/archive/inflater.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zip.h>

#include "loader/base/memory.h"

/*
 * The zip that libzip sees is a local header, the data, zeros, and a directory of one record. The
 * zeros keep the data out of the part in which libzip looks for an end record.
 */
enum {
    HEADER_BYTES = 30,
    ZERO_BYTES = 66 * 1024,
    RECORD_BYTES = 46,
    DIRECTORY_BYTES = RECORD_BYTES + 22,
};

#define MAX_DATA_BYTES (UINT32_MAX - HEADER_BYTES - ZERO_BYTES - 1)

struct cld_inflater {
    int fd;
    uint64_t data_position; /* In the file. */
    uint32_t data_size;
    uint8_t directory[DIRECTORY_BYTES];

    uint64_t position; /* In the zip that libzip sees. */
    int read_errno;
    zip_error_t error;
    zip_t *zip;
    zip_file_t *file;
    bool has_ended;
};

static uint32_t directory_offset(const cld_inflater *self)
{
    return HEADER_BYTES + self->data_size + ZERO_BYTES;
}

static uint64_t zip_size(const cld_inflater *self)
{
    return (uint64_t)directory_offset(self) + DIRECTORY_BYTES;
}

static void put_at(uint8_t *at, uint32_t value)
{
    for (unsigned i = 0; i < 4; i++)
        at[i] = (uint8_t)(value >> 8 * i);
}

static void write_directory(cld_inflater *self)
{
    uint8_t *record = self->directory, *end = record + RECORD_BYTES;
    put_at(record, 0x02014b50);
    record[10] = ZIP_CM_DEFLATE;
    put_at(record + 20, self->data_size);
    put_at(record + 24, UINT32_MAX - 1); /* The size, which is for the caller to judge. */
    put_at(end, 0x06054b50);
    end[8] = end[10] = 1;
    put_at(end + 12, RECORD_BYTES);
    put_at(end + 16, directory_offset(self));
}

static ssize_t read_part(cld_inflater *self, uint8_t *into, size_t size)
{
    static const uint8_t header[HEADER_BYTES] = {'P', 'K', 3, 4, [8] = ZIP_CM_DEFLATE};
    uint64_t at = self->position, data_end = (uint64_t)HEADER_BYTES + self->data_size;
    if (at < HEADER_BYTES) {
        size = CLD_MIN(size, HEADER_BYTES - at);
        memcpy(into, header + at, size);
    } else if (at < data_end) {
        return pread(self->fd, into, CLD_MIN(size, data_end - at),
                     (off_t)(self->data_position + at - HEADER_BYTES));
    } else if (at < directory_offset(self)) {
        size = CLD_MIN(size, directory_offset(self) - at);
        memset(into, 0, size);
    } else {
        size = CLD_MIN(size, zip_size(self) - at);
        memcpy(into, self->directory + (at - directory_offset(self)), size);
    }
    return (ssize_t)size;
}

static zip_int64_t on_command(void *context, void *data, zip_uint64_t size,
                              zip_source_cmd_t command)
{
    cld_inflater *self = context;
    zip_int64_t result = 0;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    case ZIP_SOURCE_OPEN:
    case ZIP_SOURCE_CLOSE:
    case ZIP_SOURCE_FREE:
        self->position = 0;
        return 0;
    case ZIP_SOURCE_READ:
        result = read_part(self, data, size);
        if (result >= 0)
            self->position += (uint64_t)result;
        else
            zip_error_set(&self->error, ZIP_ER_READ, self->read_errno = errno);
        return result;
    case ZIP_SOURCE_SEEK:
        result = zip_source_seek_compute_offset(self->position, zip_size(self), data, size,
                                                &self->error);
        if (result < 0)
            return -1;
        self->position = (uint64_t)result;
        return 0;
    case ZIP_SOURCE_TELL:
        return (zip_int64_t)self->position;
    case ZIP_SOURCE_STAT: {
        zip_stat_t *info = data;
        info->size = zip_size(self);
        info->valid |= ZIP_STAT_SIZE;
        return sizeof *info;
    }
    case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&self->error, data, size);
    default:
        zip_error_set(&self->error, ZIP_ER_OPNOTSUPP, 0);
        return -1;
    }
}

cld_status cld_inflater_open(cld_inflater **out, int fd, uint64_t position, uint32_t size,
                             cld_error *err)
{
    cld_inflater *self = cld_alloc(sizeof *self);
    *self = (cld_inflater){
        .fd = fd, .data_position = position, .data_size = CLD_MIN(size, MAX_DATA_BYTES)};
    zip_error_init(&self->error);
    write_directory(self);
    zip_source_t *source = cld_must(zip_source_function_create(on_command, self, NULL));
    self->zip = zip_open_from_source(source, ZIP_RDONLY, &self->error);
    if (self->zip)
        self->file = zip_fopen_index(self->zip, 0, 0);
    else
        zip_source_free(source);
    if (!self->file) {
        cld_fail(err, CLD_IO, "libzip cannot begin to inflate it: %s",
                 zip_error_strerror(self->zip ? zip_get_error(self->zip) : &self->error));
        cld_inflater_close(self);
        return CLD_IO;
    }
    *out = self;
    return CLD_OK;
}

cld_status cld_inflater_read(size_t *got, cld_inflater *self, void *block, size_t size,
                             cld_error *err)
{
    for (*got = 0; *got < size && !self->has_ended;) {
        zip_int64_t count = zip_fread(self->file, (char *)block + *got, size - *got);
        if (count > 0) {
            *got += (size_t)count;
            continue;
        }
        errno = self->read_errno;
        if (errno != 0)
            return cld_fail_errno(err, "cannot read it");
        /* At the end libzip finds the checksum or the size wrong, as both are made up. */
        int code = zip_error_code_zip(zip_file_get_error(self->file));
        if (code == ZIP_ER_ZLIB || code == ZIP_ER_COMPRESSED_DATA)
            return cld_fail(err, CLD_CORRUPT, "its compressed data is corrupt");
        self->has_ended = true;
    }
    return CLD_OK;
}

void cld_inflater_close(cld_inflater *self)
{
    if (!self)
        return;
    if (self->file)
        zip_fclose(self->file);
    if (self->zip)
        zip_discard(self->zip);
    zip_error_fini(&self->error);
    free(self);
}
