#include "client/cache/jar_download.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <unistd.h>

#include "loader/base/memory.h"

struct download {
    struct request request; /* First, so that a callback can find the rest. */
    const cld_blob *blob;
    struct part *part;
    struct meter *meter;

    /* Of the `request.resume_at` bytes in the part. */
    cld_hasher *hasher;
    uint32_t crc;
};

static cld_status start_over(struct download *self, cld_error *err)
{
    if (self->hasher)
        cld_hasher_finish(&self->hasher);
    self->hasher = cld_hasher_new();
    self->crc = 0;
    uint64_t written = self->request.resume_at;
    self->request.resume_at = 0;
    self->meter->bytes -= written;
    int fd = self->part->fd;
    if (written == 0 || (ftruncate(fd, 0) == 0 && lseek(fd, 0, SEEK_SET) == 0))
        return CLD_OK;
    cld_fail_errno(err, "cannot write %s", self->part->target);
    return fail_in_cache(err);
}

static cld_status fail_digest(struct download *self, cld_error *err)
{
    CLD_TRY(start_over(self, err));
    return cld_fail(err, CLD_UNAVAILABLE,
                    "its SHA-256 digest does not match the snapshot's; check any proxy on the way, "
                    "and run classd verify");
}

static cld_status begin(struct request *request, long code, cld_error *err)
{
    return code == 206 ? CLD_OK : start_over((struct download *)request, err);
}

static cld_status take(struct request *request, const void *data, size_t size, cld_error *err)
{
    struct download *self = (struct download *)request;
    if (size > self->blob->size - request->resume_at)
        return fail_digest(self, err);
    CLD_TRY(part_write(self->part, data, size, err));
    cld_hasher_add(self->hasher, data, size);
    self->crc = libdeflate_crc32(self->crc, data, size);
    request->resume_at += size;
    uint64_t before = atomic_fetch_add(&self->meter->bytes, size);
    self->meter->reporter->progress(before + size, self->meter->total);
    return CLD_OK;
}

static cld_status finish(struct request *request, CURL *answered, cld_error *err)
{
    (void)answered;
    struct download *self = (struct download *)request;
    if (request->resume_at < self->blob->size)
        return cld_fail(err, CLD_UNAVAILABLE,
                        "it is truncated, at %" PRIu64 " of %" PRIu64 " bytes", request->resume_at,
                        self->blob->size);
    cld_digest digest = cld_hasher_finish(&self->hasher);
    return cld_digest_equal(&digest, &self->blob->digest) ? CLD_OK : fail_digest(self, err);
}

cld_status jar_download(uint32_t *crc, struct part *part, const cld_source_spec *source,
                        struct hosts *hosts, struct meter *meter, cld_error *err)
{
    char *start = cld_format("/_jars/%s/", source->blob.digest.hex);
    char *path = path_with(start, source->name);
    struct download self = {.request = {.subject = source->name,
                                        .path = path,
                                        .size = source->blob.size,
                                        .is_immutable = true,
                                        .begin = begin,
                                        .take = take,
                                        .finish = finish},
                            .blob = &source->blob,
                            .part = part,
                            .meter = meter};
    cld_status status = hosts_fetch(hosts, &self.request, err);
    *crc = self.crc;
    if (self.hasher)
        cld_hasher_finish(&self.hasher);
    free(path);
    free(start);
    return status;
}
