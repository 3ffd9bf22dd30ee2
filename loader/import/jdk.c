/* A JDK as the first sources of the standard loaders: its jars, or one jar for each module. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "loader/base/file.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/jimage.h"
#include "loader/import/files.h"
#include "loader/import/jdk_layout.h"
#include "loader/import/recall.h"

static cld_status add_source(cld_description *description, const char *loader_name,
                             const char *name, cld_blob blob, cld_error *err)
{
    cld_loader_spec *loader;
    CLD_TRY(cld_description_loader(&loader, description, loader_name, err));
    CLD_TRY(cld_import_add(loader, name, blob, NULL, err));
    loader->sources[loader->source_count - 1].jdk = true;
    return CLD_OK;
}

static cld_status import_jars(cld_import *import, cld_description *description, const char *loader,
                              const cld_list *paths, cld_error *err)
{
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        cld_blob blob;
        cld_inputs_note(&import->inputs, CLD_INPUT_FILE, path);
        if (cld_import_file(&blob, import, path, err) != CLD_OK ||
            add_source(description, loader, cld_last_segment(path), blob, err) != CLD_OK)
            return cld_fail_in(err, "%s", path);
    }
    return CLD_OK;
}

static cld_status store_module(cld_blob *out, cld_store *store, const cld_jimage *image,
                               const cld_jimage_resource *resources, size_t count, cld_error *err)
{
    cld_bytes **contents = cld_alloc_zeroed(count, sizeof(cld_bytes *));
    cld_jar_writer writer = {0};
    cld_status status = CLD_OK;
    for (size_t i = 0; status == CLD_OK && i < count; i++) {
        status = cld_jimage_read(&contents[i], image, &resources[i], err);
        if (status == CLD_OK) {
            cld_jar_writer_add_data(&writer, resources[i].name, contents[i]->data,
                                    contents[i]->size);
            status = cld_jar_writer_check(&writer, err);
        }
    }
    if (status == CLD_OK)
        status = cld_store_add_jar(out, store, &writer, err);
    cld_jar_writer_clear(&writer);
    for (size_t i = 0; i < count; i++)
        cld_bytes_release(&contents[i]);
    free(contents);
    return status;
}

static cld_status import_module(cld_import *import, cld_description *description,
                                const char *image_key, const cld_jimage *image,
                                const cld_jimage_resource *resources, size_t count, cld_error *err)
{
    const char *module = resources->module;
    char *key = cld_format("%s module %s", image_key, module);
    cld_blob blob;
    cld_status status = cld_recall(&blob, import, key)
                            ? CLD_OK
                            : store_module(&blob, import->store, image, resources, count, err);
    if (status == CLD_OK)
        cld_recall_note(import, key, &blob);
    free(key);
    CLD_TRY(status);
    /* Even an empty module has its module-info.class. */
    return add_source(description, cld_loader_of_module(module, count == 1), module, blob, err);
}

static int by_module(const void *left, const void *right)
{
    const cld_jimage_resource *a = left, *b = right;
    return strcmp(a->module, b->module);
}

static cld_status import_image(cld_import *import, cld_description *description, const char *path,
                               cld_error *err)
{
    cld_inputs_note(&import->inputs, CLD_INPUT_FILE, path);
    char *key = cld_recall_key_of_file(path);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        cld_fail_errno(err, "cannot read %s", path);
        free(key);
        return cld_failed(err->status);
    }
    cld_jimage image = {0};
    cld_status status = cld_jimage_open(&image, fd, err);
    if (image.count)
        qsort(image.resources, image.count, sizeof *image.resources, by_module);
    for (size_t first = 0, end = 0; status == CLD_OK && first < image.count; first = end) {
        while (end < image.count && by_module(&image.resources[first], &image.resources[end]) == 0)
            end++;
        status = import_module(import, description, key, &image, &image.resources[first],
                               end - first, err);
    }
    cld_jimage_clear(&image);
    free(key);
    close(fd);
    return status == CLD_OK ? CLD_OK : cld_fail_in(err, "%s", path);
}

cld_status cld_import_jdk(cld_import *import, cld_description *description, const char *home,
                          cld_error *err)
{
    char *path = cld_path_join(import->directory, home);
    cld_inputs_note(&import->inputs, CLD_INPUT_FILE, path);
    cld_jdk_layout layout;
    cld_status status = cld_jdk_layout_find(&layout, path, err);
    if (status == CLD_OK && layout.image)
        status = import_image(import, description, layout.image, err);
    if (status == CLD_OK)
        status = import_jars(import, description, "bootstrap", &layout.bootstrap, err);
    if (status == CLD_OK)
        status = import_jars(import, description, "ext", &layout.ext, err);
    cld_jdk_layout_clear(&layout);
    free(path);
    return status;
}
