/*
 * A header of seven u32; two tables of N u32 each, the second of offsets into the locations;
 * the locations; the strings; and then the resources' bytes.
 */
#include "loader/format/jimage.h"

#include <libdeflate.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "loader/base/cursor.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"

#define MAGIC 0xCAFEDADA
#define COMPRESSED_MAGIC 0xCAFEFAFA
#define MAX_INDEX_BYTES (64 * CLD_MIB)
#define MAX_RESOURCE_BYTES (256 * CLD_MIB)

enum {
    MAJOR_VERSION = 1,
    HEADER_BYTES = 28,
    COMPRESSED_HEADER_BYTES = 29,
    POSSIBLE_ATTRIBUTES = 32, /* A kind has five bits, and a later JDK may use more of them. */
};

enum attribute {
    END,
    MODULE,
    PARENT,
    BASE,
    EXTENSION,
    OFFSET,
    COMPRESSED,
    SIZE,
    ATTRIBUTE_COUNT
};

struct layout {
    cld_cursor offsets, locations, strings;
    uint64_t data_start, data_size;
};

static cld_status fail_malformed(cld_error *err)
{
    return cld_fail(err, CLD_CORRUPT, "not a whole module image; install the JDK again");
}

static bool read_at(int fd, void *into, size_t size, uint64_t position)
{
    return pread(fd, into, size, (off_t)position) == (ssize_t)size;
}

static cld_status read_index(cld_jimage *image, struct layout *layout, cld_error *err)
{
    enum {
        MAGIC_AT,
        VERSION_AT,
        TABLE_AT = 4,
        LOCATIONS_AT,
        STRINGS_AT,
        FIELD_COUNT
    };
    uint8_t bytes[HEADER_BYTES];
    struct stat file;
    if (fstat(image->fd, &file) != 0 || !read_at(image->fd, bytes, sizeof bytes, 0))
        return fail_malformed(err);
    cld_cursor header = cld_cursor_at(bytes, sizeof bytes, 0);
    uint64_t fields[FIELD_COUNT];
    for (size_t i = 0; i < FIELD_COUNT; i++)
        fields[i] = cld_cursor_little_endian(&header, 4);
    if (fields[MAGIC_AT] == MAGIC && fields[VERSION_AT] >> 16 != MAJOR_VERSION)
        return cld_fail(err, CLD_CORRUPT, "a module image in a newer format; upgrade classd");

    uint64_t table = 4 * fields[TABLE_AT],
             size = 2 * table + fields[LOCATIONS_AT] + fields[STRINGS_AT];
    if (fields[MAGIC_AT] != MAGIC || fields[TABLE_AT] > CLD_MAX_ARCHIVE_ENTRIES ||
        size > MAX_INDEX_BYTES || HEADER_BYTES + size > (uint64_t)file.st_size)
        return fail_malformed(err);
    /* The spare NUL ends the last string, whatever the file says. */
    image->index = cld_alloc_zeroed(size + 1, 1);
    if (!read_at(image->fd, image->index, size, HEADER_BYTES))
        return fail_malformed(err);
    *layout = (struct layout){
        .offsets = cld_cursor_at(image->index + table, table, 0),
        .locations = cld_cursor_at(image->index + 2 * table, fields[LOCATIONS_AT], 0),
        .strings = cld_cursor_at(image->index + size - fields[STRINGS_AT], fields[STRINGS_AT], 0),
        .data_start = HEADER_BYTES + size,
        .data_size = (uint64_t)file.st_size - HEADER_BYTES - size,
    };
    return CLD_OK;
}

/* Each attribute is a byte with its kind and width, and then a big-endian value. */
static bool read_location(uint64_t values[], const struct layout *layout, uint64_t offset)
{
    cld_cursor cursor = cld_cursor_at(layout->locations.data, layout->locations.size, offset);
    for (size_t i = 0; i < POSSIBLE_ATTRIBUTES; i++) {
        unsigned tag = (unsigned)cld_cursor_big_endian(&cursor, 1), kind = tag >> 3;
        if (kind == END)
            return !cursor.overrun;
        uint64_t value = cld_cursor_big_endian(&cursor, (tag & 7) + 1);
        if (kind < ATTRIBUTE_COUNT)
            values[kind] = value;
    }
    return false;
}

/* A JDK has tens of thousands, and printf would take much of a small check's time. */
static char *join_name(const char *const texts[])
{
    char name[CLD_MAX_NAME_BYTES], *end = stpcpy(name, texts[PARENT]);
    end = stpcpy(stpcpy(end, *texts[PARENT] ? "/" : ""), texts[BASE]);
    stpcpy(stpcpy(end, *texts[EXTENSION] ? "." : ""), texts[EXTENSION]);
    return cld_copy_text(name);
}

static bool add_resource(cld_jimage *image, const struct layout *layout, uint64_t offset)
{
    uint64_t values[ATTRIBUTE_COUNT] = {0};
    if (!read_location(values, layout, offset))
        return false;
    const char *texts[EXTENSION + 1];
    for (size_t i = MODULE; i <= EXTENSION; i++) {
        if (values[i] >= layout->strings.size)
            return false;
        texts[i] = (const char *)layout->strings.data + values[i];
        if (strnlen(texts[i], CLD_MAX_NAME_BYTES / 4) == CLD_MAX_NAME_BYTES / 4)
            return false;
    }
    /* These describe the image's own directories. */
    if (!*texts[MODULE] || !strcmp(texts[MODULE], "modules") || !strcmp(texts[MODULE], "packages"))
        return true;

    uint64_t stored = values[COMPRESSED] ? values[COMPRESSED] : values[SIZE];
    if (values[OFFSET] > layout->data_size || stored > layout->data_size - values[OFFSET] ||
        CLD_MAX(stored, values[SIZE]) > MAX_RESOURCE_BYTES)
        return false;
    *CLD_PUSH(image->resources, image->count) = (cld_jimage_resource){
        .module = texts[MODULE],
        .name = join_name(texts),
        .position = layout->data_start + values[OFFSET],
        .stored_size = (uint32_t)stored,
        .size = (uint32_t)values[SIZE],
        .is_compressed = values[COMPRESSED] != 0,
    };
    return true;
}

cld_status cld_jimage_open(cld_jimage *out, int fd, cld_error *err)
{
    cld_jimage image = {.fd = fd};
    struct layout layout = {0};
    cld_status status = read_index(&image, &layout, err);
    while (status == CLD_OK && layout.offsets.offset < layout.offsets.size)
        if (!add_resource(&image, &layout, cld_cursor_little_endian(&layout.offsets, 4)))
            status = fail_malformed(err);
    if (status == CLD_OK)
        *out = image;
    else
        cld_jimage_clear(&image);
    return status;
}

static cld_bytes *inflate(const cld_bytes *stored, size_t size)
{
    cld_cursor header = cld_cursor_at(stored->data, stored->size, 0);
    if (cld_cursor_little_endian(&header, 4) != COMPRESSED_MAGIC ||
        !cld_cursor_take(&header, COMPRESSED_HEADER_BYTES - 4))
        return NULL;
    cld_bytes *bytes = cld_bytes_new(size);
    struct libdeflate_decompressor *inflater = cld_must(libdeflate_alloc_decompressor());
    if (libdeflate_zlib_decompress(inflater, stored->data + header.offset,
                                   stored->size - header.offset, bytes->data, size,
                                   NULL) != LIBDEFLATE_SUCCESS)
        cld_bytes_release(&bytes);
    libdeflate_free_decompressor(inflater);
    return bytes;
}

cld_status cld_jimage_read(cld_bytes **out, const cld_jimage *image,
                           const cld_jimage_resource *resource, cld_error *err)
{
    cld_bytes *stored = cld_bytes_new(resource->stored_size);
    *out = NULL;
    if (read_at(image->fd, stored->data, stored->size, resource->position))
        *out =
            resource->is_compressed ? inflate(stored, resource->size) : cld_bytes_acquire(stored);
    cld_bytes_release(&stored);
    if (*out)
        return CLD_OK;
    return cld_fail(err, CLD_CORRUPT,
                    "%s is damaged, or compressed other than by zip; use a JDK that jlink has not "
                    "compressed by sharing strings",
                    resource->name);
}

void cld_jimage_clear(cld_jimage *image)
{
    for (size_t i = 0; i < image->count; i++)
        free(image->resources[i].name);
    free(image->resources);
    free(image->index);
    *image = (cld_jimage){0};
}
