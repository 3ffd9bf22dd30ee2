#include "tests/unit/support/zip_builder.h"

#include <libdeflate.h>
#include <string.h>

#include "loader/base/memory.h"

enum {
    DOS_DATE = (2020 - 1980) << 9 | 1 << 5 | 1,
    END64_REST = 44,
};

static void put(cld_buffer *out, uint64_t value, unsigned width)
{
    for (unsigned i = 0; i < width; i++, value >>= 8)
        cld_buffer_append(out, &(uint8_t){value & 255}, 1);
}

static void deflate_into(cld_buffer *out, const char *text, size_t size)
{
    struct libdeflate_compressor *deflater = cld_must(libdeflate_alloc_compressor(1));
    size_t room = libdeflate_deflate_compress_bound(deflater, size);
    char *packed = cld_alloc(room);
    cld_buffer_append(out, packed, libdeflate_deflate_compress(deflater, text, size, packed, room));
    free(packed);
    libdeflate_free_compressor(deflater);
}

/* The fields that the local header and the directory share. */
static void put_facts(cld_buffer *out, const struct zip_member *member, size_t stored_size)
{
    put(out, 20, 2);
    put(out, member->flags, 2);
    put(out, member->false_method ? member->false_method : 8U * member->deflated, 2);
    put(out, 0, 2);
    put(out, DOS_DATE, 2);
    put(out, libdeflate_crc32(0, member->text, member->text_size) ^ member->false_crc, 4);
    put(out, stored_size, 4);
    put(out, member->false_size ? member->false_size : member->text_size, 4);
    put(out, strlen(member->name), 2);
    put(out, 0, 2);
}

void zip_builder_add(struct zip_builder *zip, struct zip_member member)
{
    cld_buffer stored = {0};
    if (member.text_size == 0)
        member.text_size = strlen(member.text);
    if (member.deflated)
        deflate_into(&stored, member.text, member.text_size);
    else
        cld_buffer_append(&stored, member.text, member.text_size);
    if (member.garbled)
        memset(stored.data, 0xff, stored.size);

    cld_buffer_append_text(&zip->directory, "PK\1\2");
    put(&zip->directory, 20, 2);
    put_facts(&zip->directory, &member, stored.size);
    put(&zip->directory, 0, 10);
    put(&zip->directory, zip->bytes.size, 4);
    cld_buffer_append_text(&zip->directory, member.name);

    cld_buffer_append_text(&zip->bytes, "PK\3\4");
    put_facts(&zip->bytes, &member, stored.size);
    cld_buffer_append_text(&zip->bytes, member.name);
    cld_buffer_append(&zip->bytes, stored.data, stored.size);
    zip->count++;
    cld_buffer_clear(&stored);
}

static void put_zip64_end(struct zip_builder *zip, uint64_t directory_offset)
{
    cld_buffer *out = &zip->bytes;
    uint64_t position = out->size;
    cld_buffer_append_text(out, "PK\6\6");
    put(out, END64_REST, 8);
    put(out, 45, 2);
    put(out, 45, 2);
    put(out, 0, 8);
    put(out, zip->count, 8);
    put(out, zip->count, 8);
    put(out, zip->directory.size, 8);
    put(out, directory_offset, 8);

    cld_buffer_append_text(out, "PK\6\7");
    put(out, 0, 4);
    put(out, position, 8);
    put(out, 1, 4);
}

void zip_builder_finish(cld_buffer *out, struct zip_builder *zip)
{
    uint64_t directory_offset = zip->bytes.size, see_zip64 = zip->zip64 ? UINT64_MAX : 0;
    const char *comment = zip->comment ? zip->comment : "";
    if (zip->directory.size > 0)
        cld_buffer_append(&zip->bytes, zip->directory.data, zip->directory.size);
    if (zip->zip64)
        put_zip64_end(zip, directory_offset);
    cld_buffer_append_text(&zip->bytes, "PK\5\6");
    put(&zip->bytes, 0, 4);
    put(&zip->bytes, zip->count | see_zip64, 2);
    put(&zip->bytes, zip->count | see_zip64, 2);
    put(&zip->bytes, zip->directory.size | see_zip64, 4);
    put(&zip->bytes, directory_offset | see_zip64, 4);
    put(&zip->bytes, strlen(comment), 2);
    cld_buffer_append_text(&zip->bytes, comment);

    cld_buffer_append(out, zip->bytes.data, zip->bytes.size);
    cld_buffer_clear(&zip->bytes);
    cld_buffer_clear(&zip->directory);
    *zip = (struct zip_builder){0};
}
