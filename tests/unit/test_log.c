#include "loader/store/log.h"
#include "tests/unit/support/dice.h"
#include "tests/unit/support/fixture.h"

enum {
    PAGE = CLD_LOG_PAGE_ENTRIES,
    SNAPSHOTS = 40,
};

static cld_digest snapshot_of(uint64_t number)
{
    number %= SNAPSHOTS;
    return cld_digest_of(&number, sizeof number);
}

static void append(cld_log *log, uint64_t number)
{
    cld_log_append(log, &(cld_log_entry){.number = number,
                                         .action = "publish",
                                         .actor = "ci",
                                         .snapshot = snapshot_of(number)});
}

static cld_log log_of(size_t count)
{
    cld_log log = {0};
    for (uint64_t number = 1; number <= count; number++)
        append(&log, number);
    return log;
}

static void an_addition_shares_every_full_page_with_the_log_before_it(void **state)
{
    (void)state;
    cld_log before = log_of(3 * PAGE + 10), after = cld_log_copy(&before);
    append(&after, 5000);
    assert_int_equal(before.count, 3 * PAGE + 10);
    assert_int_equal(after.page_count, 4);
    for (size_t i = 0; i < 3; i++) {
        assert_ptr_equal(after.pages[i], before.pages[i]);
        assert_int_equal(strlen(after.pages[i]->digest.hex), CLD_DIGEST_LENGTH);
    }
    assert_string_equal(after.pages[3]->digest.hex, "");
    assert_true(cld_log_extends(&after, &before));
    assert_false(cld_log_extends(&before, &after));
    cld_log_clear(&after);
    cld_log_clear(&before);
}

static void a_sealed_page_is_read_back_under_its_own_digest(void **state)
{
    struct fixture *f = *state;
    cld_log log = log_of(PAGE + 1);
    cld_bytes *text = cld_log_page_render(log.pages[0]);
    cld_log_page *page = NULL;
    assert_ok(f, cld_log_page_parse(&page, text->data, text->size, &f->err));
    assert_string_equal(page->digest.hex, log.pages[0]->digest.hex);
    assert_int_equal(page->count, PAGE);
    cld_log_page_release(&page);

    const char *newer = quoted(f, "{'format': 2, 'history': []}");
    assert_fails(f, cld_log_page_parse(&page, newer, strlen(newer), &f->err), CLD_CORRUPT,
                 "format 1");
    cld_bytes_release(&text);
    cld_log_clear(&log);
}

static void assert_holds(const cld_log *log, const uint64_t *numbers, size_t count)
{
    assert_int_equal(log->count, count);
    cld_digest wanted = snapshot_of(count);
    cld_log_cursor all = cld_log_walk(log), some = cld_log_search(log, wanted.hex);
    for (size_t i = count; i-- > 0;) {
        const cld_log_entry *entry = cld_log_next(&all);
        assert_int_equal(entry->number, numbers[i]);
        if (numbers[i] % SNAPSHOTS == count % SNAPSHOTS)
            assert_ptr_equal(cld_log_next(&some), entry);
    }
    assert_null(cld_log_next(&all));
    assert_null(cld_log_next(&some));
}

static void pages_behave_as_one_array_and_stay_few_whatever_is_dropped(void **state)
{
    (void)state;
    enum {
        ROUNDS = 30,
        MOST_ADDED = 2 * PAGE,
    };
    struct dice dice = {1};
    cld_log log = {0};
    uint64_t *numbers = cld_alloc_zeroed((size_t)ROUNDS * MOST_ADDED, sizeof *numbers), next = 1;
    bool *stays = cld_alloc_zeroed((size_t)ROUNDS * MOST_ADDED, sizeof *stays);
    size_t count = 0;
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t added = roll(&dice, MOST_ADDED); added > 0; added--)
            append(&log, numbers[count++] = next++);
        assert_holds(&log, numbers, count);

        /* As retention does: a run of entries goes, but for a few that pins hold. */
        size_t first = roll(&dice, count + 1), end = first + roll(&dice, MOST_ADDED), kept = 0;
        for (size_t i = 0; i < count; i++)
            if ((stays[i] = i < first || i >= end || roll(&dice, 50) == 0))
                numbers[kept++] = numbers[i];
        cld_log before = cld_log_copy(&log);
        cld_log_keep(&log, stays);
        assert_int_equal(cld_log_extends(&log, &before), kept == count);
        cld_log_clear(&before);
        assert_holds(&log, numbers, count = kept);
        assert_in_range(log.page_count, 0, 2 + count / (PAGE / 4));
    }
    free(stays);
    free(numbers);
    cld_log_clear(&log);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_addition_shares_every_full_page_with_the_log_before_it),
        TEST(a_sealed_page_is_read_back_under_its_own_digest),
        TEST(pages_behave_as_one_array_and_stay_few_whatever_is_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
