#include "tests/unit/support/records.h"

cld_digest id_of(char digit)
{
    cld_digest id = {0};
    memset(id.hex, digit, CLD_DIGEST_LENGTH);
    return id;
}

void publish(struct fixture *f, cld_record *record, char digit, time_t now)
{
    cld_digest id = id_of(digit);
    record->revision++;
    assert_ok(f, cld_record_move(record, NULL, TO(id), "publish", AT(now), &f->err));
}

void pin(struct fixture *f, cld_record *record, const char *name, char digit, time_t now)
{
    cld_digest id = id_of(digit);
    record->revision++;
    assert_ok(f, cld_record_move(record, name, TO(id), "pin", AT(now), &f->err));
}

char roll_back_ref(struct fixture *f, cld_record *record, const char *name)
{
    cld_place place;
    if (cld_record_previous(&place, record, name, &f->err) != CLD_OK)
        return '-';
    cld_record next = cld_record_successor(record);
    assert_ok(f, cld_record_move(&next, name, &place, "rollback", AT(9), &f->err));
    cld_record_clear(record);
    *record = next;
    return cld_record_ref(record, name).hex[0];
}

char roll_back(struct fixture *f, cld_record *record)
{
    return roll_back_ref(f, record, NULL);
}

const char *retained(struct fixture *f, const cld_record *record)
{
    cld_list ids = {0};
    cld_record_snapshots(&ids, record);
    cld_buffer digits = {0};
    for (size_t i = 0; i < ids.count; i++)
        cld_buffer_append(&digits, ids.items[i], 1);
    cld_list_clear(&ids);
    return keep(f, cld_buffer_take_text(&digits));
}

const char *retained_at(struct fixture *f, cld_record *record, time_t now)
{
    record->has_retention = true; /* Of 0 days, unless the test has set another. */
    cld_record_expire(record, now, 0);
    return retained(f, record);
}

cld_status parse(cld_record *out, struct fixture *f, const char *json)
{
    cld_bytes *text = cld_bytes_copy(json, strlen(json));
    cld_status status = cld_record_parse(out, text, &(cld_record){0}, NULL, &f->err);
    cld_bytes_release(&text);
    return status;
}

void store_and_read_back(struct fixture *f, cld_record *record)
{
    cld_bytes *text = cld_record_render(record);
    cld_record_clear(record);
    assert_ok(f, parse(record, f, keep_bytes(f, &text)));
}

time_t days(int count)
{
    return (time_t)count * DAY;
}

cld_record three_versions(struct fixture *f, uint64_t retention_days)
{
    cld_record record = {.has_retention = true, .retention_days = retention_days};
    for (int i = 0; i < 3; i++)
        publish(f, &record, "123"[i], days(i));
    return record;
}
