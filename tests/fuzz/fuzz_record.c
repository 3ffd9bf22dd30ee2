#include "loader/store/record.h"
#include "tests/fuzz/fuzz.h"

static void require_round_trip(const cld_record *record)
{
    cld_bytes *text = cld_record_render(record);
    cld_record again = {0};
    cld_error err;
    REQUIRE(cld_record_parse(&again, text->data, text->size, &err) == CLD_OK);
    cld_bytes *same = cld_record_render(&again);
    REQUIRE(same_text(text->data, same->data));
    cld_bytes_release(&same);
    cld_bytes_release(&text);
    cld_record_clear(&again);
}

/* Whatever was read can be changed, and must then be readable again. */
static void change_somehow(cld_record *record, struct dice *dice, time_t now)
{
    cld_record next = cld_record_successor(record);
    const char *pin = roll(dice, 2) ? "stable" : "v1.0";
    size_t version = roll(dice, 4);
    cld_digest id = cld_digest_of(&version, sizeof version);
    const cld_change *target = cld_record_current(record);
    cld_error err;
    switch (roll(dice, 6)) {
    case 0:
        if (cld_record_previous(&target, record, &err) == CLD_OK)
            cld_record_advance(&next, &target->snapshot, "rollback", "ci", target, now, &err);
        break;
    case 1:
        if (target)
            cld_record_pin(&next, pin, &target->snapshot, now, &err);
        break;
    case 2:
        cld_record_unpin(&next, pin, now, &err);
        break;
    case 3:
        cld_record_expire(&next, now - (time_t)roll(dice, 4));
        next.generation = roll(dice, 2) ? next.revision : next.generation;
        REQUIRE(!cld_record_current(&next) == !target);
        break;
    default:
        cld_record_advance(&next, &id, "publish", "ci", NULL, now, &err);
    }
    REQUIRE(cld_record_extends(&next, record) == (next.change_count >= record->change_count));
    cld_record_clear(record);
    *record = next;
    require_round_trip(record);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cld_record record = {0};
    cld_error err;
    cld_status status = cld_record_parse(&record, (const char *)data, size, &err);
    if (status != CLD_OK) {
        REQUIRE(status == CLD_CORRUPT && !record.history);
        return 0;
    }
    require_round_trip(&record);
    change_somehow(&record, &(struct dice){size}, 1000);
    cld_record_clear(&record);
    return 0;
}

void generate_input(cld_buffer *out, struct dice *dice)
{
    cld_record record = {0};
    for (time_t now = 1, end = 2 + (time_t)roll(dice, 12); now < end; now++)
        change_somehow(&record, dice, now);
    cld_bytes *text = cld_record_render(&record);
    cld_buffer_append(out, text->data, text->size);
    cld_bytes_release(&text);
    cld_record_clear(&record);
}
