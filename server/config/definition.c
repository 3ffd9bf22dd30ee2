#include "server/config/definition.h"

#include <string.h>

#include "loader/base/file.h"
#include "loader/base/memory.h"
#include "loader/format/names.h"
#include "loader/import/advice.h"
#include "loader/pack/build.h"

enum {
    MAX_ATTEMPTS = 3
};

/* A loader's keys that name files of code. */
static const struct {
    const char *key;
    cld_status (*import)(cld_import *, cld_loader_spec *, const cld_list *, cld_error *);
} paths[] = {
    {"module_path", cld_import_module_path},
    {"path", cld_import_path},
    {"agents", cld_import_agents},
};

/* The message begins with a place inside the namespace, such as "loaders.app". */
static cld_status fail_in_namespace(const struct definition *definition, cld_error *err)
{
    cld_error inner = *err;
    return definition->place
               ? cld_fail(err, inner.status, "%s.%s", definition->place, inner.message)
               : inner.status;
}

static cld_status read_loader(cld_description *description, const char *name, json_t *json,
                              cld_error *err)
{
    static const char *const keys[] = {"path",    "module_path",           "agents",
                                       "startup", CLD_LOADER_SETTING_KEYS, NULL};
    cld_loader_spec *loader;
    CLD_TRY(cld_description_loader(&loader, description, name, err));
    CLD_TRY(cld_json_expect_keys(json, keys, err));
    CLD_TRY(cld_loader_spec_read_settings(loader, json, err));
    const char *startup;
    CLD_TRY(cld_json_read_text(&startup, json, "startup", err));
    cld_list path = {0};
    cld_status status = CLD_OK;
    for (size_t i = 0; status == CLD_OK && i < CLD_COUNT_OF(paths); i++)
        status = cld_json_read_list(&path, json, paths[i].key, err);
    cld_list_clear(&path);
    return status;
}

/* Everything but the sources. */
static cld_status read_shape(cld_description *description, const struct definition *definition,
                             cld_error *err)
{
    const char *name;
    json_t *json;
    json_object_foreach (json_object_get(definition->json, "loaders"), name, json)
        if (read_loader(description, name, json, err) != CLD_OK)
            return cld_fail_in(err, "loaders.%.80s", name);
    return cld_description_settle(description, err);
}

static cld_status check_outline(const char *name, json_t *json, cld_error *err)
{
    static const char *const keys[] = {"loaders", "jdk", "allow_folders", NULL};
    CLD_TRY(cld_check_label(name, "namespace", err));
    CLD_TRY(cld_json_expect_keys(json, keys, err));
    const char *jdk;
    CLD_TRY(cld_json_read_text(&jdk, json, "jdk", err));
    cld_list folders = {0};
    cld_status status = cld_json_read_list(&folders, json, "allow_folders", err);
    cld_list_clear(&folders);
    CLD_TRY(status);
    const json_t *loaders = json_object_get(json, "loaders");
    if (loaders && !json_is_object(loaders))
        return cld_fail(err, CLD_INVALID,
                        "\"loaders\" must be an object, like { \"app\": { \"path\": [...] } }");
    return CLD_OK;
}

cld_status definition_read(struct definition *out, const char *name, json_t *json, const char *file,
                           cld_error *err)
{
    struct definition definition = {
        .name = cld_copy_text(name),
        .json = json_incref(json),
        .directory = cld_path_directory(file),
        .place = cld_format("%s: namespaces.%.80s", file, name),
    };
    cld_description shape = {0};
    cld_status status = CLD_OK;
    if (check_outline(name, json, err) != CLD_OK)
        status = cld_fail_in(err, "%s", definition.place);
    else if (read_shape(&shape, &definition, err) != CLD_OK)
        status = fail_in_namespace(&definition, err);
    cld_description_clear(&shape);
    if (status == CLD_OK)
        *out = definition;
    else
        definition_clear(&definition);
    return status;
}

bool bare_loader_has_jars(const struct bare_loader *loader)
{
    return loader->sources.count || loader->module_path.count;
}

bool bare_loader_has_settings(const struct bare_loader *loader)
{
    return loader->main_class || loader->module || loader->startup || loader->agents.count ||
           loader->jvm_options.count || loader->allowed_folders.count;
}

void bare_loader_clear(struct bare_loader *loader)
{
    cld_list_clear(&loader->sources);
    cld_list_clear(&loader->module_path);
    cld_list_clear(&loader->agents);
    cld_list_clear(&loader->jvm_options);
    cld_list_clear(&loader->allowed_folders);
}

/* A word of a command line need not be UTF-8. */
static json_t *words_to_json(const cld_list *words)
{
    json_t *array = json_array();
    for (size_t i = 0; i < words->count; i++)
        json_array_append_new(array, json_string_nocheck(words->items[i]));
    return array;
}

cld_status definition_of_sources(struct definition *out, const struct bare_loader *loader,
                                 cld_error *err)
{
    const char *name = loader->name ? loader->name : "app";
    CLD_TRY(cld_check_label(name, "loader", err));
    if (cld_list_contains(&loader->sources, "") || cld_list_contains(&loader->module_path, ""))
        return cld_fail(err, CLD_INVALID, "a source is an empty word; is a variable unset?");
    if (cld_list_contains(&loader->agents, "") || cld_list_contains(&loader->jvm_options, ""))
        return cld_fail(err, CLD_INVALID,
                        "an agent or a JVM option is an empty word; is a variable unset?");
    *out = (struct definition){
        .name = cld_copy_text("default"),
        .json = json_pack(
            "{s:o, s:{s:{s:o, s:o, s:o, s:o, s:o, s:o, s:o*}}}", "allow_folders",
            words_to_json(&loader->allowed_folders), "loaders", name, "path",
            words_to_json(&loader->sources), "module_path", words_to_json(&loader->module_path),
            "agents", words_to_json(&loader->agents), "jvm_options",
            words_to_json(&loader->jvm_options), "main", cld_json_from_text(loader->main_class),
            "module", cld_json_from_text(loader->module), "startup",
            json_string_nocheck(loader->startup)),
    };
    return CLD_OK;
}

/* Sets `*key` to the one that it is reading. */
static cld_status import_loader(const char **key, cld_loader_spec *loader, const json_t *json,
                                cld_import *import, cld_error *err)
{
    for (size_t i = 0; i < CLD_COUNT_OF(paths); i++) {
        cld_list path = {0};
        *key = paths[i].key;
        cld_status status = cld_json_read_list(&path, json, *key, err);
        if (status == CLD_OK)
            status = paths[i].import(import, loader, &path, err);
        cld_list_clear(&path);
        CLD_TRY(status);
    }
    *key = "startup";
    const char *startup = cld_json_text_at(json, *key);
    return startup ? cld_import_startup(import, loader, startup, err) : CLD_OK;
}

static cld_status import_sources(cld_description *description, const struct definition *definition,
                                 cld_import *import, cld_error *err)
{
    const char *jdk = cld_json_text_at(definition->json, "jdk");
    if (jdk && cld_import_jdk(import, description, jdk, err) != CLD_OK)
        return cld_fail_in(err, "jdk");
    cld_list folders = {0};
    cld_status status = cld_json_read_list(&folders, definition->json, "allow_folders", err);
    if (status == CLD_OK)
        status = cld_import_allow_folders(import, &folders, err);
    cld_list_clear(&folders);
    if (status != CLD_OK)
        return cld_fail_in(err, definition->place ? "allow_folders" : "--allow-folder");
    const json_t *loaders = json_object_get(definition->json, "loaders");
    for (size_t i = 0; i < description->loader_count; i++) {
        cld_loader_spec *loader = &description->loaders[i];
        const char *key;
        if (import_loader(&key, loader, json_object_get(loaders, loader->name), import, err) !=
            CLD_OK)
            return definition->place ? cld_fail_in(err, "loaders.%s.%s", loader->name, key)
                                     : err->status;
    }
    return cld_description_settle(description, err);
}

static cld_status build_once(cld_snapshot **out, const struct definition *definition,
                             cld_import *import, cld_error *err)
{
    cld_description description = {0};
    import->directory = definition->directory;
    cld_status status = read_shape(&description, definition, err);
    if (status == CLD_OK)
        status = import_sources(&description, definition, import, err);
    if (status == CLD_OK)
        status = cld_snapshot_build(out, &description, import->store, err);
    cld_description_clear(&description);
    if (status != CLD_OK)
        return fail_in_namespace(definition, err);
    cld_advise(import, *out);
    return CLD_OK;
}

cld_status definition_build(cld_snapshot **out, const struct definition *definition,
                            cld_import *import, cld_error *err)
{
    /* A deploy during the import would give a mixture of two versions. */
    for (int attempt = 1;; attempt++) {
        cld_status status = build_once(out, definition, import, err);
        uint64_t state;
        const char *changed = cld_inputs_changed(&import->inputs, &state);
        if (!changed)
            return status;
        if (status == CLD_OK)
            cld_snapshot_release(out);
        if (attempt == MAX_ATTEMPTS)
            return cld_fail(err, CLD_CONFLICT,
                            "%s keeps changing while it is read; try again when it is written",
                            changed);
        cld_store *store = import->store;
        cld_import_clear(import);
        import->store = store;
    }
}

void definition_clear(struct definition *definition)
{
    free(definition->name);
    free(definition->directory);
    free(definition->place);
    json_decref(definition->json);
    *definition = (struct definition){0};
}
