#include "loader/import/advice.h"

#include <inttypes.h>

#include "loader/base/memory.h"
#include "loader/format/names.h"
#include "loader/model/resolve.h"
#include "loader/pack/plan.h"

static void advise_on_pack(cld_import *import, const cld_loader *loader)
{
    cld_pack_plan plan = {0};
    cld_error err;
    if (cld_pack_plan_make(&plan, loader, &err) != CLD_OK)
        cld_import_warn(import, loader->spec, "%s", err.message);
    else if (plan.names_found == 0)
        cld_import_warn(import, loader->spec,
                        "no name in its start-up list exists; record it again");
    else if (plan.is_full)
        cld_import_warn(import, loader->spec,
                        "its start-up pack is full at %" PRIu64
                        " MiB; the rest comes from whole jars",
                        CLD_MAX_PACK_BYTES / CLD_MIB);
    free(plan.entries);
}

static void advise_on_main(cld_import *import, const cld_loader *loader)
{
    char *resource = cld_class_resource(loader->spec->main);
    cld_hit hit;
    if (!cld_resolve(&hit, loader,
                     &(cld_query){.name = resource, .java = CLD_MAX_JAVA, .peek = true}, NULL))
        cld_import_warn(import, loader->spec, "no source has its main class, %s",
                        loader->spec->main);
    free(resource);
}

void cld_advise(cld_import *import, const cld_snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->loader_count; i++) {
        const cld_loader *loader = &snapshot->loaders[i];
        if (loader->flat.conflict)
            cld_import_warn(import, loader->spec, "its jar view answers 409, since %s",
                            loader->flat.conflict);
        if (loader->spec->main)
            advise_on_main(import, loader);
        if (loader->pack)
            advise_on_pack(import, loader);
    }
}
