#include "loader/store/record.h"
#include "server/namespace/leases.h"
#include "tests/unit/support/fixture.h"

/* A snapshot whose id is one digit, 64 times. */
static cld_digest id_of(char digit)
{
    cld_digest id = {0};
    memset(id.hex, digit, CLD_DIGEST_LENGTH);
    return id;
}

static void publish(struct fixture *f, cld_record *record, char digit, time_t now)
{
    cld_digest id = id_of(digit);
    record->revision++;
    assert_ok(f, cld_record_advance(record, &id, "publish", "ci", NULL, now, &f->err));
}

static char roll_back(struct fixture *f, cld_record *record)
{
    const cld_change *target;
    if (cld_record_previous(&target, record, &f->err) != CLD_OK)
        return '-';
    cld_record next = cld_record_successor(record);
    assert_ok(f,
              cld_record_advance(&next, &target->snapshot, "rollback", "ci", target, 9, &f->err));
    cld_record_clear(record);
    *record = next;
    return cld_record_current(record)->snapshot.hex[0];
}

static const char *retained(struct fixture *f, const cld_record *record)
{
    cld_buffer digits = {0};
    for (size_t i = 0; i < record->change_count; i++)
        cld_buffer_append(&digits, record->history[i].snapshot.hex, 1);
    return keep(f, cld_buffer_take_text(&digits));
}

static void each_rollback_steps_further_back_and_skips_what_was_abandoned(void **state)
{
    struct fixture *f = *state;
    cld_record record = {0};
    publish(f, &record, '1', 1);
    publish(f, &record, '2', 2);
    publish(f, &record, '3', 3);
    assert_int_equal(roll_back(f, &record), '2');
    publish(f, &record, '4', 10);
    assert_int_equal(roll_back(f, &record), '2');
    assert_int_equal(roll_back(f, &record), '1');
    assert_int_equal(roll_back(f, &record), '-');
    cld_record_clear(&record);
}

static void retention_counts_from_when_a_snapshot_was_last_current_or_pinned(void **state)
{
    struct fixture *f = *state;
    cld_record record = {0};
    cld_digest first = id_of('1');
    publish(f, &record, '1', 100);
    publish(f, &record, '2', 200);
    publish(f, &record, '3', 300);
    assert_ok(f, cld_record_pin(&record, "stable", &first, 300, &f->err));
    cld_record_expire(&record, 299);
    assert_string_equal(retained(f, &record), "123");
    cld_record_expire(&record, 300);
    assert_string_equal(retained(f, &record), "13");

    assert_ok(f, cld_record_unpin(&record, "stable", 1000, &f->err));
    cld_record_expire(&record, 999);
    assert_string_equal(retained(f, &record), "13");
    cld_record_expire(&record, 1000);
    assert_string_equal(retained(f, &record), "3");
    cld_record_clear(&record);
}

static void a_prefix_that_two_snapshots_share_selects_neither(void **state)
{
    struct fixture *f = *state;
    cld_record record = {0};
    publish(f, &record, 'a', 1);
    publish(f, &record, 'a', 2);
    const cld_change *change;
    assert_ok(f, cld_record_select(&change, &record, "AAAAAAAAAAAA", &f->err));
    record.history[0].snapshot.hex[12] = 'b';
    assert_fails(f, cld_record_select(&change, &record, "aaaaaaaaaaaa", &f->err), CLD_NOT_FOUND,
                 "more digits");
    assert_ok(f, cld_record_select(&change, &record, "aaaaaaaaaaaab", &f->err));
    assert_ptr_equal(change, record.history);
    cld_record_clear(&record);
}

static void a_record_is_swapped_only_for_its_own_successor(void **state)
{
    struct fixture *f = *state;
    cld_record record = {0};
    cld_blob blob;
    cld_bytes *text = cld_bytes_copy("{}", 2);
    assert_ok(f, cld_store_add_bytes(&blob, f->store, text, &f->err));
    publish(f, &record, '1', 1);
    assert_ok(f, cld_store_swap_record(f->store, &record, &f->err));
    assert_fails(f, cld_store_swap_record(f->store, &record, &f->err), CLD_STALE, "try again");
    publish(f, &record, '2', 2);
    assert_ok(f, cld_store_swap_record(f->store, &record, &f->err));

    cld_record_clear(&record);
    assert_ok(f, cld_store_load_record(&record, f->store, &f->err));
    assert_string_equal(retained(f, &record), "12");
    cld_record_clear(&record);
    cld_bytes_release(&text);
}

static size_t leased(struct lease **leases, time_t now)
{
    cld_list blobs = {0};
    leases_blobs(&blobs, leases, now);
    size_t count = blobs.count;
    cld_list_clear(&blobs);
    return count;
}

static void a_lease_lapses_an_hour_after_the_last_upload(void **state)
{
    (void)state;
    struct lease *leases = NULL;
    cld_digest holder = id_of('f'), old = id_of('1'), fresh = id_of('2');
    leases_take(&leases, &holder, &(cld_list){(char *[]){old.hex, fresh.hex}, 2}, 0);
    leases_note_upload(&leases, &fresh, 3000);
    assert_int_equal(leased(&leases, 6599), 2);
    assert_int_equal(leased(&leases, 6600), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_rollback_steps_further_back_and_skips_what_was_abandoned),
        TEST(retention_counts_from_when_a_snapshot_was_last_current_or_pinned),
        TEST(a_prefix_that_two_snapshots_share_selects_neither),
        TEST(a_record_is_swapped_only_for_its_own_successor),
        TEST(a_lease_lapses_an_hour_after_the_last_upload),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
