#include "client/start/lineage.h"

#include "loader/base/buffer.h"

static cld_status fail_no_loader(const cld_description *description, const char *name,
                                 cld_error *err)
{
    cld_buffer names = {0};
    for (size_t i = 0; i < description->loader_count; i++)
        cld_buffer_printf(&names, "%s%s", i ? ", " : "", description->loaders[i].name);
    cld_fail(err, CLD_INVALID, "the snapshot has no loader \"%s\"; choose from %.400s", name,
             names.data);
    cld_buffer_clear(&names);
    return CLD_INVALID;
}

static cld_status reduce(cld_description *description, const char *name, cld_error *err)
{
    cld_list kept = {0};
    for (cld_loader_spec *loader; name && (loader = cld_description_find(description, name));
         name = loader->parent) {
        cld_list_add(&kept, name);
        loader->startup.list.size = 0;
        while (cld_loader_spec_jdk_count(loader) > 0)
            cld_loader_spec_replace_source(loader, 0, &(cld_loader_spec){0});
    }
    if (kept.count == 0)
        return fail_no_loader(description, name, err);
    for (size_t i = description->loader_count; i-- > 0;)
        if (!cld_list_contains(&kept, description->loaders[i].name))
            cld_description_remove(description, &description->loaders[i]);
    cld_list_clear(&kept);
    return cld_description_settle(description, err);
}

cld_status lineage_parse(cld_description *out, const struct version *version, const char *loader,
                         cld_error *err)
{
    if (cld_description_parse(out, version->text->data, version->text->size, err) != CLD_OK)
        return cld_fail_in(err, "snapshot %.12s", version->id.hex);
    cld_status status = reduce(out, loader, err);
    if (status != CLD_OK)
        cld_description_clear(out);
    return status;
}
