/*
 * A patch turns one jar, its base, into another, byte for byte. It is one zstd frame that has the
 * base as its prefix, as `zstd --patch-from` writes and reads. It names neither jar and has no
 * checksum, so whoever applies one checks the result's digest.
 */
#ifndef CLD_PATCH_PATCH_H
#define CLD_PATCH_PATCH_H

#include "loader/base/bytes.h"
#include "loader/base/limits.h"
#include "loader/patch/mapping.h"

/* For the base and for the result. docs/limits.md has these two as well. */
#define CLD_MAX_PATCHED_BYTES (512 * CLD_MIB)
#define CLD_MAX_PATCH_BYTES (32 * CLD_MIB)

/* The size of the largest patch that is worth having: half of its result, within the limit. */
size_t cld_patch_limit(uint64_t result_size);

/* `*out` is NULL if the patch would be larger than that. */
cld_status cld_patch_make(cld_bytes **out, const cld_mapping *base, const cld_mapping *result,
                          cld_error *err);

/* For a patch that nobody vouches for. CLD_CORRUPT unless it fills `result` exactly. */
cld_status cld_patch_apply(const cld_mapping *result, const cld_mapping *base, const void *patch,
                           size_t size, cld_error *err);

#endif
