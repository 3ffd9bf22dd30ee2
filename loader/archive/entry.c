#include "loader/archive/entry.h"

#include <inttypes.h>
#include <libdeflate.h>

#include "loader/base/limits.h"
#include "loader/base/memory.h"

enum {
    /* Each of these is about a millisecond of work. */
    QUICK_ENTRY_BYTES = 256 * 1024,
    QUICK_DIRECTORY_ENTRIES = 1000,

    /* The most that is read under a handle's lock at once, since event threads wait for it. */
    BLOCK_BYTES = 64 * 1024,
};

struct cld_stream {
    const cld_jar *jar;
    const cld_entry *entry;
    zip_file_t *file;
    uint64_t left;
    uint32_t crc;
};

static size_t position_of(const cld_jar *jar, const cld_entry *entry)
{
    return (size_t)(entry - jar->entries);
}

static cld_status fail_corrupt(const cld_entry *entry, const char *fault, cld_error *err)
{
    return cld_fail(err, CLD_CORRUPT, "entry %s %s; build the jar again", entry->name, fault);
}

static cld_status open_file(zip_file_t **out, const cld_jar *jar, const cld_entry *entry,
                            zip_flags_t flags, cld_error *err)
{
    CLD_TRY(cld_handle_pin(jar->handle, err));
    zip_t *zip = cld_handle_lock(jar->handle);
    *out = zip_fopen_index(zip, position_of(jar, entry), flags);
    if (!*out)
        cld_fail_zip(err, zip_get_error(zip));
    cld_handle_unlock(jar->handle);
    if (*out)
        return CLD_OK;
    cld_handle_unpin(jar->handle);
    return cld_fail_in(err, "entry %s", entry->name);
}

static void close_file(const cld_jar *jar, zip_file_t *file)
{
    cld_handle_lock(jar->handle);
    zip_fclose(file);
    cld_handle_unlock(jar->handle);
    cld_handle_unpin(jar->handle);
}

static cld_status read_exactly(char *into, size_t size, zip_file_t *file, const cld_jar *jar,
                               const cld_entry *entry, cld_error *err)
{
    for (size_t done = 0; done < size;) {
        cld_handle_lock(jar->handle);
        zip_int64_t got = zip_fread(file, into + done, CLD_MIN(size - done, (size_t)BLOCK_BYTES));
        cld_handle_unlock(jar->handle);
        if (got == 0)
            return fail_corrupt(entry, "is shorter than the jar's directory says", err);
        if (got < 0) {
            cld_fail_zip(err, zip_file_get_error(file));
            return cld_fail_in(err, "entry %s", entry->name);
        }
        done += (size_t)got;
    }
    return CLD_OK;
}

static cld_status read_as_stored(char *into, size_t size, const cld_jar *jar,
                                 const cld_entry *entry, cld_error *err)
{
    zip_file_t *file = NULL;
    CLD_TRY(open_file(&file, jar, entry, ZIP_FL_COMPRESSED, err));
    cld_status status = read_exactly(into, size, file, jar, entry, err);
    close_file(jar, file);
    return status;
}

/* libdeflate takes half the time of libzip's zlib, and needs no lock. */
static cld_status read_deflated(char *into, const cld_jar *jar, const cld_entry *entry,
                                cld_error *err)
{
    /* No compressor grows data this much, so a false size cannot claim memory. */
    size_t size = CLD_MIN((size_t)entry->compressed_size, 2 * (size_t)entry->size + 1024);
    char *compressed = cld_alloc(size);
    cld_status status = read_as_stored(compressed, size, jar, entry, err);
    if (status == CLD_OK) {
        struct libdeflate_decompressor *inflater = cld_must(libdeflate_alloc_decompressor());
        if (libdeflate_deflate_decompress(inflater, compressed, size, into, entry->size, NULL) !=
            LIBDEFLATE_SUCCESS)
            status = fail_corrupt(entry, "has corrupt compressed data", err);
        libdeflate_free_decompressor(inflater);
    }
    free(compressed);
    return status;
}

cld_status cld_entry_inflate(cld_bytes **out, const cld_jar *jar, const cld_entry *entry,
                             uint64_t max_size, cld_error *err)
{
    if (entry->size > max_size)
        return cld_fail(err, CLD_TOO_LARGE, "entry %s is larger than the limit of %" PRIu64 " MiB",
                        entry->name, max_size / CLD_MIB);
    cld_bytes *bytes = cld_bytes_new(entry->size);
    cld_status status = CLD_OK;
    /* From 1.10 on, libzip gives no raw bytes for an empty entry, even if it is deflated. */
    if (entry->size > 0)
        status = entry->deflated ? read_deflated(bytes->data, jar, entry, err)
                                 : read_as_stored(bytes->data, bytes->size, jar, entry, err);
    if (status == CLD_OK && libdeflate_crc32(0, bytes->data, bytes->size) != entry->crc)
        status = fail_corrupt(entry, "fails its checksum", err);
    if (status == CLD_OK)
        *out = bytes;
    else
        cld_bytes_release(&bytes);
    return status;
}

cld_cache_slot *cld_entry_slot(const cld_jar *jar, const cld_entry *entry)
{
    return &jar->slots[position_of(jar, entry)];
}

cld_bytes *cld_entry_cached(const cld_jar *jar, const cld_entry *entry)
{
    return cld_cache_get(jar->cache, cld_entry_slot(jar, entry));
}

bool cld_entry_is_quick(const cld_jar *jar, const cld_entry *entry)
{
    bool is_streamed = entry->size > CLD_MAX_CACHED_ENTRY_BYTES;
    return (is_streamed ? cld_entry_is_verified(jar, entry) : entry->size <= QUICK_ENTRY_BYTES) &&
           (jar->entry_count <= QUICK_DIRECTORY_ENTRIES || cld_handle_is_open(jar->handle));
}

cld_status cld_entry_read(cld_bytes **out, const cld_jar *jar, const cld_entry *entry,
                          cld_error *err)
{
    cld_bytes *bytes = cld_entry_cached(jar, entry);
    if (!bytes) {
        CLD_TRY(cld_entry_inflate(&bytes, jar, entry, CLD_MAX_DOCUMENT_BYTES, err));
        if (entry->size <= CLD_MAX_CACHED_ENTRY_BYTES)
            cld_cache_put(jar->cache, cld_entry_slot(jar, entry), bytes);
    }
    *out = bytes;
    return CLD_OK;
}

bool cld_entry_is_verified(const cld_jar *jar, const cld_entry *entry)
{
    return jar->verified[position_of(jar, entry)];
}

cld_status cld_entry_copy_to(const cld_jar *jar, const cld_entry *entry, cld_sink *sink,
                             void *context, cld_error *err)
{
    cld_stream *stream = NULL;
    CLD_TRY(cld_stream_open(&stream, jar, entry, err));
    char block[BLOCK_BYTES];
    size_t got = 0;
    cld_status status;
    do {
        status = cld_stream_read(&got, stream, block, sizeof block, err);
        if (status == CLD_OK && sink)
            status = sink(context, block, got, err);
    } while (status == CLD_OK && got > 0);
    cld_stream_close(stream);
    return status;
}

cld_status cld_entry_verify(const cld_jar *jar, const cld_entry *entry, cld_error *err)
{
    if (!cld_entry_is_verified(jar, entry))
        CLD_TRY(cld_entry_copy_to(jar, entry, NULL, NULL, err));
    jar->verified[position_of(jar, entry)] = true;
    return CLD_OK;
}

cld_status cld_stream_open(cld_stream **out, const cld_jar *jar, const cld_entry *entry,
                           cld_error *err)
{
    zip_file_t *file = NULL;
    CLD_TRY(open_file(&file, jar, entry, 0, err));
    *out = cld_alloc(sizeof **out);
    **out = (cld_stream){.jar = jar, .entry = entry, .file = file, .left = entry->size};
    return CLD_OK;
}

cld_status cld_stream_read(size_t *got, cld_stream *stream, void *block, size_t size,
                           cld_error *err)
{
    size = (size_t)CLD_MIN((uint64_t)size, stream->left);
    CLD_TRY(read_exactly(block, size, stream->file, stream->jar, stream->entry, err));
    stream->left -= size;
    stream->crc = libdeflate_crc32(stream->crc, block, size);
    if (stream->left == 0 && stream->crc != stream->entry->crc)
        return fail_corrupt(stream->entry, "fails its checksum", err);
    *got = size;
    return CLD_OK;
}

void cld_stream_close(cld_stream *stream)
{
    if (stream)
        close_file(stream->jar, stream->file);
    free(stream);
}
