#include "loader/import/upload.h"

#include <string.h>

#include "loader/archive/entry.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/class_path_entry.h"
#include "loader/format/names.h"
#include "loader/import/advice.h"
#include "loader/import/nested.h"

static cld_status check_jar(const cld_jar *jar, cld_error *err)
{
    CLD_TRY(cld_jar_admit(jar, err));
    for (size_t i = 0; i < jar->entry_count; i++)
        CLD_TRY(cld_entry_verify(jar, &jar->entries[i], err));
    return CLD_OK;
}

cld_status cld_upload_open(cld_jar **out, const cld_folder *folder, const cld_draft *draft,
                           cld_error *err)
{
    cld_jar *jar = NULL;
    CLD_TRY(cld_jar_open(&jar, draft->path, folder->cache, err));
    if (check_jar(jar, err) != CLD_OK) {
        cld_jar_close(jar);
        return cld_failed(err->status);
    }
    *out = jar;
    return CLD_OK;
}

static bool has_source(const cld_loader_spec *loader, const char *name)
{
    for (size_t i = cld_loader_spec_jdk_count(loader); i < loader->source_count; i++)
        if (strcmp(loader->sources[i].name, name) == 0)
            return true;
    return false;
}

static cld_status add_plain(cld_import *import, cld_loader_spec *added,
                            const cld_loader_spec *loader, const char *name, cld_draft *draft,
                            const cld_jar *jar, cld_source_role role, cld_error *err)
{
    cld_list entries = {0};
    cld_status status = cld_class_path_split(
        &entries, role == CLD_ON_MODULE_PATH ? NULL : jar->manifest.class_path, err);
    for (size_t i = 0; status == CLD_OK && i < entries.count; i++)
        if (!has_source(loader, cld_last_segment(entries.items[i])))
            cld_import_warn(import, loader,
                            "%s: Class-Path entry %s is not followed for an upload; upload it too, "
                            "or use classd publish",
                            name, entries.items[i]);
    cld_list_clear(&entries);
    cld_advise_on_checksums(import, loader, name, jar);

    cld_blob blob;
    if (status == CLD_OK)
        status = cld_store_keep(&blob, import->store, draft, err);
    return status == CLD_OK ? cld_import_add(added, name, blob, NULL, err) : status;
}

static cld_status find_place(size_t *out, const cld_loader_spec *loader, const char *name,
                             const char *replaces, cld_error *err)
{
    *out = loader->source_count;
    if (replaces && strcmp(replaces, name) != 0 && has_source(loader, name))
        return cld_fail(err, CLD_CONFLICT, "%s already has %s; delete it or %s", loader->name, name,
                        replaces);
    if (replaces || has_source(loader, name))
        return cld_loader_spec_find_source(out, loader, replaces ? replaces : name, err);
    return CLD_OK;
}

cld_status cld_import_upload(cld_import *import, cld_loader_spec *loader, const char *name,
                             const char *replaces, cld_draft *draft, const cld_jar *jar,
                             cld_error *err)
{
    size_t place;
    CLD_TRY(cld_check_source_name(name, err));
    CLD_TRY(find_place(&place, loader, name, replaces, err));
    cld_loader_spec added = {.name = loader->name};
    cld_source_role role =
        place < loader->source_count ? loader->sources[place].role : CLD_ON_CLASS_PATH;
    cld_status status = role == CLD_ON_CLASS_PATH && cld_is_nested_archive(jar, name)
                            ? cld_import_nested(import, &added, jar, name, err)
                            : add_plain(import, &added, loader, name, draft, jar, role, err);
    if (status == CLD_OK)
        cld_loader_spec_replace_source(loader, place, &added);
    cld_loader_spec_clear_sources(&added);
    return status;
}
