#include "loader/pack/build.h"

#include "loader/pack/pack.h"

static cld_status digest_packs(cld_snapshot *snapshot, cld_error *err)
{
    for (size_t i = 0; i < snapshot->loader_count; i++) {
        cld_loader_spec *spec = &snapshot->description.loaders[i];
        if (spec->startup.list.size &&
            cld_pack_index_digest(&spec->startup.index, &snapshot->loaders[i], err) != CLD_OK)
            return cld_fail_in(err, "loaders.%s.startup", spec->name);
    }
    return CLD_OK;
}

cld_status cld_snapshot_build(cld_snapshot **out, cld_description *description, cld_store *store,
                              cld_error *err)
{
    cld_snapshot *snapshot = NULL;
    CLD_TRY(cld_snapshot_open(&snapshot, description, store, err));
    if (digest_packs(snapshot, err) != CLD_OK) {
        cld_snapshot_release(&snapshot);
        return cld_failed(err->status);
    }
    cld_snapshot_freeze(snapshot);
    *out = snapshot;
    return CLD_OK;
}
