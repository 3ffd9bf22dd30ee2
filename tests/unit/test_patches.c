#include "client/cache/bases.h"
#include "loader/base/limits.h"
#include "server/service/patches.h"
#include "tests/unit/support/fixture.h"

enum {
    PATCH_BYTES = 10000,
    MINUTE = 60000,
};

static struct patches *with_room_for_two(void)
{
    return patches_new((struct patch_budget){.kept_bytes = 5 * PATCH_BYTES / 2,
                                             .read_bytes_per_minute = 10 * CLD_MIB});
}

static bool add(struct patches *patches, const char *key)
{
    struct patch patch = {.bytes = cld_bytes_new(PATCH_BYTES)};
    bool is_kept = patches_keep(patches, key, &patch);
    cld_bytes_release(&patch.bytes);
    return is_kept;
}

static bool has(struct patches *patches, const char *key)
{
    struct patch patch = {0};
    bool is_found = patches_find(&patch, patches, key);
    cld_bytes_release(&patch.bytes);
    return is_found;
}

static void the_least_recently_used_patch_makes_room(void **state)
{
    (void)state;
    struct patches *patches = with_room_for_two();
    assert_true(add(patches, "a") && add(patches, "b") && has(patches, "a"));
    assert_true(add(patches, "c"));
    assert_true(has(patches, "a") && has(patches, "c"));
    assert_false(has(patches, "b"));
    patches_free(patches);
}

static void patches_that_are_being_sent_keep_their_room(void **state)
{
    (void)state;
    struct patches *patches = with_room_for_two();
    struct patch a = {0}, b = {0};
    assert_true(add(patches, "a") && add(patches, "b"));
    assert_true(patches_find(&a, patches, "a") && patches_find(&b, patches, "b"));
    assert_false(add(patches, "c"));
    cld_bytes_release(&b.bytes);
    assert_true(add(patches, "c") && has(patches, "a"));
    assert_false(has(patches, "b"));
    cld_bytes_release(&a.bytes);
    patches_free(patches);
}

static void pairs_without_a_patch_are_remembered_within_the_same_room(void **state)
{
    struct fixture *f = *state;
    struct patches *patches = with_room_for_two();
    for (int i = 0; i < 1000; i++)
        assert_true(patches_keep(patches, keep(f, cld_format("%d", i)), &(struct patch){0}));
    assert_true(has(patches, "999"));
    assert_false(has(patches, "0"));
    patches_free(patches);
}

static void a_spent_budget_returns_a_minute_after_the_first_making(void **state)
{
    (void)state;
    struct patches *patches = with_room_for_two();
    for (uint64_t start = 5; start < (uint64_t)3 * MINUTE; start += MINUTE) {
        assert_true(patches_has_budget(patches, start));
        patches_charge(patches, 9 * CLD_MIB, start);
        assert_true(patches_has_budget(patches, start + 1));
        patches_charge(patches, 1, start + 1);
        assert_false(patches_has_budget(patches, start + MINUTE - 1));
    }
    patches_free(patches);
}

static void a_name_is_cut_before_its_version(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"shop.jar", "shop"},
        {"shop-1.4.jar", "shop"},
        {"shop-1.5-SNAPSHOT.jar", "shop"},
        {"shop-SNAPSHOT.jar", "shop"},
        {"shop-v2.jar", "shop"},
        {"shop-f3a9c01.jar", "shop"},
        {"shop-1.5-20240101.101500-3-all.jar", "shop"},
        {"shop-api-1.4.jar", "shop-api"},
        {"shop-feedback-1.jar", "shop-feedback"},
        {"log4j-core-2.19.0.jar", "log4j-core"},
        {"aws-sdk-s3-2.1.jar", "aws-sdk-s3"},
        {"org.eclipse.jdt_3.32.0.v2022.jar", "org.eclipse.jdt"},
        {"classes", "classes"},
        {"shop-", "shop-"},
        {"", ""},
    };
    for (size_t i = 0; i < CLD_COUNT_OF(cases); i++)
        assert_int_equal(length_before_version(cases[i][0]), strlen(cases[i][1]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_least_recently_used_patch_makes_room),
        TEST(patches_that_are_being_sent_keep_their_room),
        TEST(pairs_without_a_patch_are_remembered_within_the_same_room),
        TEST(a_spent_budget_returns_a_minute_after_the_first_making),
        TEST(a_name_is_cut_before_its_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
