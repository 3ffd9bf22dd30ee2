#include "loader/pack/pack.h"

#include <libdeflate.h>
#include <openssl/sha.h>
#include <string.h>

#include "loader/archive/entry.h"
#include "loader/archive/survey.h"
#include "loader/base/memory.h"
#include "loader/pack/plan.h"

#define MAGIC "CLDPACK1"

enum {
    BLOCK_BYTES = 65536,
    GZIP_LEVEL = 9, /* A pack is made once and sent to a fleet. */
};

struct pack {
    cld_pack_plan plan;
    size_t first_source[CLD_MAX_LOADER_DEPTH]; /* What to add to a position in each level. */
    cld_buffer index;
    cld_buffer content;
};

static void put(cld_buffer *out, uint64_t value, unsigned width)
{
    uint8_t bytes[8];
    for (unsigned i = 0; i < width; i++)
        bytes[i] = (uint8_t)(value >> 8 * (width - 1 - i));
    cld_buffer_append(out, bytes, width);
}

static size_t name_length(const cld_candidate *candidate)
{
    return strlen(cld_candidate_name(candidate)) - cld_entry_is_directory(candidate->entry);
}

/* String.hashCode, which runs over UTF-16. A jar's names are valid UTF-8. */
static uint32_t java_hash(const char *text, size_t length)
{
    uint32_t hash = 0;
    for (const uint8_t *at = (const uint8_t *)text, *end = at + length; at < end;) {
        unsigned more = (*at >= 0xc0) + (*at >= 0xe0) + (*at >= 0xf0);
        uint32_t point = *at++ & (more ? 0x3fU >> more : 0x7f);
        for (; more > 0; more--)
            point = point << 6 | (*at++ & 0x3fU);
        if (point > 0xffff) {
            hash = 31 * hash + 0xd800 + ((point - 0x10000) >> 10);
            point = 0xdc00 + (point & 0x3ff);
        }
        hash = 31 * hash + point;
    }
    return hash;
}

static int compare_rows(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* Returns their number. */
static size_t put_rows(cld_buffer *out, const struct pack *pack)
{
    uint64_t *rows = NULL;
    size_t count = 0, distinct = 0;
    for (size_t level = 0; level < pack->plan.level_count; level++) {
        const cld_index *index = &pack->plan.levels[level]->index;
        for (cld_candidate candidate = {0}; cld_index_walk(index, &candidate);) {
            if (!cld_is_on_class_path(pack->plan.levels[level], candidate.source))
                continue;
            uint64_t hash = java_hash(cld_candidate_name(&candidate), name_length(&candidate));
            *CLD_PUSH(rows, count) = hash << 16 | (pack->first_source[level] + candidate.source);
        }
    }
    if (count)
        qsort(rows, count, sizeof *rows, compare_rows);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || rows[i] != rows[i - 1]) {
            put(out, rows[i], 6);
            distinct++;
        }
    }
    free(rows);
    return distinct;
}

/* Returns their number. */
static size_t put_sources(cld_buffer *out, struct pack *pack)
{
    size_t count = 0;
    for (size_t level = 0; level < pack->plan.level_count; level++) {
        const cld_loader *loader = pack->plan.levels[level];
        pack->first_source[level] = count - loader->class_path_start;
        for (size_t i = loader->class_path_start; i < loader->class_path_end; i++, count++) {
            const cld_jar *jar = loader->sources[i].jar;
            put(out, jar->is_signed | jar->manifest.multi_release << 1 | !!jar->manifest_entry << 2,
                1);
        }
    }
    return count;
}

/* After it has been read, so that a launcher can hold it to its true size and checksum. */
static void put_entry(cld_buffer *out, const struct pack *pack, const cld_packed *packed)
{
    const cld_candidate *candidate = &packed->candidate;
    const cld_entry *entry = candidate->entry;
    put(out, pack->first_source[packed->source->loader->spec->depth] + candidate->source, 2);
    put(out, candidate->version, 2);
    put(out, cld_entry_is_directory(entry) | (entry == packed->source->jar->manifest_entry) << 1,
        1);
    cld_measure measure = cld_survey_measure(packed->source->jar, entry);
    put(out, measure.size, 4);
    put(out, measure.crc, 4);
    put(out, entry->modified, 4);
    put(out, name_length(candidate), 2);
    cld_buffer_append(out, cld_candidate_name(candidate), name_length(candidate));
}

static void make_index(struct pack *pack)
{
    cld_buffer tables = {0};
    size_t sources = put_sources(&tables, pack), rows = put_rows(&tables, pack);
    for (size_t i = 0; i < pack->plan.entry_count; i++)
        put_entry(&tables, pack, &pack->plan.entries[i]);
    for (size_t at = 0; at < pack->content.size; at += BLOCK_BYTES) {
        uint8_t digest[SHA256_DIGEST_LENGTH];
        size_t size = CLD_MIN(pack->content.size - at, (size_t)BLOCK_BYTES);
        cld_buffer_append(&tables,
                          cld_must(SHA256((uint8_t *)pack->content.data + at, size, digest)),
                          sizeof digest);
    }
    const size_t counts[] = {sources, rows, pack->plan.entry_count, pack->content.size,
                             BLOCK_BYTES};
    for (size_t i = 0; i < CLD_COUNT_OF(counts); i++)
        put(&pack->index, counts[i], 4);
    cld_buffer_append(&pack->index, tables.data, tables.size);
    cld_buffer_clear(&tables);
}

static void clear_pack(struct pack *pack)
{
    free(pack->plan.entries);
    cld_buffer_clear(&pack->index);
    cld_buffer_clear(&pack->content);
}

/* The caller clears the pack in any case. */
static cld_status make_pack(struct pack *pack, const cld_loader *loader, cld_error *err)
{
    CLD_TRY(cld_pack_plan_make(&pack->plan, loader, err));
    for (size_t i = 0; i < pack->plan.entry_count; i++) {
        const cld_packed *packed = &pack->plan.entries[i];
        cld_bytes *bytes = NULL;
        if (cld_entry_inflate(&bytes, packed->source->jar, packed->candidate.entry,
                              CLD_MAX_PACK_BYTES - pack->content.size, err) != CLD_OK)
            return cld_fail_in(err, "%s", packed->source->spec->name);
        cld_buffer_append(&pack->content, bytes->data, bytes->size);
        cld_bytes_release(&bytes);
    }
    make_index(pack);
    return CLD_OK;
}

cld_status cld_pack_index_digest(cld_digest *out, const cld_loader *loader, cld_error *err)
{
    struct pack pack = {0};
    cld_status status = make_pack(&pack, loader, err);
    if (status == CLD_OK)
        *out = cld_digest_of(pack.index.data, pack.index.size);
    clear_pack(&pack);
    return status;
}

static cld_bytes *compress(const struct pack *pack)
{
    cld_buffer whole = {0};
    cld_buffer_append_text(&whole, MAGIC);
    put(&whole, pack->index.size, 4);
    cld_buffer_append(&whole, pack->index.data, pack->index.size);
    cld_buffer_append(&whole, pack->content.data, pack->content.size);

    struct libdeflate_compressor *compressor = cld_must(libdeflate_alloc_compressor(GZIP_LEVEL));
    size_t room = libdeflate_gzip_compress_bound(compressor, whole.size);
    char *gzip = cld_alloc(room);
    cld_bytes *bytes = cld_bytes_copy(
        gzip, libdeflate_gzip_compress(compressor, whole.data, whole.size, gzip, room));
    free(gzip);
    libdeflate_free_compressor(compressor);
    cld_buffer_clear(&whole);
    return bytes;
}

static cld_cache *cache_of(const cld_loader *loader)
{
    return cld_store_folder(loader->snapshot->store)->cache;
}

static cld_status make_and_cache(cld_bytes **out, const cld_loader *loader, cld_error *err)
{
    struct pack pack = {0};
    cld_status status = make_pack(&pack, loader, err);
    cld_digest digest = cld_digest_of(pack.index.data, pack.index.size);
    if (status == CLD_OK && !cld_digest_equal(&digest, &loader->spec->startup.index))
        status = cld_fail(err, CLD_CORRUPT,
                          "the pack is not the one that was published; verify the store");
    if (status == CLD_OK) {
        *out = compress(&pack);
        cld_cache_put(cache_of(loader), &loader->pack->slot, *out);
    }
    clear_pack(&pack);
    return status;
}

cld_bytes *cld_pack_cached(const cld_loader *loader)
{
    return cld_cache_get(cache_of(loader), &loader->pack->slot);
}

cld_status cld_pack_read(cld_bytes **out, const cld_loader *loader, cld_error *err)
{
    pthread_mutex_lock(&loader->pack->making);
    *out = cld_pack_cached(loader);
    cld_status status = *out ? CLD_OK : make_and_cache(out, loader, err);
    pthread_mutex_unlock(&loader->pack->making);
    return status;
}
