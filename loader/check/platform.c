#include "loader/check/platform.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Most look-ups are of other classes, and this filter spares them a walk through a bucket. */
#define HASH_BLOOM 19

#include "loader/archive/entry.h"
#include "loader/base/limits.h"
#include "loader/base/table.h"
#include "loader/format/jimage.h"
#include "loader/import/jdk_layout.h"

struct cld_platform_class {
    const char *origin;
    const cld_jimage_resource *resource; /* Or else: */
    const cld_jar *jar;
    const cld_entry *entry;
    UT_hash_handle hh;
};

struct cld_platform {
    cld_jdk_layout layout;
    int image_fd;
    cld_jimage image;
    cld_jar **jars;
    size_t jar_count;
    cld_list keys; /* Those that are no entry's own name. */
    cld_platform_class *classes;
};

const cld_platform_class *cld_platform_find(const cld_platform *platform, const char *name)
{
    cld_platform_class *found;
    HASH_FIND_STR(platform->classes, name, found);
    return found;
}

static void add_class(cld_platform *platform, const char *name, cld_platform_class place)
{
    if (!cld_ends_with(name, ".class") || cld_platform_find(platform, name))
        return;
    cld_platform_class *added = memcpy(cld_alloc(sizeof place), &place, sizeof place);
    HASH_ADD_KEYPTR(hh, platform->classes, name, strlen(name), added);
}

static cld_status open_image(cld_platform *platform, const char *path, cld_error *err)
{
    platform->image_fd = open(path, O_RDONLY | O_CLOEXEC);
    if (platform->image_fd < 0)
        return cld_fail_errno(err, "cannot read %s", path);
    if (cld_jimage_open(&platform->image, platform->image_fd, err) != CLD_OK)
        return cld_fail_in(err, "%s", path);
    for (size_t i = 0; i < platform->image.count; i++) {
        const cld_jimage_resource *resource = &platform->image.resources[i];
        const char *name = resource->name;
        if (strcmp(name, "module-info.class") == 0) {
            cld_list_adopt(&platform->keys, cld_format("%s/%s", resource->module, name));
            name = platform->keys.items[platform->keys.count - 1];
        }
        add_class(platform, name,
                  (cld_platform_class){.origin = resource->module, .resource = resource});
    }
    return CLD_OK;
}

static cld_status open_jars(cld_platform *platform, const cld_list *paths, cld_cache *cache,
                            cld_error *err)
{
    for (size_t i = 0; i < paths->count; i++) {
        cld_jar *jar = NULL;
        if (cld_jar_open(&jar, paths->items[i], cache, err) != CLD_OK)
            return cld_fail_in(err, "%s", paths->items[i]);
        *CLD_PUSH(platform->jars, platform->jar_count) = jar;
        for (const cld_entry *entry = jar->entries; entry < jar->entries + jar->entry_count;
             entry++)
            add_class(platform, entry->name,
                      (cld_platform_class){
                          .origin = cld_last_segment(paths->items[i]), .jar = jar, .entry = entry});
    }
    return CLD_OK;
}

cld_status cld_platform_open(cld_platform **out, const char *home, cld_cache *cache, cld_error *err)
{
    cld_platform *platform = cld_alloc_zeroed(1, sizeof *platform);
    platform->image_fd = -1;
    cld_status status = cld_jdk_layout_find(&platform->layout, home, err);
    if (status == CLD_OK && platform->layout.image)
        status = open_image(platform, platform->layout.image, err);
    if (status == CLD_OK)
        status = open_jars(platform, &platform->layout.bootstrap, cache, err);
    if (status == CLD_OK)
        status = open_jars(platform, &platform->layout.ext, cache, err);
    if (status == CLD_OK)
        *out = platform;
    else
        cld_platform_close(platform);
    return status;
}

void cld_platform_close(cld_platform *platform)
{
    if (!platform)
        return;
    CLD_TABLE_FREE(platform->classes);
    for (size_t i = 0; i < platform->jar_count; i++)
        cld_jar_close(platform->jars[i]);
    free(platform->jars);
    cld_list_clear(&platform->keys);
    cld_jimage_clear(&platform->image);
    if (platform->image_fd >= 0)
        close(platform->image_fd);
    cld_jdk_layout_clear(&platform->layout);
    free(platform);
}

const char *cld_platform_origin(const cld_platform_class *found)
{
    return found->origin;
}

cld_status cld_platform_read(cld_bytes **out, const cld_platform *platform,
                             const cld_platform_class *found, cld_error *err)
{
    return found->resource
               ? cld_jimage_read(out, &platform->image, found->resource, err)
               : cld_entry_inflate(out, found->jar, found->entry, CLD_MAX_DOCUMENT_BYTES, err);
}

void cld_platform_each(const cld_platform *platform, void (*visit)(void *context, const char *name),
                       void *context)
{
    for (const cld_platform_class *found = platform->classes; found; found = found->hh.next)
        visit(context, found->hh.key);
}
