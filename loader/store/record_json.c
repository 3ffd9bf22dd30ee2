/* A record as it is stored. docs/store.md describes the format. */
#include "loader/store/record.h"

#include "loader/base/memory.h"
#include "loader/format/names.h"

static json_t *number_or_nothing(json_int_t number)
{
    return number ? json_integer(number) : NULL;
}

cld_bytes *cld_record_render(const cld_record *record)
{
    json_t *history = json_array(), *pins = json_object();
    for (size_t i = 0; i < record->change_count; i++) {
        const cld_change *change = &record->history[i];
        json_array_append_new(
            history,
            cld_must(json_pack("{s:I, s:s, s:I, s:o*, s:o*, s:s, s:s}", "number",
                               (json_int_t)change->number, "snapshot", change->snapshot.hex, "time",
                               (json_int_t)change->time, "until", number_or_nothing(change->until),
                               "restores", number_or_nothing((json_int_t)change->restores),
                               "action", change->action, "actor", change->actor)));
    }
    for (size_t i = 0; i < record->pin_count; i++)
        json_object_set_new(pins, record->pins[i].name, json_string(record->pins[i].snapshot.hex));
    json_t *root = json_pack("{s:i, s:I, s:o*, s:b, s:o, s:o}", "format", CLD_RECORD_FORMAT,
                             "revision", (json_int_t)record->revision, "generation",
                             number_or_nothing((json_int_t)record->generation), "configured",
                             record->configured, "history", history, "pins", pins);
    cld_bytes *text = cld_json_canonical(root);
    json_decref(root);
    return text;
}

static cld_status read_change(cld_record *record, json_t *json, cld_error *err)
{
    json_int_t number, time, until = 0, restores = 0;
    const char *snapshot, *action, *actor;
    json_error_t problem;
    if (json_unpack_ex(json, &problem, JSON_STRICT, "{s:I, s:s, s:I, s?I, s?I, s:s, s:s}", "number",
                       &number, "snapshot", &snapshot, "time", &time, "until", &until, "restores",
                       &restores, "action", &action, "actor", &actor))
        return cld_fail(err, CLD_CORRUPT, "history: %s", problem.text);

    cld_change change = {.number = (uint64_t)number,
                         .time = (time_t)time,
                         .until = (time_t)until,
                         .restores = (uint64_t)restores};
    const cld_change *before = record->change_count ? &record->history[record->change_count - 1]
                                                    : &(cld_change){.until = 1};
    if (!cld_digest_parse(&change.snapshot, snapshot) || change.number <= before->number ||
        change.number > record->revision || change.restores >= change.number || !before->until)
        return cld_fail(err, CLD_CORRUPT, "history: change %lld is malformed or out of order",
                        (long long)number);
    change.action = cld_copy_text(action);
    change.actor = cld_copy_text(actor);
    *CLD_PUSH(record->history, record->change_count) = change;
    return CLD_OK;
}

static cld_status read_pins(cld_record *record, json_t *pins, const cld_list *retained,
                            cld_error *err)
{
    const char *name;
    json_t *target;
    json_object_foreach (pins, name, target) {
        cld_digest snapshot;
        if (cld_check_pin_name(name, err) != CLD_OK ||
            !cld_digest_parse(&snapshot, json_string_value(target)) ||
            !cld_sorted_list_contains(retained, snapshot.hex))
            return cld_fail(err, CLD_CORRUPT, "pin %.80s names no snapshot of the history", name);
        *CLD_PUSH(record->pins, record->pin_count) = (cld_pin){cld_copy_text(name), snapshot};
    }
    return CLD_OK;
}

static cld_status read_record(cld_record *record, json_t *root, cld_error *err)
{
    if (json_integer_value(json_object_get(root, "format")) > CLD_RECORD_FORMAT)
        return cld_fail(err, CLD_CORRUPT, "a newer classd wrote it; upgrade this one");
    json_int_t format, revision, generation = 0;
    int configured;
    json_t *history, *pins, *change;
    json_error_t problem;
    if (json_unpack_ex(root, &problem, JSON_STRICT, "{s:I, s:I, s?I, s:b, s:o, s:o}", "format",
                       &format, "revision", &revision, "generation", &generation, "configured",
                       &configured, "history", &history, "pins", &pins))
        return cld_fail(err, CLD_CORRUPT, "%s", problem.text);
    if (format != CLD_RECORD_FORMAT || revision < 1 || revision > INT64_MAX / 2 || generation < 0 ||
        generation > revision || !json_is_array(history) || !json_is_object(pins))
        return cld_fail(err, CLD_CORRUPT, "not a record");
    record->revision = (uint64_t)revision;
    record->generation = (uint64_t)generation;
    record->configured = configured;
    size_t i;
    json_array_foreach (history, i, change)
        CLD_TRY(read_change(record, change, err));

    cld_list retained = {0};
    cld_record_snapshots(&retained, record);
    cld_status status = read_pins(record, pins, &retained, err);
    cld_list_clear(&retained);
    return status;
}

cld_status cld_record_parse(cld_record *out, const char *text, size_t size, cld_error *err)
{
    json_error_t problem;
    json_t *root = json_loadb(text, size, JSON_REJECT_DUPLICATES, &problem);
    if (!root)
        return cld_fail(err, CLD_CORRUPT, "byte %d: %s", problem.position, problem.text);
    cld_record record = {0};
    cld_status status = read_record(&record, root, err);
    json_decref(root);
    if (status == CLD_OK)
        *out = record;
    else
        cld_record_clear(&record);
    return status;
}
