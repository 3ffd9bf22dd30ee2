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
