/* The input is a file that claims to be a JDK's lib/modules. */
#include <libdeflate.h>
#include <sys/mman.h>
#include <unistd.h>

#include "loader/base/file.h"
#include "loader/base/limits.h"
#include "loader/format/jimage.h"
#include "tests/fuzz/fuzz.h"

enum {
    MODULE = 1,
    PARENT,
    BASE,
    EXTENSION,
    OFFSET,
    COMPRESSED,
    SIZE,
    UNKNOWN_ATTRIBUTE,
};

struct builder {
    cld_buffer offsets, locations, strings, data;
};

static int file_of(const void *data, size_t size)
{
    int fd = memfd_create("modules", MFD_CLOEXEC);
    cld_error err;
    REQUIRE(fd >= 0 && cld_file_write_all(fd, data, size, &err) == CLD_OK);
    return fd;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = file_of(data, size);
    cld_jimage image = {0};
    cld_error err;
    cld_status status = cld_jimage_open(&image, fd, &err);
    REQUIRE(status == CLD_OK || (status == CLD_CORRUPT && image.count == 0));
    for (size_t i = 0; i < image.count; i++) {
        const cld_jimage_resource *resource = &image.resources[i];
        REQUIRE(*resource->module && strlen(resource->name) <= CLD_MAX_NAME_BYTES);
        REQUIRE(resource->position <= size && resource->stored_size <= size - resource->position);
        if (resource->size > CLD_MIB)
            continue;
        cld_bytes *bytes = NULL;
        status = cld_jimage_read(&bytes, &image, resource, &err);
        REQUIRE(status == CLD_OK ? bytes->size == resource->size : status == CLD_CORRUPT && !bytes);
        REQUIRE(resource->is_compressed ||
                (bytes && memcmp(bytes->data, data + resource->position, bytes->size) == 0));
        cld_bytes_release(&bytes);
    }
    cld_jimage_clear(&image);
    close(fd);
    return 0;
}

static void put(cld_buffer *out, uint64_t value, unsigned width)
{
    for (unsigned i = 0; i < width; i++)
        cld_buffer_append(out, &(uint8_t){(uint8_t)(value >> 8 * i)}, 1);
}

static void put_attribute(struct builder *builder, struct dice *dice, unsigned kind, uint64_t value)
{
    unsigned width = 2 + (unsigned)roll(dice, 7);
    put(&builder->locations, kind << 3 | (width - 1), 1);
    while (width-- > 0)
        put(&builder->locations, value >> 8 * width, 1);
}

static void put_name(struct builder *builder, struct dice *dice, unsigned kind, const char *text)
{
    if (*text) {
        put_attribute(builder, dice, kind, builder->strings.size);
        cld_buffer_append(&builder->strings, text, strlen(text) + 1);
    }
}

static void put_compressed(cld_buffer *out, const cld_buffer *content)
{
    char packed[512];
    struct libdeflate_compressor *deflater = cld_must(libdeflate_alloc_compressor(1));
    size_t size =
        libdeflate_zlib_compress(deflater, content->data, content->size, packed, sizeof packed);
    libdeflate_free_compressor(deflater);
    put(out, 0xCAFEFAFA, 4);
    put(out, size, 8);
    put(out, content->size, 8);
    put(out, 0, 8); /* The decompressor's name and settings. */
    put(out, 1, 1);
    cld_buffer_append(out, packed, size);
}

/* Adds its module, name and content to `expected`, unless a reader should pass over it. */
static void add_resource(struct builder *builder, cld_list *expected, struct dice *dice)
{
    static const char *const modules[] = {"java.base", "jdk.net", "packages"};
    static const char *const names[][4] = {
        {"java/lang", "String", "class", "java/lang/String.class"},
        {"", "module-info", "class", "module-info.class"},
        {"META-INF", "LICENSE", "", "META-INF/LICENSE"},
    };
    const char *module = PICK(dice, modules), *const *name = PICK(dice, names);
    cld_buffer content = {0};
    roll_text(&content, dice, "ab", 100);
    put(&builder->offsets, builder->locations.size, 4);
    put_name(builder, dice, MODULE, module);
    for (unsigned kind = PARENT; kind <= EXTENSION; kind++)
        put_name(builder, dice, kind, name[kind - PARENT]);
    size_t start = builder->data.size;
    put_attribute(builder, dice, OFFSET, start);
    put_attribute(builder, dice, SIZE, content.size);
    if (roll(dice, 2)) {
        put_compressed(&builder->data, &content);
        put_attribute(builder, dice, COMPRESSED, builder->data.size - start);
    } else {
        cld_buffer_append(&builder->data, content.data, content.size);
    }
    if (roll(dice, 2))
        put_attribute(builder, dice, UNKNOWN_ATTRIBUTE, 1);
    put(&builder->locations, 0, 1);
    if (strcmp(module, "packages") != 0)
        cld_list_adopt(expected, cld_format("%s %s %s", module, name[3], content.data));
    cld_buffer_clear(&content);
}

static void require_resources(const cld_buffer *input, const cld_list *expected)
{
    int fd = file_of(input->data, input->size);
    cld_jimage image = {0};
    cld_error err;
    REQUIRE(cld_jimage_open(&image, fd, &err) == CLD_OK && image.count == expected->count);
    for (size_t i = 0; i < image.count; i++) {
        const cld_jimage_resource *resource = &image.resources[i];
        cld_bytes *bytes = NULL;
        REQUIRE(cld_jimage_read(&bytes, &image, resource, &err) == CLD_OK);
        char *found = cld_format("%s %s %s", resource->module, resource->name, bytes->data);
        REQUIRE(same_text(found, expected->items[i]));
        free(found);
        cld_bytes_release(&bytes);
    }
    cld_jimage_clear(&image);
    close(fd);
}

void generate_input(cld_buffer *out, struct dice *dice)
{
    struct builder builder = {0};
    cld_list expected = {0};
    size_t count = 1 + roll(dice, 5);
    put(&builder.strings, 0, 1);
    for (size_t i = 0; i < count; i++)
        add_resource(&builder, &expected, dice);

    const uint64_t header[] = {
        0xCAFEDADA, 0x10000, 0, count, count, builder.locations.size, builder.strings.size};
    for (size_t i = 0; i < CLD_COUNT_OF(header); i++)
        put(out, header[i], 4);
    for (size_t i = 0; i < count; i++)
        put(out, 0, 4); /* Redirects, which only a look-up by hash needs. */
    cld_buffer *parts[] = {&builder.offsets, &builder.locations, &builder.strings, &builder.data};
    for (size_t i = 0; i < CLD_COUNT_OF(parts); i++) {
        cld_buffer_append(out, parts[i]->data, parts[i]->size);
        cld_buffer_clear(parts[i]);
    }
    require_resources(out, &expected);
    cld_list_clear(&expected);
}
