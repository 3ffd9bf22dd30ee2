#include "loader/format/archive_list.h"

#include <ctype.h>
#include <inttypes.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"

cld_status cld_check_archive_name(const char *name, cld_error *err)
{
    bool is_sound = isalnum((unsigned char)*name) && strlen(name) <= CLD_MAX_ARCHIVE_NAME_LENGTH;
    for (const char *at = name; *at; at++)
        is_sound &= isalnum((unsigned char)*at) || strchr("._-", *at);
    if (is_sound)
        return CLD_OK;
    return cld_fail(err, CLD_INVALID,
                    "\"%.120s\" cannot name an archive; use up to %d letters, digits, _, - and ., "
                    "beginning with a letter or a digit",
                    name, CLD_MAX_ARCHIVE_NAME_LENGTH);
}

cld_status cld_fail_archive_limit(cld_error *err)
{
    return cld_fail(err, CLD_TOO_LARGE,
                    "the snapshot has reached the limit of %d archives; remove them with classd "
                    "train --remove, and train those that are still needed",
                    CLD_MAX_STARTUP_ARCHIVES);
}

static bool read_item(cld_listed_archive *out, char *text)
{
    const char *name = strsep(&text, ";");
    name += strspn(name, " \t");
    bool has_digest = false, has_size = false;
    for (const char *field; (field = strsep(&text, "; \t"));) {
        if (cld_starts_with(field, "sha256="))
            has_digest = cld_digest_parse(&out->digest, field + strlen("sha256="));
        else if (cld_starts_with(field, "size="))
            has_size = cld_parse_number(&out->size, field + strlen("size="),
                                        CLD_MAX_STARTUP_ARCHIVE_BYTES);
    }
    if (!has_digest || !has_size || cld_check_archive_name(name, &(cld_error){0}) != CLD_OK)
        return false;
    memcpy(out->name, name, strlen(name) + 1);
    return true;
}

void cld_archive_list_parse(cld_archive_list *out, const char *header)
{
    char *copy = cld_copy_text(header), *rest = copy;
    out->count = 0;
    for (char *item; out->count < CLD_COUNT_OF(out->items) && (item = strsep(&rest, ","));)
        out->count += read_item(&out->items[out->count], item);
    free(copy);
}

char *cld_archive_list_render(const cld_archive_list *list)
{
    cld_buffer text = {0};
    for (size_t i = 0; i < list->count; i++)
        cld_buffer_printf(&text, "%s%s;sha256=%s;size=%" PRIu64, i ? ", " : "", list->items[i].name,
                          list->items[i].digest.hex, list->items[i].size);
    return cld_buffer_take_text(&text);
}

const cld_listed_archive *cld_archive_list_find(const cld_archive_list *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].name, name) == 0)
            return &list->items[i];
    return NULL;
}

static cld_status read_object(cld_listed_archive *out, json_t *json, cld_error *err)
{
    const char *name, *digest;
    json_int_t size;
    if (json_unpack(json, "{s:s, s:s, s:I}", "name", &name, "sha256", &digest, "size", &size) ||
        !cld_digest_parse(&out->digest, digest) || size <= 0 ||
        (uint64_t)size > CLD_MAX_STARTUP_ARCHIVE_BYTES)
        return cld_fail(err, CLD_INVALID, "each of \"archives\" needs its name, sha256 and size");
    CLD_TRY(cld_check_archive_name(name, err));
    snprintf(out->name, sizeof out->name, "%s", name);
    out->size = (uint64_t)size;
    return CLD_OK;
}

cld_status cld_archive_list_from_json(cld_archive_list *out, const json_t *list, cld_error *err)
{
    if (list && !json_is_array(list))
        return cld_fail(err, CLD_INVALID, "\"archives\" is a list");
    if (json_array_size(list) > CLD_MAX_STARTUP_ARCHIVES)
        return cld_fail_archive_limit(err);
    for (out->count = 0; out->count < json_array_size(list); out->count++)
        CLD_TRY(read_object(&out->items[out->count], json_array_get(list, out->count), err));
    return CLD_OK;
}

json_t *cld_archive_list_to_json(const cld_archive_list *list)
{
    json_t *json = json_array();
    for (const cld_listed_archive *at = list->items; at < list->items + list->count; at++)
        json_array_append_new(json, json_pack("{s:s, s:s, s:I}", "name", at->name, "sha256",
                                              at->digest.hex, "size", (json_int_t)at->size));
    return json;
}
