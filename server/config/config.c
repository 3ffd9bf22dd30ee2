#include "server/config/config.h"

#include <string.h>

#include "loader/base/file.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"

static const char *const keys[] = {"namespaces", "tokens", "anonymous_read", SETTING_KEYS, NULL};

static cld_status read_namespaces(struct config *config, json_t *root, const char *file,
                                  cld_error *err)
{
    json_t *namespaces = json_object_get(root, "namespaces"), *json;
    if (namespaces && !json_is_object(namespaces))
        return cld_fail(err, CLD_INVALID,
                        "%s: \"namespaces\" must be an object, like { \"shop\": { ... } }", file);
    if (json_object_size(namespaces) > CLD_MAX_NAMESPACES)
        return cld_fail(err, CLD_TOO_LARGE, "%s: more namespaces than the limit of %d", file,
                        CLD_MAX_NAMESPACES);
    const char *name;
    json_object_foreach (namespaces, name, json) {
        struct definition definition;
        CLD_TRY(definition_read(&definition, name, json, file, err));
        *CLD_PUSH(config->definitions, config->definition_count) = definition;
    }
    return CLD_OK;
}

static cld_status add_bare_sources(struct config *config, const struct invocation *invocation,
                                   cld_error *err)
{
    if (!bare_loader_has_jars(&invocation->bare))
        return CLD_OK;
    if (config_definition(config, "default"))
        return cld_fail(err, CLD_INVALID,
                        "%s: namespaces.default: sources on the command line would replace it; "
                        "move them into the file",
                        invocation->file);
    struct definition definition;
    CLD_TRY(definition_of_sources(&definition, &invocation->bare, err));
    *CLD_PUSH(config->definitions, config->definition_count) = definition;
    return CLD_OK;
}

/* `root` is NULL when there is no file. */
static cld_status read_parts(struct config *config, const struct invocation *invocation,
                             json_t *root, cld_error *err)
{
    if (root && cld_json_expect_keys(root, keys, err) != CLD_OK)
        return cld_fail_in(err, "%s", invocation->file);
    if (rules_read(&config->rules, root, invocation->is_public, err) != CLD_OK)
        return cld_fail_in(err, "%s", invocation->file);
    CLD_TRY(settings_read(&config->settings, invocation->flags, root, invocation->file, err));
    CLD_TRY(read_namespaces(config, root, invocation->file, err));
    return add_bare_sources(config, invocation, err);
}

static cld_status read_config(struct config *out, const struct invocation *invocation, json_t *root,
                              cld_error *err)
{
    struct config config = {0};
    cld_status status = read_parts(&config, invocation, root, err);
    if (status == CLD_OK)
        *out = config;
    else
        config_clear(&config);
    return status;
}

cld_status config_parse(struct config *out, const struct invocation *invocation, const char *text,
                        size_t size, cld_error *err)
{
    json_t *root = NULL;
    CLD_TRY(cld_json_parse(&root, text, size, invocation->file, err));
    cld_status status = read_config(out, invocation, root, err);
    json_decref(root);
    return status;
}

cld_status config_load(struct config *out, const struct invocation *invocation, cld_error *err)
{
    if (!invocation->file)
        return read_config(out, invocation, NULL, err);
    cld_bytes *text = NULL;
    CLD_TRY(cld_file_read_text(&text, invocation->file, err));
    cld_status status = config_parse(out, invocation, text->data, text->size, err);
    cld_bytes_release(&text);
    return status;
}

bool config_salvage_rules(struct rules *out, const struct invocation *invocation,
                          struct access *in_force)
{
    cld_bytes *text = NULL;
    json_t *root = NULL;
    struct rules rules = {0};
    cld_error err;
    bool is_read =
        invocation->file && cld_file_read_text(&text, invocation->file, &err) == CLD_OK &&
        cld_json_parse(&root, text->data, text->size, invocation->file, &err) == CLD_OK &&
        rules_read(&rules, root, invocation->is_public, &err) == CLD_OK;
    /* A key that has gone, where one is unknown, has probably been misspelt. */
    bool is_meant = is_read && (rules.is_decided || !in_force->trusts_loopback) &&
                    (cld_json_expect_keys(root, keys, &err) == CLD_OK ||
                     !access_would_lose_key(in_force, &rules));
    if (is_meant)
        *out = rules;
    else
        rules_clear(&rules);
    json_decref(root);
    cld_bytes_release(&text);
    return is_meant;
}

const struct definition *config_definition(const struct config *config, const char *name)
{
    for (size_t i = 0; i < config->definition_count; i++)
        if (strcmp(config->definitions[i].name, name) == 0)
            return &config->definitions[i];
    return NULL;
}

void config_clear(struct config *config)
{
    for (size_t i = 0; i < config->definition_count; i++)
        definition_clear(&config->definitions[i]);
    free(config->definitions);
    settings_clear(&config->settings);
    rules_clear(&config->rules);
    *config = (struct config){0};
}
