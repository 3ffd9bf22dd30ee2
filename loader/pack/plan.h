/*
 * Which entries go into a loader's start-up pack, and in what order. docs/packs.md has the rules.
 */
#ifndef CLD_PACK_PLAN_H
#define CLD_PACK_PLAN_H

#include "loader/base/limits.h"
#include "loader/model/snapshot.h"

typedef struct {
    const cld_source *source;
    cld_candidate candidate;
} cld_packed;

typedef struct {
    const cld_loader *levels[CLD_MAX_LOADER_DEPTH]; /* From bootstrap down to the loader. */
    size_t level_count;
    cld_packed *entries;
    size_t entry_count;
    uint64_t content_size;
    size_t names_found;
    bool is_full;
} cld_pack_plan;

/* The loader has a start-up list. The caller frees `entries`. */
cld_status cld_pack_plan_make(cld_pack_plan *out, const cld_loader *loader, cld_error *err);

#endif
