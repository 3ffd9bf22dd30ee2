/* A module path, read as java.lang.module.ModuleFinder reads one. No Class-Path is followed. */
#include <string.h>
#include <unistd.h>

#include "loader/base/file.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/import/directory.h"
#include "loader/import/files.h"

struct module_path {
    cld_import *import;
    cld_loader_spec *loader;
    json_t *seen; /* A set of real paths. */
};

static bool is_exploded_module(cld_import *import, const char *directory)
{
    char *descriptor = cld_path_join(directory, "module-info.class");
    cld_inputs_note(&import->inputs, CLD_INPUT_FILE, descriptor);
    bool exists = access(descriptor, F_OK) == 0;
    free(descriptor);
    return exists;
}

static cld_status add_jar(struct module_path *modules, const char *real, const char *name,
                          cld_error *err)
{
    if (!cld_ends_with(name, ".jar"))
        return cld_fail(
            err, CLD_INVALID,
            "java runs a module only from a folder, or from a file whose name ends in .jar");
    cld_blob blob;
    const cld_jar *jar;
    CLD_TRY(cld_import_file(&blob, modules->import, real, err));
    CLD_TRY(cld_import_open(&jar, modules->import, &blob, err));
    return cld_import_add(modules->loader, name, blob, NULL, err);
}

/* It becomes a jar, which java knows by its name. */
static cld_status add_exploded(struct module_path *modules, const char *real, const char *name,
                               cld_error *err)
{
    char *jar_name = cld_format("%s%s", name, cld_ends_with(name, ".jar") ? "" : ".jar");
    cld_status status = cld_import_directory(modules->import, modules->loader, real, jar_name, err);
    free(jar_name);
    return status;
}

static cld_status add_entry(struct module_path *modules, const char *path, bool is_in_folder,
                            cld_error *err);

/* Of a folder's children, java passes over all that do not look like a module. */
static bool is_module_in_folder(cld_import *import, const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0 || cld_starts_with(cld_last_segment(path), "._"))
        return false;
    return S_ISDIR(file.st_mode) ? is_exploded_module(import, path)
                                 : cld_ends_with(path, ".jar") || cld_ends_with(path, ".jmod");
}

static cld_status add_folder(struct module_path *modules, const char *folder, cld_error *err)
{
    cld_import *import = modules->import;
    cld_list names = {0}, paths = {0};
    cld_inputs_note(&import->inputs, CLD_INPUT_LISTING, folder);
    cld_status status = cld_directory_list(&names, folder, err);
    for (size_t i = 0; i < names.count; i++) {
        char *path = cld_path_join(folder, names.items[i]);
        cld_inputs_note(&import->inputs, CLD_INPUT_FILE, path);
        if (is_module_in_folder(import, path))
            cld_list_add(&paths, path);
        free(path);
    }
    if (status == CLD_OK && paths.count == 0)
        cld_import_warn(import, modules->loader, "%s has no module-info.class and holds no module",
                        folder);
    cld_import_files_ahead(import, &paths);
    for (size_t i = 0; status == CLD_OK && i < paths.count; i++)
        status = add_entry(modules, paths.items[i], true, err);
    cld_list_clear(&paths);
    cld_list_clear(&names);
    return status;
}

static cld_status add_entry(struct module_path *modules, const char *path, bool is_in_folder,
                            cld_error *err)
{
    struct stat file;
    char *real;
    CLD_TRY(cld_import_locate(&real, &file, path, err));
    char *name = cld_import_source_name(path, real);
    cld_status status = CLD_OK;
    if (S_ISDIR(file.st_mode) && !is_in_folder && !is_exploded_module(modules->import, path)) {
        status = add_folder(modules, path, err);
    } else if (!json_object_get(modules->seen, real)) {
        json_object_set_new_nocheck(modules->seen, real, json_null());
        if (S_ISDIR(file.st_mode))
            status = add_exploded(modules, real, name, err);
        else if (S_ISREG(file.st_mode))
            status = add_jar(modules, real, name, err);
        else
            status = cld_fail(err, CLD_INVALID, "neither a file nor a directory");
        if (status != CLD_OK)
            cld_fail_in(err, "%s", path);
    }
    free(name);
    free(real);
    return status;
}

cld_status cld_import_module_path(cld_import *import, cld_loader_spec *loader, const cld_list *path,
                                  cld_error *err)
{
    struct module_path modules = {import, loader, json_object()};
    size_t first = loader->source_count;
    cld_list paths = {0};
    cld_status status = cld_import_expand(&paths, import, loader, path, err);
    for (size_t i = 0; i < paths.count; i++)
        cld_inputs_note(&import->inputs, CLD_INPUT_FILE, paths.items[i]);
    cld_import_files_ahead(import, &paths);
    for (size_t i = 0; status == CLD_OK && i < paths.count; i++)
        status = add_entry(&modules, paths.items[i], false, err);
    for (size_t i = first; i < loader->source_count; i++)
        loader->sources[i].role = CLD_ON_MODULE_PATH;
    cld_list_clear(&paths);
    json_decref(modules.seen);
    return status;
}
