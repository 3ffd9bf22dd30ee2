#include "client/cache/patch_download.h"

#include <inttypes.h>
#include <libdeflate.h>

#include "loader/base/memory.h"
#include "loader/patch/patch.h"

struct download {
    struct request request; /* First, so that a callback can find the rest. */
    cld_buffer *patch;
    size_t largest;
};

static cld_status take(struct request *request, const void *data, size_t size, cld_error *err)
{
    struct download *self = (struct download *)request;
    if (size > self->largest - self->patch->size)
        return cld_fail(err, CLD_UNAVAILABLE, "it is longer than %zu bytes", self->largest);
    cld_buffer_append(self->patch, data, size);
    return CLD_OK;
}

static cld_status fetch(cld_buffer *patch, const struct base *base, const cld_blob *jar,
                        struct hosts *hosts, cld_error *err)
{
    char *path = cld_format("/_patches/%s/%s", base->digest.hex, jar->digest.hex);
    struct download self = {
        .request = {.subject = "a patch", .path = path, .is_optional = true, .take = take},
        .patch = patch,
        .largest = cld_patch_limit(jar->size),
    };
    cld_status status = hosts_fetch(hosts, &self.request, err);
    free(path);
    return status;
}

static cld_status check(uint32_t *crc, const cld_mapping *result, const cld_blob *jar,
                        cld_error *err)
{
    cld_digest digest = cld_digest_of(result->data, result->size);
    if (!cld_digest_equal(&digest, &jar->digest))
        return cld_fail(err, CLD_CORRUPT,
                        "the patch gives another SHA-256, so it or its base is damaged");
    *crc = libdeflate_crc32(0, result->data, result->size);
    return CLD_OK;
}

/* zstd needs all of the result at hand. In the file itself, that fits under any limit on memory. */
static cld_status apply(uint32_t *crc, struct part *part, const cld_buffer *patch,
                        const struct base *base, const cld_blob *jar, cld_error *err)
{
    if (cld_mapping_load(&base->content, err) != CLD_OK)
        return cld_fail_in(err, "its earlier version");
    cld_mapping result;
    CLD_TRY(cld_mapping_create(&result, part->fd, (size_t)jar->size, err));
    cld_status status = cld_patch_apply(&result, &base->content, patch->data, patch->size, err);
    if (status == CLD_OK)
        status = check(crc, &result, jar, err);
    cld_mapping_close(&result);
    return status;
}

bool patch_download(uint32_t *crc, struct part *part, const cld_source_spec *source,
                    const struct base *base, struct hosts *hosts, struct meter *meter)
{
    const struct reporter *reporter = meter->reporter;
    const cld_blob *jar = &source->blob;
    cld_buffer patch = {0};
    cld_error err;
    bool is_patched = fetch(&patch, base, jar, hosts, &err) == CLD_OK &&
                      apply(crc, part, &patch, base, jar, &err) == CLD_OK;
    if (is_patched) {
        reporter->progress(atomic_fetch_add(&meter->bytes, jar->size) + jar->size, meter->total);
        reporter->note("patched %s (%zu bytes in place of %" PRIu64 ")", source->name, patch.size,
                       jar->size);
    } else {
        reporter->note("%s comes whole: %s", source->name, err.message);
    }
    cld_buffer_clear(&patch);
    return is_patched;
}
