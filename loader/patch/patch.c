#include "loader/patch/patch.h"

#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "loader/base/memory.h"

enum {
    /* Nearly all of the gain is in the long matches. Higher levels are slower and no smaller. */
    LEVEL = 1,
    LEAST_WINDOW_LOG = 10,
};

size_t cld_patch_limit(uint64_t result_size)
{
    return (size_t)CLD_MIN(result_size / 2, CLD_MAX_PATCH_BYTES);
}

/* So that the result's last byte can still refer to the base's first. */
static int window_log(uint64_t base_size, uint64_t result_size)
{
    assert(base_size <= CLD_MAX_PATCHED_BYTES && result_size <= CLD_MAX_PATCHED_BYTES);
    int log = LEAST_WINDOW_LOG;
    while ((UINT64_C(1) << log) < base_size + result_size)
        log++;
    return log;
}

cld_status cld_patch_make(cld_bytes **out, const cld_mapping *base, const cld_mapping *result,
                          cld_error *err)
{
    ZSTD_CCtx *zstd = cld_must(ZSTD_createCCtx());
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, LEVEL);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_enableLongDistanceMatching, 1);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_windowLog, window_log(base->size, result->size));
    ZSTD_CCtx_refPrefix(zstd, base->data, base->size);

    /* In one call zstd copies neither jar, and it gives up as soon as the room is full. */
    size_t room = cld_patch_limit(result->size);
    char *patch = cld_alloc(room);
    size_t size = ZSTD_compress2(zstd, patch, room, result->data, result->size);
    ZSTD_freeCCtx(zstd);

    cld_status status = CLD_OK;
    if (!ZSTD_isError(size))
        *out = cld_bytes_copy(patch, size);
    else if (ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall)
        *out = NULL;
    else
        status = cld_fail(err, CLD_IO, "cannot make a patch: %s", ZSTD_getErrorName(size));
    free(patch);
    return status;
}

cld_status cld_patch_apply(const cld_mapping *result, const cld_mapping *base, const void *patch,
                           size_t size, cld_error *err)
{
    /* libzstd would also read frame after frame, and the formats of its first versions. */
    static const uint8_t magic[] = {0x28, 0xB5, 0x2F, 0xFD};
    if (size < sizeof magic || memcmp(patch, magic, sizeof magic) != 0 ||
        ZSTD_findFrameCompressedSize(patch, size) != size)
        return cld_fail(err, CLD_CORRUPT, "the patch is not one whole zstd frame");

    ZSTD_DCtx *zstd = cld_must(ZSTD_createDCtx());
    ZSTD_DCtx_refPrefix(zstd, base->data, base->size);
    size_t filled = ZSTD_decompressDCtx(zstd, result->data, result->size, patch, size);
    ZSTD_freeDCtx(zstd);
    if (filled == result->size)
        return CLD_OK;
    return cld_fail(err, CLD_CORRUPT, "the patch does not apply: %s",
                    ZSTD_isError(filled) ? ZSTD_getErrorName(filled) : "it gives too few bytes");
}
