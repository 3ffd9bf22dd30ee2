/*
 * A description as JSON. Optional settings are left out when they have their default, so that a
 * setting added later leaves every existing id as it is.
 *
 * A launcher ignores keys that it does not know. So a description that uses a key which format 1
 * lacks is format 2, and names the features that it `requires`; readers refuse those they lack.
 */
#include "loader/store/description.h"

#include <string.h>

#include "loader/base/buffer.h"
#include "loader/base/memory.h"
#include "loader/format/jvm_options.h"
#include "loader/format/names.h"

enum {
    PLAIN_FORMAT = 1,
    REQUIRING_FORMAT = 2,
};

/* In the order of their names. */
enum {
    AGENTS,
    JVM_OPTIONS,
    MODULES,
    FEATURE_COUNT
};
static const char *const feature_names[FEATURE_COUNT] = {"agents", "jvm_options", "modules"};

static json_t *source_to_json(const cld_source_spec *source)
{
    return json_pack("{s:s, s:s, s:I, s:s*, s:o*, s:o*, s:s*}", "name", source->name, "sha256",
                     source->blob.digest.hex, "size", (json_int_t)source->blob.size, "via",
                     source->via, "nested", source->nested ? json_true() : NULL, "jdk",
                     source->jdk ? json_true() : NULL, "options", source->options);
}

static json_t *list_or_nothing(const cld_list *list)
{
    return list->count ? cld_json_from_list(list) : NULL;
}

static json_t *startup_or_nothing(const cld_loader_spec *loader)
{
    const cld_blob *list = &loader->startup.list;
    const char *index = loader->startup.index.hex;
    if (!list->size)
        return NULL;
    return json_pack("{s:s, s:I, s:s*}", "sha256", list->digest.hex, "size", (json_int_t)list->size,
                     "index", *index ? index : NULL);
}

/* Format 1 always has "sources", even an empty list. */
static void add_sources(json_t *object, const cld_loader_spec *loader, cld_source_role role)
{
    json_t *sources = json_array();
    for (size_t i = 0; i < loader->source_count; i++)
        if (loader->sources[i].role == role)
            json_array_append_new(sources, cld_must(source_to_json(&loader->sources[i])));
    if (role == CLD_ON_CLASS_PATH || json_array_size(sources))
        json_object_set(object, cld_source_role_key(role), sources);
    json_decref(sources);
}

json_t *cld_loader_spec_to_json(const cld_loader_spec *loader)
{
    json_t *object = cld_must(json_pack(
        "{s:s, s:s?, s:s, s:o*, s:o*, s:s*, s:s*, s:o*, s:o*}", "name", loader->name, "parent",
        loader->parent, "delegation", cld_loader_spec_delegation(loader), "parent_first",
        list_or_nothing(&loader->parent_first), "merge", list_or_nothing(&loader->merge), "main",
        loader->main, "module", loader->module, "jvm_options",
        list_or_nothing(&loader->jvm_options), "startup", startup_or_nothing(loader)));
    for (cld_source_role role = 0; role < CLD_ROLE_COUNT; role++)
        add_sources(object, loader, role);
    return object;
}

static json_t *features_in_use(const cld_description *description)
{
    bool used[FEATURE_COUNT] = {false};
    for (size_t i = 0; i < description->loader_count; i++) {
        const cld_loader_spec *loader = &description->loaders[i];
        used[AGENTS] |= cld_loader_spec_first(loader, CLD_AGENT) != NULL;
        used[JVM_OPTIONS] |= loader->jvm_options.count > 0;
        used[MODULES] |= loader->module || cld_loader_spec_first(loader, CLD_ON_MODULE_PATH);
    }
    json_t *names = json_array();
    for (size_t i = 0; i < FEATURE_COUNT; i++)
        if (used[i])
            json_array_append_new(names, json_string(feature_names[i]));
    return names;
}

json_t *cld_description_to_json(const cld_description *description)
{
    json_t *loaders = json_array(), *features = features_in_use(description);
    for (size_t i = 0; i < description->loader_count; i++)
        json_array_append_new(loaders, cld_loader_spec_to_json(&description->loaders[i]));
    bool is_plain = json_array_size(features) == 0;
    json_t *root =
        json_pack("{s:i, s:O*, s:o}", "format", is_plain ? PLAIN_FORMAT : REQUIRING_FORMAT,
                  "requires", is_plain ? NULL : features, "loaders", loaders);
    json_decref(features);
    return root;
}

cld_bytes *cld_description_render(const cld_description *description)
{
    json_t *json = cld_description_to_json(description);
    cld_bytes *text = cld_json_canonical(json);
    json_decref(json);
    return text;
}

bool cld_description_equal(const cld_description *a, const cld_description *b)
{
    json_t *first = cld_description_to_json(a), *second = cld_description_to_json(b);
    bool is_equal = json_equal(first, second);
    json_decref(second);
    json_decref(first);
    return is_equal;
}

static cld_status read_blob(cld_blob *out, const json_t *object, const char *name, cld_error *err)
{
    json_int_t size = json_integer_value(json_object_get(object, "size"));
    if (!cld_digest_parse(&out->digest, cld_json_text_at(object, "sha256")) || size <= 0)
        return cld_fail(err, CLD_INVALID,
                        "%s needs \"sha256\", in lowercase hex, and \"size\", in bytes", name);
    out->size = (uint64_t)size;
    return CLD_OK;
}

static cld_status read_startup(cld_loader_spec *loader, json_t *object, cld_error *err)
{
    static const char *const keys[] = {"sha256", "size", "index", NULL};
    if (!object || json_is_null(object))
        return CLD_OK;
    if (cld_json_expect_keys(object, keys, err) != CLD_OK)
        return cld_fail_in(err, "startup");
    cld_digest_parse(&loader->startup.index, cld_json_text_at(object, "index"));
    return read_blob(&loader->startup.list, object, "startup", err);
}

static cld_status read_source(cld_loader_spec *loader, json_t *object, cld_source_role role,
                              cld_error *err)
{
    static const char *const keys[CLD_ROLE_COUNT][7] = {
        [CLD_ON_CLASS_PATH] = {"name", "sha256", "size", "via", "nested", "jdk"},
        [CLD_ON_MODULE_PATH] = {"name", "sha256", "size"},
        [CLD_AGENT] = {"name", "sha256", "size", "via", "options"},
    };
    const char *name = "", *via = NULL, *options = NULL;
    CLD_TRY(cld_json_expect_keys(object, keys[role], err));
    CLD_TRY(cld_json_read_text(&name, object, "name", err));
    CLD_TRY(cld_json_read_text(&via, object, "via", err));
    CLD_TRY(cld_json_read_text(&options, object, "options", err));
    CLD_TRY(cld_check_source_name(name, err));
    if (via)
        CLD_TRY(cld_check_source_name(via, err));
    if (via && options)
        return cld_fail(err, CLD_INVALID,
                        "%s has \"via\", so it is no agent; remove its \"options\"", name);
    if (options)
        CLD_TRY(cld_check_agent_options(options, err));

    cld_blob blob;
    CLD_TRY(read_blob(&blob, object, name, err));
    cld_source_spec *source = cld_loader_spec_add_source(loader, name, blob, via);
    source->role = role;
    source->options = cld_copy_text(options);
    CLD_TRY(cld_json_read_flag(&source->nested, object, "nested", err));
    return cld_json_read_flag(&source->jdk, object, "jdk", err);
}

static cld_status read_sources(cld_loader_spec *loader, json_t *object, cld_source_role role,
                               cld_error *err)
{
    json_t *sources = json_object_get(object, cld_source_role_key(role)), *source;
    if (sources && !json_is_array(sources))
        return cld_fail(err, CLD_INVALID, "\"%s\" must be a list", cld_source_role_key(role));
    size_t i;
    json_array_foreach (sources, i, source)
        CLD_TRY(read_source(loader, source, role, err));
    return CLD_OK;
}

static cld_status read_loader(cld_description *description, json_t *object, cld_error *err)
{
    static const char *const keys[] = {
        "name", "sources", "module_path", "agents", "startup", CLD_LOADER_SETTING_KEYS, NULL};
    const char *name = "";
    CLD_TRY(cld_json_expect_keys(object, keys, err));
    CLD_TRY(cld_json_read_text(&name, object, "name", err));
    if (cld_description_find(description, name))
        return cld_fail(err, CLD_INVALID, "loader %s appears twice", name);

    cld_loader_spec *loader;
    CLD_TRY(cld_description_loader(&loader, description, name, err));
    CLD_TRY(cld_loader_spec_read_settings(loader, object, err));
    CLD_TRY(read_startup(loader, json_object_get(object, "startup"), err));
    for (cld_source_role role = 0; role < CLD_ROLE_COUNT; role++)
        CLD_TRY(read_sources(loader, object, role, err));
    return CLD_OK;
}

static bool is_known_feature(const char *name)
{
    for (size_t i = 0; i < FEATURE_COUNT; i++)
        if (strcmp(name, feature_names[i]) == 0)
            return true;
    return false;
}

/* This comes before the keys are judged, since a feature explains the unknown ones. */
static cld_status check_format(const json_t *root, cld_error *err)
{
    json_int_t format = json_integer_value(json_object_get(root, "format"));
    if (format == PLAIN_FORMAT)
        return CLD_OK;
    if (format != REQUIRING_FORMAT)
        return cld_fail(err, CLD_INVALID,
                        "this classd reads descriptions with \"format\": %d or %d%s", PLAIN_FORMAT,
                        REQUIRING_FORMAT, format > REQUIRING_FORMAT ? "; upgrade it" : "");

    const json_t *features = json_object_get(root, "requires");
    cld_buffer lacking = {0};
    bool is_list = json_array_size(features) > 0;
    for (size_t i = 0; is_list && i < json_array_size(features); i++) {
        const char *feature = json_string_value(json_array_get(features, i));
        is_list = feature != NULL;
        if (feature && !is_known_feature(feature))
            cld_buffer_printf(&lacking, "%s\"%s\"", lacking.size ? ", " : "", feature);
    }
    if (is_list && lacking.size == 0)
        return CLD_OK;
    if (is_list)
        cld_fail(err, CLD_INVALID, "it requires %.400s, which this classd lacks; get a newer one",
                 lacking.data);
    else
        cld_fail(err, CLD_INVALID,
                 "format %d needs a list of features in \"requires\"; else write \"format\": %d",
                 REQUIRING_FORMAT, PLAIN_FORMAT);
    cld_buffer_clear(&lacking);
    return CLD_INVALID;
}

/* A reader that lacks a feature must be able to tell from "requires" alone. */
static cld_status check_requires(const cld_description *description, const json_t *root,
                                 cld_error *err)
{
    const json_t *stated = json_object_get(root, "requires");
    json_t *used = features_in_use(description);
    bool is_plain = json_integer_value(json_object_get(root, "format")) == PLAIN_FORMAT;
    cld_status status = CLD_OK;
    if (json_array_size(used) == 0 && stated) {
        status = cld_fail(err, CLD_INVALID,
                          "it uses no feature; remove \"requires\", and write \"format\": %d",
                          PLAIN_FORMAT);
    } else if (json_array_size(used) > 0 && (is_plain || !json_equal(used, stated))) {
        cld_bytes *text = cld_json_canonical(used);
        status = cld_fail(err, CLD_INVALID,
                          "for the keys that it uses, write \"format\": %d, \"requires\": %.*s",
                          REQUIRING_FORMAT, (int)text->size, text->data);
        cld_bytes_release(&text);
    }
    json_decref(used);
    return status;
}

static cld_status read_description(cld_description *description, json_t *root, cld_error *err)
{
    static const char *const keys[] = {"format", "requires", "loaders", NULL};
    CLD_TRY(check_format(root, err));
    CLD_TRY(cld_json_expect_keys(root, keys, err));
    json_t *loaders = json_object_get(root, "loaders"), *loader;
    if (!json_is_array(loaders))
        return cld_fail(err, CLD_INVALID, "\"loaders\" must be a list");
    size_t i;
    json_array_foreach (loaders, i, loader)
        if (read_loader(description, loader, err) != CLD_OK)
            return cld_fail_in(err, "loaders[%zu]", i);
    CLD_TRY(check_requires(description, root, err));
    return cld_description_settle(description, err);
}

cld_status cld_description_parse(cld_description *out, const char *text, size_t size,
                                 cld_error *err)
{
    json_t *root = NULL;
    CLD_TRY(cld_json_parse(&root, text, size, "description", err));
    cld_description description = {0};
    cld_status status = read_description(&description, root, err);
    json_decref(root);
    if (status == CLD_OK)
        *out = description;
    else
        cld_description_clear(&description);
    return status;
}

cld_status cld_description_load(cld_description *out, cld_store *store, const cld_digest *id,
                                cld_error *err)
{
    cld_bytes *text = NULL;
    cld_status status = cld_store_read(&text, store, id, err);
    if (status == CLD_OK)
        status = cld_description_parse(out, text->data, text->size, err);
    cld_bytes_release(&text);
    if (status == CLD_OK)
        return CLD_OK;
    /* The record promised it, so its absence is damage too. */
    cld_fail_as(err, CLD_CORRUPT);
    return cld_fail_in(err, "the description of snapshot %.12s", id->hex);
}

static void keep_jdk_sources(json_t *merged, const cld_loader_spec *old)
{
    json_t *given = json_object_get(merged, "sources");
    if ((given && !json_is_array(given)) ||
        json_is_true(json_object_get(json_array_get(given, 0), "jdk")))
        return;
    json_t *sources = json_array();
    for (size_t i = 0, count = cld_loader_spec_jdk_count(old); i < count; i++)
        json_array_append_new(sources, source_to_json(&old->sources[i]));
    json_array_extend(sources, given);
    json_object_set_new(merged, "sources", sources);
}

cld_status cld_description_patch(cld_description *description, const char *name, json_t *patch,
                                 cld_error *err)
{
    if (!json_is_object(patch))
        return cld_fail(err, CLD_INVALID, "a loader is an object, like { \"sources\": [...] }");
    cld_loader_spec *loader;
    CLD_TRY(cld_description_loader(&loader, description, name, err));
    json_t *merged = cld_loader_spec_to_json(loader), *value;
    /*
     * The module to start goes with the module path that had it, unless the patch names it again.
     */
    if (json_object_get(merged, "module_path") &&
        json_is_null(json_object_get(patch, "module_path")))
        json_object_del(merged, "module");
    const char *key;
    json_object_foreach (patch, key, value) {
        if (json_is_null(value))
            json_object_del(merged, key);
        else
            json_object_set(merged, key, value);
    }
    json_object_set_new(merged, "name", json_string(name));
    keep_jdk_sources(merged, loader);
    cld_description_remove(description, loader);
    cld_status status = read_loader(description, merged, err);
    json_decref(merged);
    return status;
}
