#include "loader/import/bounds.h"

#include <string.h>
#include <strings.h>

#include "loader/base/file.h"
#include "loader/base/memory.h"

static void add_folder(cld_import *import, const char *folder)
{
    char *real = realpath(folder, NULL);
    if (real && !cld_list_contains(&import->bounds, real))
        cld_list_add(&import->bounds, real);
    free(real);
}

static void add_folder_of(cld_import *import, const char *file)
{
    char *folder = cld_path_directory(file);
    add_folder(import, folder);
    free(folder);
}

void cld_bounds_add_source(cld_import *import, const char *path)
{
    struct stat file;
    char *real;
    cld_error reported_on_import;
    if (cld_import_locate(&real, &file, path, &reported_on_import) != CLD_OK)
        return;
    if (S_ISDIR(file.st_mode)) {
        add_folder(import, real);
    } else {
        add_folder_of(import, path);
        add_folder_of(import, real);
    }
    free(real);
}

static cld_status allow(cld_import *import, const char *folder, cld_error *err)
{
    if (!*folder)
        return cld_fail(err, CLD_INVALID, "a folder to allow is empty; is a variable unset?");
    struct stat file;
    char *path = cld_path_join(import->directory, folder), *real;
    cld_inputs_note(&import->inputs, CLD_INPUT_FILE, path);
    cld_status status = cld_import_locate(&real, &file, path, err);
    if (status == CLD_OK && !S_ISDIR(file.st_mode))
        status =
            cld_fail(err, CLD_INVALID, "%s is not a folder; allow the one that holds it", path);
    if (status == CLD_OK)
        add_folder(import, real);
    free(real);
    free(path);
    return status;
}

cld_status cld_import_allow_folders(cld_import *import, const cld_list *folders, cld_error *err)
{
    for (size_t i = 0; i < folders->count; i++)
        CLD_TRY(allow(import, folders->items[i], err));
    return CLD_OK;
}

bool cld_bounds_contain(const cld_import *import, const char *real_path)
{
    for (size_t i = 0; i < import->bounds.count; i++)
        if (cld_path_is_inside(real_path, import->bounds.items[i]))
            return true;
    return false;
}

static bool names_a_jar(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension && strcasecmp(extension, ".jar") == 0;
}

static bool has_folder_in_bounds(const cld_import *import, const char *path)
{
    char *folder = cld_path_directory(path), *real = realpath(folder, NULL);
    bool is_in_bounds = real && cld_bounds_contain(import, real);
    free(real);
    free(folder);
    return is_in_bounds;
}

cld_status cld_bounds_check_leaving(const cld_import *import, const char *entry, const char *path,
                                    const char *real_path, cld_error *err)
{
    bool is_relative = *entry != '/' && entry[strcspn(entry, ":/")] != ':';
    if (names_a_jar(path) && names_a_jar(real_path) &&
        (is_relative || has_folder_in_bounds(import, path)))
        return CLD_OK;
    char *folder = cld_path_directory(real_path);
    cld_fail(err, CLD_CONFLICT,
             "it would publish %s, which is outside the folders of the named sources; if it "
             "should, give --allow-folder %s, or \"allow_folders\" in the namespace",
             real_path, folder);
    free(folder);
    return cld_failed(err->status);
}
