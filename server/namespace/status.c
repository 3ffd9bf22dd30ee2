#include "server/namespace/status.h"

#include "loader/base/memory.h"
#include "server/runtime/log.h"

static json_t *pins_to_json(const cld_record *record)
{
    json_t *pins = json_object();
    for (size_t i = 0; i < record->pin_count; i++)
        json_object_set_new(pins, record->pins[i].name, json_string(record->pins[i].snapshot.hex));
    return pins;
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
        json_pack("{s:s, s:b, s:o, s:o, s:o}", "name", ns->name, "configured", record.configured,
                  "pins", pins_to_json(&record), "warnings", cld_json_from_list(&warnings),
                  "reload_error", cld_json_from_text(error));
    add_retention(status, ns, &record);
    free(error);
    cld_list_clear(&warnings);
    cld_record_clear(&record);
    return status;
}

json_t *namespace_history(struct namespace *ns, bool with_withheld)
{
    cld_record record = namespace_copy_record(ns);
    const cld_log_entry *current = cld_record_last_current(&record, &record.current);
    json_t *history = json_array();
    cld_log_cursor cursor = cld_log_walk(&record.log);
    for (const cld_log_entry *entry; (entry = cld_log_next(&cursor));) {
        bool is_withheld = entry->number < record.withheld_before &&
                           cld_record_withholds(&record, &entry->snapshot);
        if (cld_is_history(entry) && (with_withheld || !is_withheld))
            json_array_append_new(
                history, json_pack("{s:s, s:s, s:s, s:s, s:b, s:o*}", "snapshot",
                                   entry->snapshot.hex, "time", timestamp_of(entry->time).text,
                                   "action", entry->action, "actor", entry->actor, "current",
                                   entry == current, "deleted", is_withheld ? json_true() : NULL));
    }
    json_t *report = json_pack("{s:s, s:o, s:o}", "name", ns->name, "history", history, "pins",
                               pins_to_json(&record));
    add_retention(report, ns, &record);
    cld_record_clear(&record);
    return report;
}

struct namespace_figures namespace_figures(struct namespace *ns)
{
    cld_record record = namespace_copy_record(ns);
    const cld_log_entry *latest = cld_record_last_current(&record, &record.current);
    cld_list warnings = {0};
    char *error = namespace_import_notes(&warnings, ns);
    struct namespace_figures figures = {
        .revision = record.revision,
        .history_length = record.log.history_count,
        .pins = record.pin_count,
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
