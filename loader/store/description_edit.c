/* Taking sources and loaders out of a description, and putting others in their place. */
#include "loader/store/description.h"

#include <string.h>

#include "loader/base/memory.h"

cld_status cld_loader_spec_find_source(size_t *out, const cld_loader_spec *loader, const char *name,
                                       cld_error *err)
{
    size_t matches = 0;
    for (size_t i = cld_loader_spec_jdk_count(loader); i < loader->source_count; i++) {
        if (strcmp(loader->sources[i].name, name) == 0) {
            *out = i;
            matches++;
        }
    }
    if (matches == 0)
        return cld_fail(err, CLD_NOT_FOUND, "%s has no source named %.300s", loader->name, name);
    if (matches > 1)
        return cld_fail(err, CLD_CONFLICT,
                        "%s has several sources named %s; publish the whole loader", loader->name,
                        name);
    return CLD_OK;
}

static void add_copy(cld_loader_spec *loader, const cld_source_spec *source, const char *via)
{
    cld_source_spec *copy = cld_loader_spec_add_source(loader, source->name, source->blob, via);
    copy->nested = source->nested;
    copy->jdk = source->jdk;
    copy->role = source->role;
    copy->options = cld_copy_text(source->options);
}

/* The first takes over the old source's origin, role and options. */
static void add_successors(cld_loader_spec *loader, const cld_loader_spec *added,
                           const cld_source_spec *old)
{
    for (size_t i = 0; i < added->source_count; i++) {
        cld_source_spec source = added->sources[i];
        source.nested |= i == 0 && old->nested;
        source.role = old->role;
        source.options = i == 0 ? old->options : NULL;
        add_copy(loader, &source, i == 0 ? old->via : source.via);
    }
}

void cld_loader_spec_replace_source(cld_loader_spec *loader, size_t place,
                                    const cld_loader_spec *added)
{
    if (place >= loader->source_count) {
        for (size_t i = 0; i < added->source_count; i++)
            add_copy(loader, &added->sources[i], added->sources[i].via);
        return;
    }
    const cld_source_spec *old = &loader->sources[place];
    const char *successor = added->source_count ? added->sources[0].name : NULL;
    /* Without its `via`, what an agent brought would itself be an agent. */
    bool takes_all_along = old->role == CLD_AGENT && !old->via && !successor;
    if (old->role == CLD_AGENT && !successor)
        successor = old->via;
    cld_loader_spec edited = {0};
    for (size_t i = 0; i < loader->source_count; i++) {
        const cld_source_spec *source = &loader->sources[i];
        bool came_with_old =
            source->role == old->role && source->via && strcmp(source->via, old->name) == 0;
        takes_all_along &= i <= place || source->via;
        if (i == place)
            add_successors(&edited, added, old);
        else if (!(came_with_old && source->nested) && !(takes_all_along && i > place))
            add_copy(&edited, source, came_with_old ? successor : source->via);
    }

    cld_loader_spec_clear_sources(loader);
    loader->sources = edited.sources;
    loader->source_count = edited.source_count;
}

void cld_loader_spec_clear_sources(cld_loader_spec *loader)
{
    for (size_t i = 0; i < loader->source_count; i++) {
        free(loader->sources[i].name);
        free(loader->sources[i].via);
        free(loader->sources[i].options);
    }
    free(loader->sources);
    loader->sources = NULL;
    loader->source_count = 0;
}

static void clear_loader(cld_loader_spec *loader)
{
    cld_loader_spec_clear_sources(loader);
    free(loader->name);
    free(loader->parent);
    free(loader->main);
    free(loader->module);
    cld_list_clear(&loader->jvm_options);
    cld_list_clear(&loader->parent_first);
    cld_list_clear(&loader->merge);
}

void cld_description_remove(cld_description *description, cld_loader_spec *loader)
{
    clear_loader(loader);
    *loader = description->loaders[--description->loader_count];
}

void cld_description_clear(cld_description *description)
{
    for (size_t i = 0; i < description->loader_count; i++)
        clear_loader(&description->loaders[i]);
    free(description->loaders);
    *description = (cld_description){0};
}
