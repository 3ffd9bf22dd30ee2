#include "client/fetch/gauge.h"
#include "tests/unit/support/fixture.h"

enum {
    PIECE_BYTES = 16000,
};

struct link {
    struct gauge gauge;
    uint64_t now; /* In nanoseconds. */
};

static void receive(struct link *link, uint64_t kilobytes, uint64_t mbit)
{
    for (uint64_t done = 0; done < kilobytes * 1000; done += PIECE_BYTES) {
        link->now += UINT64_C(8000) * PIECE_BYTES / mbit;
        gauge_note(&link->gauge, PIECE_BYTES, link->now);
    }
}

static bool is_slow_in_the_end(struct link *link)
{
    gauge_end(&link->gauge);
    return gauge_shows_slow_link(&link->gauge);
}

static void a_link_is_slow_below_the_stated_rate(void **state)
{
    (void)state;
    struct link below = {GAUGE_INITIALIZER, 0}, above = {GAUGE_INITIALIZER, 0};
    receive(&below, 5000, GAUGE_FAST_MBIT - 10);
    receive(&above, 5000, GAUGE_FAST_MBIT + 10);
    assert_true(is_slow_in_the_end(&below));
    assert_false(is_slow_in_the_end(&above));
}

static void one_fast_stretch_decides_before_the_downloads_end(void **state)
{
    (void)state;
    struct link link = {GAUGE_INITIALIZER, 0};
    receive(&link, 5000, 10);
    receive(&link, 1100, 1000);
    receive(&link, 5000, 10);
    assert_false(gauge_shows_slow_link(&link.gauge));
}

static void a_burst_does_not_make_a_link_fast(void **state)
{
    (void)state;
    struct link link = {GAUGE_INITIALIZER, 0};
    for (int round = 0; round < 20; round++) {
        receive(&link, 128, 10000);
        receive(&link, 128, 50);
    }
    assert_true(is_slow_in_the_end(&link));
}

static void too_few_bytes_do_not_make_a_link_slow(void **state)
{
    (void)state;
    struct link idle = {GAUGE_INITIALIZER, 0}, brief = {GAUGE_INITIALIZER, 0};
    receive(&brief, 1000, 10);
    assert_false(is_slow_in_the_end(&idle));
    assert_false(is_slow_in_the_end(&brief));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_link_is_slow_below_the_stated_rate),
        TEST(one_fast_stretch_decides_before_the_downloads_end),
        TEST(a_burst_does_not_make_a_link_fast),
        TEST(too_few_bytes_do_not_make_a_link_slow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
