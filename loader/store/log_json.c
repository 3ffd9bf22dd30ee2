/* A log's entries and pages as they are stored. docs/store.md describes the format. */
#include "loader/store/log.h"

#include "loader/base/memory.h"
#include "loader/format/names.h"

enum {
    PAGE_FORMAT = 1
};

static json_t *number_or_nothing(json_int_t number)
{
    return number ? json_integer(number) : NULL;
}

static const char *digest_or_nothing(const cld_digest *digest)
{
    return *digest->hex ? digest->hex : NULL;
}

static json_t *attachment_or_nothing(const cld_attachment *attachment)
{
    if (!attachment)
        return NULL;
    return cld_must(json_pack("{s:s, s:s, s:s, s:I}", "kind", attachment->kind, "name",
                              attachment->name, "sha256", attachment->blob.digest.hex, "size",
                              (json_int_t)attachment->blob.size));
}

static json_t *entry_to_json(const cld_log_entry *entry)
{
    /* clang-format off */
    return cld_must(json_pack("{s:I, s:I, s:s, s:s, s:s*, s:s*, s:o*, s:s*, s:o*, s:s*, s:o*, s:o*}",
        "number",     (json_int_t)entry->number,
        "time",       (json_int_t)entry->time,
        "action",     entry->action,
        "actor",      entry->actor,
        "message",    entry->message,
        "snapshot",   digest_or_nothing(&entry->snapshot),
        "attachment", attachment_or_nothing(entry->attachment),
        "pin",        entry->pin,
        "percent",    entry->is_canary ? json_integer(entry->percent) : NULL,
        "from",       digest_or_nothing(&entry->from),
        "restores",   number_or_nothing((json_int_t)entry->restores),
        "until",      number_or_nothing(entry->until)));
    /* clang-format on */
}

json_t *cld_log_entries_to_json(const cld_log_page *page)
{
    json_t *list = json_array();
    for (size_t i = 0; i < page->count; i++)
        json_array_append_new(list, entry_to_json(&page->entries[i]));
    return list;
}

cld_bytes *cld_log_page_render(const cld_log_page *page)
{
    json_t *root =
        json_pack("{s:i, s:o}", "format", PAGE_FORMAT, "history", cld_log_entries_to_json(page));
    cld_bytes *text = cld_json_canonical(root);
    json_decref(root);
    return text;
}

static bool read_attachment(cld_attachment *out, json_t *json)
{
    const char *digest;
    json_int_t size;
    cld_error ignored;
    if (json_unpack(json, "{s:s, s:s, s:s, s:I !}", "kind", &out->kind, "name", &out->name,
                    "sha256", &digest, "size", &size))
        return false;
    out->blob.size = (uint64_t)size;
    return size >= 0 && cld_digest_parse(&out->blob.digest, digest) &&
           cld_check_label(out->kind, "kind", &ignored) == CLD_OK &&
           cld_check_source_name(out->name, &ignored) == CLD_OK;
}

/* The entry borrows from `json` and from `attachment`. */
static cld_status read_entry(cld_log_entry *out, cld_attachment *attachment, json_t *json,
                             uint64_t previous_number, cld_error *err)
{
    json_int_t number, time, restores = 0, until = 0, percent = 0;
    const char *snapshot = NULL, *from = NULL;
    json_t *attached = NULL;
    json_error_t problem;
    if (json_unpack_ex(json, &problem, JSON_STRICT,
                       "{s:I, s:I, s:s, s:s, s?s, s?s, s?o, s?s, s?s, s?I, s?I, s?I}", "number",
                       &number, "time", &time, "action", &out->action, "actor", &out->actor,
                       "message", &out->message, "snapshot", &snapshot, "attachment", &attached,
                       "pin", &out->pin, "from", &from, "restores", &restores, "until", &until,
                       "percent", &percent))
        return cld_fail(err, CLD_CORRUPT, "history: %s", problem.text);

    out->number = (uint64_t)number;
    out->time = (time_t)time;
    out->restores = (uint64_t)restores;
    out->until = (time_t)until;
    out->attachment = attached ? attachment : NULL;
    out->is_canary = json_object_get(json, "percent") != NULL;
    out->percent = (unsigned)percent;
    bool is_sound = number > 0 && out->number >= previous_number && out->restores < out->number &&
                    (snapshot || from) &&
                    (!snapshot || cld_digest_parse(&out->snapshot, snapshot)) &&
                    (!from || cld_digest_parse(&out->from, from)) &&
                    (!out->pin || cld_check_pin_name(out->pin, err) == CLD_OK) &&
                    (!out->is_canary || (out->pin && !from && percent >= 0 && percent <= 100)) &&
                    (!attached || (!out->pin && !from && read_attachment(attachment, attached)));
    return is_sound ? CLD_OK
                    : cld_fail(err, CLD_CORRUPT, "history: entry %lld is malformed or out of order",
                               (long long)number);
}

cld_status cld_log_entries_read(cld_log_page **out, const json_t *list, cld_error *err)
{
    if (!json_is_array(list))
        return cld_fail(err, CLD_CORRUPT, "history: not a list");
    size_t count = json_array_size(list);
    cld_log_entry *entries = cld_alloc_zeroed(count, sizeof *entries);
    cld_attachment *attachments = cld_alloc_zeroed(count, sizeof *attachments);
    cld_status status = CLD_OK;
    for (size_t i = 0; status == CLD_OK && i < count; i++)
        status = read_entry(&entries[i], &attachments[i], json_array_get(list, i),
                            i ? entries[i - 1].number : 0, err);
    if (status == CLD_OK)
        *out = cld_log_page_new(entries, count);
    free(attachments);
    free(entries);
    return status;
}

cld_status cld_log_page_parse(cld_log_page **out, const char *text, size_t size, cld_error *err)
{
    json_error_t problem;
    json_t *root = json_loadb(text, size, JSON_REJECT_DUPLICATES, &problem), *list;
    json_int_t format;
    cld_status status;
    if (json_unpack(root, "{s:I, s:o !}", "format", &format, "history", &list) ||
        format != PAGE_FORMAT)
        status = cld_fail(err, CLD_CORRUPT, "it is no page of a log in format %d", PAGE_FORMAT);
    else if ((status = cld_log_entries_read(out, list, err)) == CLD_OK)
        (*out)->digest = cld_digest_of(text, size);
    json_decref(root);
    return status;
}
