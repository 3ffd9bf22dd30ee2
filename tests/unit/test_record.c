#include "loader/base/limits.h"
#include "server/namespace/origin.h"
#include "tests/unit/support/records.h"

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

static void no_limit_refuses_a_way_back(void **state)
{
    struct fixture *f = *state;
    cld_record record = three_versions(f, 7);
    cld_digest first = id_of('1'), second = id_of('2'), fresh = id_of('4');
    pin(f, &record, "stable", '1', 1);
    pin(f, &record, "stable", '2', 2);
    pin(f, &record, "old", '1', 3);
    assert_ok(f, cld_record_unpin(&record, "old", AT(4), &f->err));
    while (record.pin_count < CLD_MAX_PINS)
        *CLD_PUSH(record.pins, record.pin_count) = (cld_pin){"other", first};
    assert_fails(f, cld_record_move(&record, "old", TO(second), "pin", AT(5), &f->err),
                 CLD_TOO_LARGE, "pins");
    pin(f, &record, "old", '1', 5);

    /* An edit counts the entries anew, so each is made on a copy whose counts claim the limits. */
    for (int edit = 0; edit < 5; edit++) {
        cld_record full = cld_record_copy(&record);
        full.log.history_count = CLD_MAX_HISTORY;
        full.log.count = CLD_MAX_HISTORY + CLD_MAX_OTHER_LOG_ENTRIES;
        assert_fails(f, cld_record_move(&full, NULL, TO(first), "publish", AT(6), &f->err),
                     CLD_TOO_LARGE, "50000");
        assert_fails(f, cld_record_move(&full, NULL, TO(fresh), "reload", AT(6), &f->err),
                     CLD_TOO_LARGE, "50000");
        assert_fails(f, cld_record_move(&full, "stable", TO(fresh), "pin", AT(6), &f->err),
                     CLD_TOO_LARGE, "200000");
        if (edit == 0)
            assert_ok(f, cld_record_move(&full, NULL, TO(first), "rollback", AT(6), &f->err));
        else if (edit == 1)
            assert_ok(f, cld_record_move(&full, NULL, TO(first), "reload", AT(6), &f->err));
        else if (edit == 2)
            assert_ok(f, cld_record_move(&full, "stable", TO(first), "pin", AT(6), &f->err));
        else if (edit == 3)
            assert_ok(f, cld_record_unpin(&full, "stable", AT(6), &f->err));
        else
            assert_ok(f, cld_record_delete(&full, AT(6), &f->err));
        cld_record_clear(&full);
    }
    cld_record_clear(&record);
}

static void a_pin_retains_a_snapshot_that_was_never_current(void **state)
{
    struct fixture *f = *state;
    cld_record record = {0};
    publish(f, &record, '1', 100);
    pin(f, &record, "next", '2', 200);
    pin(f, &record, "next", '3', 300);
    store_and_read_back(f, &record);
    assert_int_equal(record.current.hex[0], '1');
    assert_int_equal(record.log.history_count, 1);
    assert_int_equal(roll_back(f, &record), '-');
    assert_string_equal(retained_at(f, &record, 299), "123");
    assert_string_equal(retained_at(f, &record, 300), "13");
    cld_record_clear(&record);
}

static void each_ref_rolls_back_through_its_own_moves(void **state)
{
    struct fixture *f = *state;
    cld_record record = {0};
    publish(f, &record, '1', 1);
    pin(f, &record, "stable", 'a', 2);
    publish(f, &record, '2', 3);
    pin(f, &record, "stable", 'b', 4);
    pin(f, &record, "next", 'c', 5);
    pin(f, &record, "stable", 'd', 6);
    assert_int_equal(roll_back_ref(f, &record, "stable"), 'b');
    assert_int_equal(record.current.hex[0], '2');
    store_and_read_back(f, &record);
    assert_int_equal(roll_back_ref(f, &record, "stable"), 'a');
    assert_int_equal(roll_back_ref(f, &record, "stable"), '-');
    assert_int_equal(roll_back_ref(f, &record, "next"), '-');
    assert_int_equal(roll_back(f, &record), '1');

    record.revision++;
    assert_ok(f, cld_record_unpin(&record, "next", AT(10), &f->err));
    assert_int_equal(roll_back_ref(f, &record, "next"), 'c');
    assert_int_equal(roll_back_ref(f, &record, "never"), '-');
    assert_int_equal(f->err.status, CLD_NOT_FOUND);
    cld_record_clear(&record);
}

static void a_canary_is_stored_and_ends_with_the_current_snapshot_or_its_pin(void **state)
{
    struct fixture *f = *state;
    cld_record record = {0};
    publish(f, &record, '1', 1);
    pin(f, &record, "next", '2', 2);
    pin(f, &record, "other", '3', 2);
    assert_fails(f, cld_record_set_canary(&record, "nope", 10, AT(3), &f->err), CLD_NOT_FOUND,
                 "nope");
    assert_ok(f, cld_record_set_canary(&record, "next", 10, AT(3), &f->err));
    assert_fails(f, cld_record_set_canary(&record, "other", 5, AT(3), &f->err), CLD_CONFLICT,
                 "@next");
    pin(f, &record, "next", '4', 4);
    store_and_read_back(f, &record);
    assert_string_equal(record.canary.pin, "next");
    assert_int_equal(record.canary.percent, 10);
    publish(f, &record, '5', 5);
    assert_int_equal(record.canary.percent, 0);

    assert_ok(f, cld_record_set_canary(&record, "other", 5, AT(6), &f->err));
    assert_ok(f, cld_record_unpin(&record, "next", AT(7), &f->err));
    assert_int_equal(record.canary.percent, 5);
    assert_ok(f, cld_record_unpin(&record, "other", AT(8), &f->err));
    assert_int_equal(record.canary.percent, 0);
    cld_record_clear(&record);
}

static void a_larger_share_holds_every_smaller_one_and_is_as_large_as_it_says(void **state)
{
    (void)state;
    enum {
        INSTANCES = 2000,
        STEP = 10
    };
    int taken[100 / STEP + 1] = {0};
    for (int i = 0; i < INSTANCES; i++) {
        char name[32];
        snprintf(name, sizeof name, "web-%d", i);
        bool was_taken = false;
        for (unsigned percent = 0; percent <= 100; percent += STEP) {
            bool is_taken = cld_canary_takes(&(cld_canary){.percent = percent}, "shop", name);
            assert_true(is_taken || !was_taken);
            taken[percent / STEP] += was_taken = is_taken;
        }
    }
    assert_int_equal(taken[0], 0);
    assert_int_equal(taken[100 / STEP], INSTANCES);
    for (int i = 1; i < 100 / STEP; i++)
        assert_true(abs(taken[i] - INSTANCES * i * STEP / 100) < INSTANCES * 3 / 100);
}

static void a_move_is_logged_with_who_when_from_what_and_why(void **state)
{
    struct fixture *f = *state;
    cld_record record = {0};
    cld_digest second = id_of('2');
    pin(f, &record, "stable", '1', 100);
    cld_author author = {"release-job", 200, repeated(f, 'x', 1025)};
    assert_fails(f, cld_record_move(&record, "stable", TO(second), "pin", &author, &f->err),
                 CLD_INVALID, "up to 1024 bytes");
    author.message = "Fix the \"cart\"\n";
    assert_ok(f, cld_record_move(&record, "stable", TO(second), "pin", &author, &f->err));
    store_and_read_back(f, &record);

    cld_log_cursor cursor = cld_log_walk(&record.log);
    const cld_log_entry *move = cld_log_next(&cursor);
    assert_string_equal(move->pin, "stable");
    assert_string_equal(move->actor, "release-job");
    assert_int_equal(move->time, 200);
    assert_string_equal(move->from.hex, id_of('1').hex);
    assert_string_equal(move->snapshot.hex, second.hex);
    assert_string_equal(move->message, author.message);
    cld_record_clear(&record);
}

static cld_status attach(struct fixture *f, cld_record *record, char snapshot, const char *name,
                         char blob)
{
    cld_digest id = id_of(snapshot);
    cld_attachment attachment = {"signature", name, {id_of(blob), 64}};
    return cld_record_attach(record, &id, &attachment, AT(150), &f->err);
}

static const char *attached(struct fixture *f, const cld_record *record, char snapshot)
{
    cld_digest id = id_of(snapshot);
    const cld_attachment **attachments;
    size_t count;
    cld_record_attachments(&attachments, &count, record, &id);
    cld_buffer digits = {0};
    for (size_t i = 0; i < count; i++)
        cld_buffer_append(&digits, attachments[i]->blob.digest.hex, 1);
    free(attachments);
    return keep(f, cld_buffer_take_text(&digits));
}

static void an_attachment_replaces_its_namesake_and_goes_with_its_snapshot(void **state)
{
    struct fixture *f = *state;
    cld_record record = {0};
    publish(f, &record, '1', 100);
    assert_ok(f, attach(f, &record, '1', "first.sig", 'a'));
    assert_ok(f, attach(f, &record, '1', "second.sig", 'b'));
    assert_ok(f, attach(f, &record, '1', "first.sig", 'c'));
    assert_fails(f, attach(f, &record, '2', "first.sig", 'd'), CLD_NOT_FOUND, "no snapshot");
    publish(f, &record, '2', 200);
    store_and_read_back(f, &record);
    assert_string_equal(attached(f, &record, '1'), "cb");

    assert_string_equal(retained_at(f, &record, 199), "12");
    assert_int_equal(record.log.count, 4);
    assert_string_equal(attached(f, &record, '1'), "cb");
    assert_string_equal(retained_at(f, &record, 200), "2");
    assert_int_equal(record.log.count, 1);
    cld_record_clear(&record);
}

static const char *entry_in_format_1(struct fixture *f, char digit, int time, const char *more)
{
    return keep(f, cld_format("{'number': %c, 'snapshot': '%s', 'time': %d, 'action': 'publish',"
                              " 'actor': 'ci'%s}",
                              digit, id_of(digit).hex, time, more));
}

static void format_1_keeps_its_times_and_its_pins_in_format_2(void **state)
{
    struct fixture *f = *state;
    char *json = cld_format("{'format': 1, 'revision': 7, 'configured': false,"
                            " 'pins': {'stable': '%s'}, 'history': [%s, %s, %s, %s]}",
                            id_of('1').hex, entry_in_format_1(f, '1', 100, ", 'until': 200"),
                            entry_in_format_1(f, '2', 200, ", 'until': 900"),
                            entry_in_format_1(f, '3', 300, ", 'until': 400"),
                            entry_in_format_1(f, '4', 400, ""));
    cld_record record;
    assert_ok(f, parse(&record, f, quoted(f, keep(f, json))));
    publish(f, &record, '5', 500);
    store_and_read_back(f, &record);
    assert_string_equal(retained_at(f, &record, 399), "12345");
    assert_string_equal(retained_at(f, &record, 499), "1245");
    assert_string_equal(retained_at(f, &record, 899), "125");
    assert_ok(f, cld_record_unpin(&record, "stable", AT(1000), &f->err));
    assert_string_equal(retained_at(f, &record, 999), "15");
    assert_string_equal(retained_at(f, &record, 1000), "5");
    cld_record_clear(&record);
}

static void a_prefix_that_two_snapshots_share_selects_neither(void **state)
{
    struct fixture *f = *state;
    cld_record record = {0};
    cld_digest found, similar = id_of('a');
    similar.hex[12] = 'b';
    publish(f, &record, 'a', 1);
    pin(f, &record, "stable", 'a', 2);
    assert_ok(f, cld_record_select(&found, &record, "AAAAAAAAAAAA", &f->err));
    assert_ok(f, cld_record_move(&record, NULL, TO(similar), "publish", AT(3), &f->err));
    assert_fails(f, cld_record_select(&found, &record, "aaaaaaaaaaaa", &f->err), CLD_NOT_FOUND,
                 "more digits");
    assert_ok(f, cld_record_select(&found, &record, "aaaaaaaaaaaab", &f->err));
    assert_string_equal(found.hex, similar.hex);
    cld_record_clear(&record);
}

static cld_status commit(struct fixture *f, record_version *version, const cld_record *record)
{
    struct origin *origin = folder_origin_new(f->store);
    cld_bytes *text = cld_record_render(record);
    cld_status status = origin->kind->commit(version, origin, record, text, &f->err);
    cld_bytes_release(&text);
    origin_free(origin);
    return status;
}

static void a_folders_record_is_replaced_only_at_the_version_that_was_read(void **state)
{
    struct fixture *f = *state;
    cld_record record = {0};
    record_version ours = {""}, theirs = {""};
    publish(f, &record, '1', 1);
    assert_ok(f, commit(f, &ours, &record));
    publish(f, &record, '2', 2);
    assert_fails(f, commit(f, &theirs, &record), CLD_STALE, "changed meanwhile");
    assert_ok(f, commit(f, &ours, &record));

    cld_bytes *text = NULL;
    cld_record_clear(&record);
    assert_ok(f, cld_store_read_record(&text, f->store, &f->err));
    assert_ok(f, parse(&record, f, keep_bytes(f, &text)));
    assert_string_equal(retained(f, &record), "12");
    cld_record_clear(&record);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_rollback_steps_further_back_and_skips_what_was_abandoned),
        TEST(no_limit_refuses_a_way_back),
        TEST(a_pin_retains_a_snapshot_that_was_never_current),
        TEST(each_ref_rolls_back_through_its_own_moves),
        TEST(a_canary_is_stored_and_ends_with_the_current_snapshot_or_its_pin),
        TEST(a_larger_share_holds_every_smaller_one_and_is_as_large_as_it_says),
        TEST(a_move_is_logged_with_who_when_from_what_and_why),
        TEST(an_attachment_replaces_its_namesake_and_goes_with_its_snapshot),
        TEST(format_1_keeps_its_times_and_its_pins_in_format_2),
        TEST(a_prefix_that_two_snapshots_share_selects_neither),
        TEST(a_folders_record_is_replaced_only_at_the_version_that_was_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
