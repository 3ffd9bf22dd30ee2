#include "loader/store/record.h"
#include "tests/fuzz/fuzz.h"

static cld_status read_no_page(cld_bytes **out, void *context, const cld_digest *digest,
                               cld_error *err)
{
    (void)out, (void)context;
    return cld_fail(err, CLD_CORRUPT, "no page %s", digest->hex);
}

static const cld_page_reader no_pages = {read_no_page, NULL};

/* It knows its own sealed pages, so none need be stored. */
static void require_round_trip(const cld_record *record)
{
    cld_bytes *text = cld_record_render(record);
    cld_record again = {0};
    cld_error err;
    REQUIRE(cld_record_parse(&again, text, record, &no_pages, &err) == CLD_OK);
    cld_bytes *same = cld_record_render(&again);
    REQUIRE(same_text(text->data, same->data));
    cld_bytes_release(&same);
    cld_bytes_release(&text);
    cld_record_clear(&again);
}

enum {
    HALF_A_DAY = 43200
};

static void expire_somehow(cld_record *record, struct dice *dice, time_t now)
{
    record->has_retention = roll(dice, 4) > 0;
    record->retention_days = record->has_retention ? roll(dice, 3) : 0;
    cld_place before, after;
    cld_record was = cld_record_copy(record);
    cld_error err;
    cld_record_expire(record, now, roll(dice, 2));

    if (*was.current.hex && cld_record_retention(&was, 0) > 0 &&
        cld_record_previous(&before, &was, NULL, &err) == CLD_OK)
        REQUIRE(cld_record_previous(&after, record, NULL, &err) == CLD_OK &&
                cld_digest_equal(&before.snapshot, &after.snapshot));
    REQUIRE(record->is_deleted == (was.is_deleted && record->log.count > 0));
    cld_record_clear(&was);
}

/* Whatever is served now is still there later, under the shortest retention too. */
static void renew_all(cld_record *record, time_t now)
{
    cld_list ids = {0}, lost = {0};
    record->has_retention = true;
    record->retention_days = 1;
    cld_record_snapshots(&ids, record);
    cld_record_renew(record, &ids, now);
    REQUIRE(!cld_record_renew(record, &ids, now));
    cld_record later = cld_record_copy(record);
    cld_record_expire(&later, now + HALF_A_DAY, 0);
    cld_record_list_lost(&lost, record, &later);
    for (size_t i = 0; i < lost.count; i++) {
        cld_digest id;
        REQUIRE(cld_digest_parse(&id, lost.items[i]) &&
                (record->is_deleted || cld_record_withholds(record, &id)));
    }
    cld_record_clear(&later);
    cld_list_clear(&lost);
    cld_list_clear(&ids);
}

/* Whatever was read can be changed, and must then be readable again. */
static void change_somehow(cld_record *record, struct dice *dice, time_t now)
{
    cld_record next = cld_record_successor(record);
    const char *pin = roll(dice, 2) ? "stable" : "v1.0";
    size_t version = roll(dice, 4);
    cld_digest id = cld_digest_of(&version, sizeof version);
    cld_author author = {"ci", now, roll(dice, 2) ? "a \"message\"" : NULL};
    const char *ref = roll(dice, 2) ? pin : NULL;
    cld_place place = {.snapshot = id};
    cld_error err;
    switch (roll(dice, 11)) {
    case 0:
        if (cld_record_previous(&place, record, ref, &err) == CLD_OK)
            cld_record_move(&next, ref, &place, "rollback", &author, &err);
        break;
    case 1:
        cld_record_move(&next, pin, &place, "pin", &author, &err);
        break;
    case 2:
        cld_record_unpin(&next, pin, &author, &err);
        break;
    case 3:
        expire_somehow(&next, dice, now - (time_t)roll(dice, 4));
        next.generation = roll(dice, 2) ? next.revision : next.generation;
        break;
    case 4:
        cld_record_attach(&next, &id, &(cld_attachment){"signature", pin, {id, 64}}, &author, &err);
        break;
    case 5:
        cld_record_retire(&next, &author, &err);
        break;
    case 6:
        if (next.log.count > 0)
            cld_record_delete(&next, &author, &err);
        break;
    case 7:
        renew_all(&next, now);
        break;
    case 8:
        cld_record_set_canary(&next, pin, 50 * (unsigned)roll(dice, 3), &author, &err);
        break;
    default:
        cld_record_move(&next, NULL, &place, "publish", &author, &err);
    }
    REQUIRE(next.canary.percent == 0 || *cld_record_ref(&next, next.canary.pin).hex);
    REQUIRE(!*next.current.hex || cld_record_retains(&next, &next.current));
    REQUIRE(cld_log_extends(&next.log, &record->log) == (next.log.count >= record->log.count));
    cld_record_clear(record);
    *record = next;
    require_round_trip(record);
}

static void try_as_page(const cld_bytes *text)
{
    cld_log_page *page = NULL;
    cld_error err;
    cld_status status = cld_log_page_parse(&page, text->data, text->size, &err);
    REQUIRE(status == (page ? CLD_OK : CLD_CORRUPT));
    cld_log_page_release(&page);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cld_bytes *text = cld_bytes_copy(size ? (const char *)data : "", size);
    try_as_page(text);
    cld_record record = {0};
    cld_error err;
    cld_status status = cld_record_parse(&record, text, &(cld_record){0}, &no_pages, &err);
    cld_bytes_release(&text);
    if (status != CLD_OK) {
        REQUIRE(status == CLD_CORRUPT && !record.log.pages);
        return 0;
    }
    require_round_trip(&record);
    change_somehow(&record, &(struct dice){size}, (time_t)16 * HALF_A_DAY);
    cld_record_clear(&record);
    return 0;
}

void generate_input(cld_buffer *out, struct dice *dice)
{
    cld_record record = {0};
    for (time_t now = 1, end = 2 + (time_t)roll(dice, 12); now < end; now++)
        change_somehow(&record, dice, now * HALF_A_DAY);
    bool as_page = record.log.page_count > 0 && roll(dice, 8) == 0;
    cld_bytes *text =
        as_page ? cld_log_page_render(record.log.pages[0]) : cld_record_render(&record);
    cld_buffer_append(out, text->data, text->size);
    cld_bytes_release(&text);
    cld_record_clear(&record);
}
