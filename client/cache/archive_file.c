#include "client/cache/archive_file.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <unistd.h>
#include <zstd.h>

#include "client/cache/checksum.h"
#include "client/cache/part.h"
#include "loader/base/file.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

static char *note_path(const char *path)
{
    return cld_format("%s.crc", path);
}

static char *note_of(const cld_digest *digest, struct checksum checksum)
{
    return cld_format("%" PRIx32 " %" PRIu64 " %s", checksum.crc, checksum.size, digest->hex);
}

static cld_bytes *read_note(const char *path)
{
    char *place = note_path(path);
    cld_bytes *note = read_checked_text(place);
    free(place);
    return note;
}

bool archive_file_digest(cld_digest *out, const char *path)
{
    cld_bytes *note = read_note(path);
    const char *last_blank = note ? strrchr(note->data, ' ') : NULL;
    bool is_noted = last_blank && cld_digest_parse(out, last_blank + 1);
    cld_bytes_release(&note);
    return is_noted;
}

bool archive_file_is_whole(const char *path, const cld_digest *digest)
{
    cld_bytes *note = read_note(path);
    struct checksum checksum;
    char *expected = note && checksum_of_file(&checksum, path) ? note_of(digest, checksum) : NULL;
    bool is_whole = expected && strcmp(note->data, expected) == 0;
    free(expected);
    cld_bytes_release(&note);
    return is_whole;
}

struct download {
    struct request request; /* First, so that a callback can find the rest. */
    const cld_listed_archive *listed;
    struct part part;
    cld_hasher *hasher;
    uint64_t received;
    ZSTD_DCtx *inflater;
    ZSTD_outBuffer block;
    bool is_frame_whole;
    struct checksum checksum; /* Of what is in the part. */
};

static cld_status write_block(struct download *self, cld_error *err)
{
    self->checksum.size += self->block.pos;
    if (self->checksum.size > CLD_MAX_STARTUP_ARCHIVE_BYTES)
        return cld_fail(err, CLD_UNAVAILABLE, "it inflates to more than an archive may have");
    self->checksum.crc = libdeflate_crc32(self->checksum.crc, self->block.dst, self->block.pos);
    return part_write(&self->part, self->block.dst, self->block.pos, err);
}

static cld_status take(struct request *request, const void *data, size_t size, cld_error *err)
{
    struct download *self = (struct download *)request;
    if ((self->received += size) > self->listed->size)
        return cld_fail(err, CLD_UNAVAILABLE, "it is longer than the server said");
    cld_hasher_add(self->hasher, data, size);
    /* libzstd takes a frame's last byte only once it has given all of its output. */
    for (ZSTD_inBuffer input = {data, size, 0}; input.pos < input.size;) {
        self->block.pos = 0;
        size_t awaited = ZSTD_decompressStream(self->inflater, &self->block, &input);
        if (ZSTD_isError(awaited))
            return cld_fail(err, CLD_UNAVAILABLE, "it is damaged (%s)", ZSTD_getErrorName(awaited));
        self->is_frame_whole = awaited == 0;
        CLD_TRY(write_block(self, err));
    }
    return CLD_OK;
}

static cld_status finish(struct request *request, CURL *answered, cld_error *err)
{
    (void)answered;
    struct download *self = (struct download *)request;
    cld_digest digest = cld_hasher_finish(&self->hasher);
    if (!cld_digest_equal(&digest, &self->listed->digest))
        return cld_fail(err, CLD_UNAVAILABLE, "its SHA-256 digest does not match");
    return self->is_frame_whole ? CLD_OK : cld_fail(err, CLD_UNAVAILABLE, "it is cut short");
}

static cld_status keep(struct download *self, const char *path, cld_error *err)
{
    CLD_TRY(part_commit(&self->part, err));
    char *place = note_path(path), *note = note_of(&self->listed->digest, self->checksum);
    cld_status status = put_checked_text(place, note, err);
    free(note);
    free(place);
    return status;
}

cld_status archive_file_fetch(const char *path, const cld_listed_archive *listed,
                              struct hosts *hosts, cld_error *err)
{
    char *folder = cld_path_directory(path), *route = cld_format("/_blobs/%s", listed->digest.hex);
    sweep_parts(folder);
    struct download self = {.request = {.subject = "it",
                                        .path = route,
                                        .is_optional = true,
                                        .take = take,
                                        .finish = finish},
                            .listed = listed,
                            .hasher = cld_hasher_new(),
                            .inflater = cld_must(ZSTD_createDCtx()),
                            .block = {cld_alloc(ZSTD_DStreamOutSize()), ZSTD_DStreamOutSize(), 0}};
    cld_status status = part_open(&self.part, path, err);
    if (status == CLD_OK)
        status = hosts_fetch(hosts, &self.request, err);
    if (status == CLD_OK)
        status = keep(&self, path, err);
    part_discard(&self.part);
    if (self.hasher)
        cld_hasher_finish(&self.hasher);
    ZSTD_freeDCtx(self.inflater);
    free(self.block.dst);
    free(route);
    free(folder);
    return status;
}

void archive_file_remove(const char *path)
{
    char *place = note_path(path);
    unlink(place);
    unlink(path);
    free(place);
}
