#include "tests/unit/support/records.h"

static void retention_counts_from_when_a_snapshot_was_last_current_or_pinned(void **state)
{
    struct fixture *f = *state;
    cld_record record = {0};
    publish(f, &record, '1', 100);
    publish(f, &record, '2', 200);
    publish(f, &record, '3', 300);
    pin(f, &record, "stable", '1', 300);
    assert_string_equal(retained_at(f, &record, 299), "123");
    assert_string_equal(retained_at(f, &record, 300), "13");

    assert_ok(f, cld_record_unpin(&record, "stable", AT(1000), &f->err));
    assert_string_equal(retained_at(f, &record, 999), "13");
    assert_string_equal(retained_at(f, &record, 1000), "3");
    assert_int_equal(record.log.count, 1);
    cld_record_clear(&record);
}

static void a_pin_that_has_gone_keeps_only_the_snapshots_latest_place(void **state)
{
    struct fixture *f = *state;
    cld_record record = {0};
    for (int i = 0; i < 4; i++)
        publish(f, &record, "1213"[i], 100 + i);
    pin(f, &record, "stable", '1', 200);
    assert_ok(f, cld_record_unpin(&record, "stable", AT(1000), &f->err));
    assert_string_equal(retained_at(f, &record, 999), "13");
    assert_int_equal(record.log.history_count, 2);
    cld_record_clear(&record);
}

static void a_pin_that_the_log_does_not_know_still_keeps_its_snapshot(void **state)
{
    struct fixture *f = *state;
    cld_record record = {0};
    publish(f, &record, '1', 100);
    pin(f, &record, "next", '2', 200);
    record.pins[0].name[0] = 't';
    assert_string_equal(retained_at(f, &record, 1000), "12");
    store_and_read_back(f, &record);
    cld_record_clear(&record);
}

static void a_later_move_is_not_taken_for_one_that_has_expired(void **state)
{
    struct fixture *f = *state;
    cld_record record = {0};
    publish(f, &record, '1', 100);
    pin(f, &record, "stable", '1', 100);
    assert_ok(f, cld_record_retire(&record, AT(200), &f->err));
    assert_string_equal(retained_at(f, &record, DAY + 300), "1");
    assert_int_equal(record.log.count, 2);
    assert_ok(f, cld_record_unpin(&record, "stable", AT(DAY + 400), &f->err));
    publish(f, &record, '2', DAY + 900);
    assert_string_equal(retained_at(f, &record, DAY + 400), "2");
    cld_record_clear(&record);
}

static void a_record_that_has_a_retention_ignores_the_servers(void **state)
{
    struct fixture *f = *state;
    cld_record record = three_versions(f, 2);
    store_and_read_back(f, &record);
    assert_string_equal(retained_at(f, &record, days(3) - 1), "123");
    assert_int_equal(cld_record_retention(&record, 90), 2);
    cld_record_expire(&record, days(3), 0);
    assert_string_equal(retained(f, &record), "23");
    cld_record_clear(&record);
}

static void a_record_without_a_retention_gets_the_servers_but_at_least_30_days(void **state)
{
    struct fixture *f = *state;
    cld_record record = three_versions(f, 0);
    record.has_retention = false;
    assert_int_equal(cld_record_retention(&record, 0), 30);
    assert_int_equal(cld_record_retention(&record, 90), 90);
    cld_record_expire(&record, days(31) - 1, 0);
    cld_record_expire(&record, days(91) - 1, 90);
    assert_string_equal(retained(f, &record), "123");
    cld_record_expire(&record, days(31), 0);
    assert_string_equal(retained(f, &record), "23");
    cld_record_clear(&record);
}

static void no_clock_takes_what_a_rollback_would_go_to(void **state)
{
    struct fixture *f = *state;
    cld_record record = three_versions(f, 30);
    publish(f, &record, '4', days(3));
    assert_int_equal(roll_back(f, &record), '3');
    assert_string_equal(retained_at(f, &record, days(100000)), "23");
    assert_int_equal(roll_back(f, &record), '2');
    cld_record_clear(&record);
}

static void a_deleted_namespace_stays_whole_for_its_retention_and_at_least_a_day(void **state)
{
    struct fixture *f = *state;
    for (int retention = 0; retention <= 7; retention += 7) {
        cld_record record = three_versions(f, (uint64_t)retention);
        assert_ok(f, cld_record_delete(&record, AT(days(5)), &f->err));
        store_and_read_back(f, &record);
        time_t until = days(retention ? 12 : 6);
        assert_true(record.is_deleted);
        assert_int_equal(cld_record_whole_until(&record, record.retention_days), until);
        assert_string_equal(retained_at(f, &record, until - 1), "123");

        cld_record undone = cld_record_copy(&record);
        assert_int_equal(roll_back(f, &undone), '3');
        assert_false(undone.is_deleted);
        assert_int_equal(roll_back(f, &undone), '2');
        cld_record_clear(&undone);

        assert_string_equal(retained_at(f, &record, until), "");
        assert_false(record.is_deleted);
        cld_record_clear(&record);
    }
}

static void deleting_what_has_left_the_configuration_starts_its_time_anew(void **state)
{
    struct fixture *f = *state;
    cld_record record = three_versions(f, 7);
    assert_ok(f, cld_record_retire(&record, AT(days(3)), &f->err));
    assert_ok(f, cld_record_delete(&record, AT(days(9)), &f->err));
    store_and_read_back(f, &record);
    assert_string_equal(retained_at(f, &record, days(16) - 1), "123");
    assert_string_equal(retained_at(f, &record, days(16)), "");
    cld_record_clear(&record);
}

static bool renew(cld_record *record, char digit, time_t now)
{
    cld_digest id = id_of(digit);
    return cld_record_renew(record, &(cld_list){(char *[]){id.hex}, 1}, now);
}

static void a_renewal_is_written_once_a_day_and_stands_for_that_day(void **state)
{
    struct fixture *f = *state;
    cld_record record = three_versions(f, 7);
    assert_false(renew(&record, '1', days(1) + 60));
    assert_false(renew(&record, '3', days(5)));
    assert_false(renew(&record, '9', days(5)));
    assert_true(renew(&record, '1', days(5)));
    assert_false(renew(&record, '1', days(6)));
    assert_true(renew(&record, '1', days(7)));
    store_and_read_back(f, &record);
    assert_int_equal(record.renewal_count, 1);
    assert_string_equal(retained_at(f, &record, days(15) - 1), "123");
    assert_string_equal(retained_at(f, &record, days(15)), "23");
    assert_int_equal(record.renewal_count, 0);
    cld_record_clear(&record);
}

static void a_snapshot_that_was_only_ever_pinned_is_renewed_too(void **state)
{
    struct fixture *f = *state;
    cld_record record = three_versions(f, 7);
    pin(f, &record, "next", '4', days(2));
    assert_ok(f, cld_record_unpin(&record, "next", AT(days(3)), &f->err));
    assert_true(renew(&record, '4', days(9)));
    assert_string_equal(retained_at(f, &record, days(16)), "234");
    assert_string_equal(retained_at(f, &record, days(17)), "23");
    cld_record_clear(&record);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(retention_counts_from_when_a_snapshot_was_last_current_or_pinned),
        TEST(a_pin_that_has_gone_keeps_only_the_snapshots_latest_place),
        TEST(a_pin_that_the_log_does_not_know_still_keeps_its_snapshot),
        TEST(a_later_move_is_not_taken_for_one_that_has_expired),
        TEST(a_record_that_has_a_retention_ignores_the_servers),
        TEST(a_record_without_a_retention_gets_the_servers_but_at_least_30_days),
        TEST(no_clock_takes_what_a_rollback_would_go_to),
        TEST(a_deleted_namespace_stays_whole_for_its_retention_and_at_least_a_day),
        TEST(deleting_what_has_left_the_configuration_starts_its_time_anew),
        TEST(a_renewal_is_written_once_a_day_and_stands_for_that_day),
        TEST(a_snapshot_that_was_only_ever_pinned_is_renewed_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
