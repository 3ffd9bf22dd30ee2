/* A start-up list, from a file into the store. */
#include "loader/base/file.h"
#include "loader/base/memory.h"
#include "loader/format/startup_list.h"
#include "loader/import/import.h"

static cld_status store_list(cld_import *import, cld_loader_spec *loader, const cld_bytes *text,
                             cld_error *err)
{
    cld_list names = {0};
    cld_status status = cld_startup_list_parse(&names, text->data, text->size, err);
    cld_bytes *list = cld_startup_list_render(&names);
    if (status == CLD_OK)
        status = cld_store_add_bytes(&loader->startup.list, import->store, list, err);
    cld_bytes_release(&list);
    cld_list_clear(&names);
    return status;
}

cld_status cld_import_startup(cld_import *import, cld_loader_spec *loader, const char *file,
                              cld_error *err)
{
    char *path = cld_path_join(import->directory, file);
    cld_inputs_note(&import->inputs, CLD_INPUT_FILE, path);
    cld_bytes *text = NULL;
    cld_status status = cld_file_read_text(&text, path, err);
    if (status == CLD_OK && store_list(import, loader, text, err) != CLD_OK)
        status = cld_fail_in(err, "%s", path);
    cld_bytes_release(&text);
    free(path);
    return status;
}
