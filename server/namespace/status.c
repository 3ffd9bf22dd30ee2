#include "server/namespace/status.h"

#include "loader/base/memory.h"
#include "server/runtime/log.h"

static void add_refs(json_t *report, const cld_record *record)
{
    json_t *pins = json_object();
    for (size_t i = 0; i < record->pin_count; i++)
        json_object_set_new(pins, record->pins[i].name, json_string(record->pins[i].snapshot.hex));
    json_object_update_new(report,
                           json_pack("{s:b, s:I, s:o, s:o?, s:o}", "configured", record->configured,
                                     "revision", (json_int_t)record->revision, "pins", pins,
                                     "canary", cld_canary_to_json(&record->canary), "trusted_keys",
                                     cld_json_from_list(&record->trusted_keys)));
}

static void add_retention(json_t *report, const struct namespace *ns, const cld_record *record)
{
    uint64_t days = cld_record_retention(record, *ns->retention_setting);
    json_object_set_new(report, "retention_days", json_integer((json_int_t)days));
    const cld_log_entry *entry = cld_record_retirement(record);
    if (entry)
        json_object_set_new(report, "retired",
                            json_pack("{s:s, s:s, s:s, s:s}", "action", entry->action, "actor",
                                      entry->actor, "time", timestamp_of(entry->time).text, "until",
                                      timestamp_of(cld_record_whole_until(record, days)).text));
}

json_t *namespace_retention(struct namespace *ns)
{
    json_t *report = json_pack("{s:s}", "name", ns->name);
    add_retention(report, ns, namespace_record(ns));
    return report;
}

json_t *namespace_status(struct namespace *ns)
{
    cld_record record = namespace_copy_record(ns);
    cld_list warnings = {0};
    char *error = namespace_import_notes(&warnings, ns);
    json_t *status =
        json_pack("{s:s, s:o, s:o}", "name", ns->name, "warnings", cld_json_from_list(&warnings),
                  "reload_error", cld_json_from_text(error));
    add_refs(status, &record);
    add_retention(status, ns, &record);
    free(error);
    cld_list_clear(&warnings);
    cld_record_clear(&record);
    return status;
}

static const char *id_or_null(const cld_digest *id)
{
    return *id->hex ? id->hex : NULL;
}

static json_t *entry_to_json(const cld_log_entry *entry, bool is_current, bool is_withheld)
{
    const cld_attachment *attachment = entry->attachment;
    /* clang-format off */
    return json_pack("{s:s?, s:s, s:s, s:s, s:b, s:o*, s:I, s:s*, s:s*, s:s*, s:o*, s:o*}",
        "snapshot",   id_or_null(&entry->snapshot),
        "time",       timestamp_of(entry->time).text,
        "action",     entry->action,
        "actor",      entry->actor,
        "current",    is_current,
        "deleted",    is_withheld ? json_true() : NULL,
        "revision",   (json_int_t)entry->number,
        "from",       id_or_null(&entry->from),
        "message",    entry->message,
        "pin",        entry->pin,
        "percent",    entry->is_canary ? json_integer(entry->percent) : NULL,
        "attachment", attachment ? json_pack("{s:s, s:s}", "kind", attachment->kind,
                                             "name", attachment->name) : NULL);
    /* clang-format on */
}

static bool is_in_scope(const cld_log_entry *entry, const struct history_scope *scope)
{
    if (scope->is_whole)
        return !scope->pin || (entry->pin && strcmp(entry->pin, scope->pin) == 0);
    return cld_is_move_of(entry, scope->pin) && *entry->snapshot.hex;
}

static bool is_withheld(const cld_record *record, const cld_log_entry *entry)
{
    return entry->number < record->withheld_before &&
           cld_record_withholds(record, *entry->snapshot.hex ? &entry->snapshot : &entry->from);
}

static json_t *log_to_json(size_t *total, const cld_record *record,
                           const struct history_scope *scope)
{
    cld_digest now_at = cld_record_ref(record, scope->pin);
    const cld_log_entry *current = cld_record_last_arrival(record, scope->pin, &now_at);
    json_t *entries = json_array();
    cld_log_cursor cursor = cld_log_walk(&record->log);
    for (const cld_log_entry *entry; (entry = cld_log_next(&cursor));) {
        if (!is_in_scope(entry, scope))
            continue;
        bool is_hidden = is_withheld(record, entry);
        if (is_hidden && !scope->with_withheld)
            continue;
        if ((*total)++ < scope->offset || json_array_size(entries) == scope->limit)
            continue;
        json_t *json = entry_to_json(entry, entry == current, is_hidden);
        if (!scope->with_withheld && entry->number < record->withheld_before &&
            cld_record_withholds(record, &entry->from))
            json_object_del(json, "from");
        json_array_append_new(entries, json);
    }
    return entries;
}

/* NULL if there is none, or none that the caller may know of. */
static json_t *way_back(const cld_record *record, const struct history_scope *scope)
{
    cld_place place;
    if (cld_record_previous(&place, record, scope->pin, &(cld_error){0}) != CLD_OK ||
        (!scope->with_withheld && cld_record_withholds(record, &place.snapshot)))
        return NULL;
    return json_string(place.snapshot.hex);
}

cld_status namespace_history(json_t **out, struct namespace *ns, const struct history_scope *scope,
                             cld_error *err)
{
    cld_record record = namespace_copy_record(ns);
    cld_digest now_at = cld_record_ref(&record, scope->pin);
    size_t total = 0;
    json_t *entries = log_to_json(&total, &record, scope);
    json_t *report =
        json_pack("{s:s, s:s*, s:s?, s:o?, s:I, s:o}", "name", ns->name, "pin", scope->pin,
                  "snapshot", id_or_null(&now_at), "rollback_to", way_back(&record, scope), "total",
                  (json_int_t)total, "history", entries);
    add_refs(report, &record);
    add_retention(report, ns, &record);
    bool is_known = !scope->pin || *now_at.hex || total > 0;
    cld_record_clear(&record);
    if (is_known)
        *out = json_incref(report);
    json_decref(report);
    return is_known
               ? CLD_OK
               : cld_fail(err, CLD_NOT_FOUND, "%s: no pin named \"%.80s\"", ns->name, scope->pin);
}

cld_status namespace_describe(json_t **out, struct namespace *ns, const cld_digest *id,
                              bool with_withheld, cld_error *err)
{
    cld_record record = namespace_copy_record(ns);
    bool is_shown = cld_record_retains(&record, id) &&
                    (with_withheld || !(record.is_deleted || cld_record_withholds(&record, id)));
    cld_record_clear(&record);
    if (!is_shown)
        return cld_fail(err, CLD_NOT_FOUND, "%s has no snapshot %s; see its history", ns->name,
                        id->hex);
    cld_description description = {0};
    CLD_TRY(origin_fetch_one(ns->origin, id, err));
    CLD_TRY(cld_description_load(&description, ns->store, id, err));
    *out = cld_description_to_json(&description);
    cld_description_clear(&description);
    return CLD_OK;
}

struct namespace_figures namespace_figures(struct namespace *ns)
{
    cld_record record = namespace_copy_record(ns);
    const cld_log_entry *latest = cld_record_last_arrival(&record, NULL, &record.current);
    cld_list warnings = {0};
    char *error = namespace_import_notes(&warnings, ns);
    struct namespace_figures figures = {
        .revision = record.revision,
        .history_length = record.log.history_count,
        .pins = record.pin_count,
        .canary_percent = record.canary.percent,
        .current_since = latest ? (uint64_t)latest->time : 0,
        .open_snapshots = namespace_open_snapshots(ns),
        .is_behind = error || !namespace_serves_current(ns),
    };
    free(error);
    cld_list_clear(&warnings);
    cld_record_clear(&record);

    cld_snapshot *current = namespace_current(ns);
    for (; current && figures.sources < current->source_count; figures.sources++)
        figures.source_bytes += current->by_digest[figures.sources]->spec->blob.size;
    cld_snapshot_release(&current);
    return figures;
}
