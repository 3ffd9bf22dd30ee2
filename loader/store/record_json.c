/*
 * A record as it is stored. docs/store.md describes the format. Format 2 only adds keys to format
 * 1, and says outright which snapshot is current, so one reader serves for both.
 */
#include "loader/store/record.h"

#include <stdio.h>

#include "loader/base/limits.h"
#include "loader/base/memory.h"

enum {
    RECORD_FORMAT = 2
};

static json_t *renewals_to_json(const cld_record *record)
{
    json_t *renewals = json_object();
    for (size_t i = 0; i < record->renewal_count; i++)
        json_object_set_new(renewals, record->renewals[i].snapshot.hex,
                            json_integer(record->renewals[i].time));
    return renewals;
}

json_t *cld_canary_to_json(const cld_canary *canary)
{
    if (canary->percent == 0)
        return NULL;
    return json_pack("{s:s, s:i}", "pin", canary->pin, "percent", (int)canary->percent);
}

cld_bytes *cld_record_render(const cld_record *record)
{
    json_t *root = json_pack("{s:i, s:I, s:b, s:{}, s:[], s:[]}", "format", RECORD_FORMAT,
                             "revision", (json_int_t)record->revision, "configured",
                             record->configured, "pins", "pages", "history");
    if (record->generation)
        json_object_set_new(root, "generation", json_integer((json_int_t)record->generation));
    if (record->has_retention)
        json_object_set_new(root, "retention_days",
                            json_integer((json_int_t)record->retention_days));
    if (record->is_deleted)
        json_object_set_new(root, "deleted", json_true());
    if (record->withheld_before)
        json_object_set_new(root, "withheld_before",
                            json_integer((json_int_t)record->withheld_before));
    if (record->renewal_count > 0)
        json_object_set_new(root, "renewed", renewals_to_json(record));
    if (*record->current.hex)
        json_object_set_new(root, "current", json_string(record->current.hex));
    if (record->canary.percent > 0)
        json_object_set_new(root, "canary", cld_canary_to_json(&record->canary));
    if (record->trusted_keys.count > 0)
        json_object_set_new(root, "trusted_keys", cld_json_from_list(&record->trusted_keys));
    for (size_t i = 0; i < record->pin_count; i++)
        json_object_set_new(json_object_get(root, "pins"), record->pins[i].name,
                            json_string(record->pins[i].snapshot.hex));
    for (size_t i = 0; i < record->log.page_count; i++) {
        const cld_log_page *page = record->log.pages[i];
        if (*page->digest.hex)
            json_array_append_new(json_object_get(root, "pages"), json_string(page->digest.hex));
        else
            json_object_set_new(root, "history", cld_log_entries_to_json(page));
    }
    cld_bytes *text = cld_json_canonical(root);
    json_decref(root);
    return text;
}

static cld_status add_page(cld_record *record, cld_log_page *page, cld_error *err)
{
    if (page->count > 0 && (page->entries[0].number < cld_log_last_number(&record->log) ||
                            page->entries[page->count - 1].number > record->revision))
        return cld_fail(err, CLD_CORRUPT, "history: its entries are out of order");
    cld_log_add_page(&record->log, page);
    return CLD_OK;
}

static cld_status load_page(cld_record *record, const cld_digest *digest,
                            const cld_page_reader *reader, cld_error *err)
{
    cld_bytes *text = NULL;
    cld_log_page *page = NULL;
    CLD_TRY(reader->read(&text, reader->context, digest, err));
    cld_status status = cld_log_page_parse(&page, text->data, text->size, err);
    if (status == CLD_OK)
        status = add_page(record, page, err);
    cld_log_page_release(&page);
    cld_bytes_release(&text);
    return status == CLD_OK ? CLD_OK : cld_fail_in(err, "page %s", digest->hex);
}

static cld_status read_log(cld_record *record, const json_t *pages, const json_t *recent,
                           const cld_log *known, const cld_page_reader *reader, cld_error *err)
{
    for (size_t i = 0; i < json_array_size(pages); i++) {
        cld_digest digest;
        if (!cld_digest_parse(&digest, json_string_value(json_array_get(pages, i))))
            return cld_fail(err, CLD_CORRUPT, "pages: not a list of digests");
        cld_log_page *shared = cld_log_find_page(known, &digest, i);
        CLD_TRY(shared ? add_page(record, shared, err) : load_page(record, &digest, reader, err));
    }
    cld_log_page *page = NULL;
    CLD_TRY(cld_log_entries_read(&page, recent, err));
    cld_status status = add_page(record, page, err);
    cld_log_page_release(&page);
    return status;
}

/* In format 1 the latest snapshot is current, unless its entry has ended. */
static cld_status read_current(cld_record *record, json_int_t format, const char *stated,
                               cld_error *err)
{
    const cld_log_entry *latest = cld_record_last_move(record, NULL);
    if (format == 1 && latest && !latest->until)
        record->current = latest->snapshot;
    else if (stated && !(cld_digest_parse(&record->current, stated) && latest &&
                         cld_digest_equal(&record->current, &latest->snapshot)))
        return cld_fail(err, CLD_CORRUPT, "the current snapshot is not the history's latest");
    return CLD_OK;
}

static cld_status read_pins(cld_record *record, json_t *pins, cld_error *err)
{
    const char *name;
    json_t *target;
    json_object_foreach (pins, name, target) {
        cld_pin pin = {0};
        if (cld_check_pin_name(name, err) != CLD_OK ||
            !cld_digest_parse(&pin.snapshot, json_string_value(target)) ||
            !cld_record_retains(record, &pin.snapshot))
            return cld_fail(err, CLD_CORRUPT, "pin %.80s names no snapshot of the history", name);
        snprintf(pin.name, sizeof pin.name, "%s", name);
        *CLD_PUSH(record->pins, record->pin_count) = pin;
    }
    return CLD_OK;
}

static cld_status read_renewals(cld_record *record, json_t *renewals, cld_error *err)
{
    const char *id;
    json_t *time;
    json_object_foreach (renewals, id, time) {
        cld_renewal renewal = {.time = (time_t)json_integer_value(time)};
        if (!cld_digest_parse(&renewal.snapshot, id) || renewal.time < 1 ||
            renewal.time > INT64_MAX / 2)
            return cld_fail(err, CLD_CORRUPT, "renewed: not a time for each snapshot");
        *CLD_PUSH(record->renewals, record->renewal_count) = renewal;
    }
    return CLD_OK;
}

static cld_status read_canary(cld_record *record, json_t *canary, cld_error *err)
{
    const char *pin;
    json_int_t percent;
    if (!canary)
        return CLD_OK;
    if (json_unpack(canary, "{s:s, s:I !}", "pin", &pin, "percent", &percent) || percent < 1 ||
        percent > 100 || !*cld_record_ref(record, pin).hex || !*record->current.hex)
        return cld_fail(err, CLD_CORRUPT, "canary: not a pin and its share");
    snprintf(record->canary.pin, sizeof record->canary.pin, "%s", pin);
    record->canary.percent = (unsigned)percent;
    return CLD_OK;
}

static cld_status read_trusted_keys(cld_record *record, const json_t *root, cld_error *err)
{
    cld_list *ids = &record->trusted_keys;
    bool is_sound = cld_json_read_list(ids, root, "trusted_keys", err) == CLD_OK;
    for (size_t i = 0; i < ids->count; i++)
        is_sound &= cld_digest_parse(&(cld_digest){0}, ids->items[i]);
    cld_list_sort_unique(ids);
    return is_sound ? CLD_OK : cld_fail(err, CLD_CORRUPT, "trusted_keys: not a list of digests");
}

static cld_status read_record(cld_record *record, json_t *root, const cld_record *known,
                              const cld_page_reader *reader, cld_error *err)
{
    if (json_integer_value(json_object_get(root, "format")) > RECORD_FORMAT)
        return cld_fail(err, CLD_CORRUPT, "a newer classd wrote it; upgrade this one");
    json_int_t format, revision, generation = 0, days = 0, withheld = 0;
    int configured, deleted = false;
    const char *current = NULL;
    json_t *pins, *renewals = NULL, *pages = NULL, *recent, *canary = NULL, *keys;
    json_error_t problem;
    if (json_unpack_ex(root, &problem, JSON_STRICT,
                       "{s:I, s:I, s?I, s:b, s?I, s?s, s:o, s?o, s:o, s?b, s?I, s?o, s?o, s?o}",
                       "format", &format, "revision", &revision, "generation", &generation,
                       "configured", &configured, "retention_days", &days, "current", &current,
                       "pins", &pins, "pages", &pages, "history", &recent, "deleted", &deleted,
                       "withheld_before", &withheld, "renewed", &renewals, "canary", &canary,
                       "trusted_keys", &keys))
        return cld_fail(err, CLD_CORRUPT, "it is damaged, or a newer classd wrote it: %s",
                        problem.text);
    if (format < 1 || revision < 1 || revision > INT64_MAX / 2 || generation < 0 ||
        generation > revision || withheld < 0 || withheld > revision || days < 0 ||
        days > CLD_MAX_RETENTION_DAYS || !json_is_object(pins) ||
        (pages && !json_is_array(pages)) || (renewals && !json_is_object(renewals)))
        return cld_fail(err, CLD_CORRUPT, "not a record");
    *record = (cld_record){.revision = (uint64_t)revision,
                           .generation = (uint64_t)generation,
                           .configured = configured,
                           .is_deleted = deleted,
                           .has_retention = json_object_get(root, "retention_days") != NULL,
                           .retention_days = (uint64_t)days,
                           .withheld_before = (uint64_t)withheld};
    CLD_TRY(read_log(record, pages, recent, &known->log, reader, err));
    CLD_TRY(read_current(record, format, current, err));
    if (deleted && *record->current.hex)
        return cld_fail(err, CLD_CORRUPT, "it is deleted, and yet has a current snapshot");
    CLD_TRY(read_renewals(record, renewals, err));
    CLD_TRY(read_pins(record, pins, err));
    CLD_TRY(read_canary(record, canary, err));
    return read_trusted_keys(record, root, err);
}

cld_status cld_record_parse(cld_record *out, const cld_bytes *text, const cld_record *known,
                            const cld_page_reader *reader, cld_error *err)
{
    json_error_t problem;
    json_t *root = json_loadb(text->data, text->size, JSON_REJECT_DUPLICATES, &problem);
    if (!root)
        return cld_fail(err, CLD_CORRUPT, "byte %d: %s", problem.position, problem.text);
    cld_record record = {0};
    cld_status status = read_record(&record, root, known, reader, err);
    json_decref(root);
    if (status == CLD_OK)
        *out = record;
    else
        cld_record_clear(&record);
    return status;
}

uint64_t cld_record_peek(cld_list *pages, const cld_bytes *text)
{
    json_t *root = json_loadb(text->data, text->size, 0, NULL);
    cld_json_read_list(pages, root, "pages", &(cld_error){0});
    uint64_t revision = (uint64_t)json_integer_value(json_object_get(root, "revision"));
    json_decref(root);
    return revision;
}
