#include "loader/format/module_info.h"
#include "tests/unit/support/fixture.h"

static void an_automatic_module_is_named_after_its_file_without_the_version(void **state)
{
    struct fixture *f = *state;
    static const char *const cases[][2] = {
        {"commons-io-2.11.0.jar", "commons.io"},
        {"guava-31.jar", "guava"},
        {"log4j-1a-api.jar", "log4j.1a.api"},
        {"_scala__library_2.13-1.0.jar", "scala.library.2.13"},
        {"caf\xc3\xa9-menu-.jar", "caf.menu"},
        {"-1.jar", ""},
    };
    for (size_t i = 0; i < CLD_COUNT_OF(cases); i++)
        assert_string_equal(keep(f, cld_automatic_module_name(cases[i][0])), cases[i][1]);
}

static void each_part_of_a_name_is_an_identifier_and_no_keyword(void **state)
{
    (void)state;
    static const char *const good[] = {"a", "com.acme.$hop_2", "in.integer.module", "caf\xc3\xa9"};
    static const char *const bad[] = {"",    "a.",  ".a",         "a..b", "a.2",
                                      "a-b", "a/b", "jna.native", "_",    "while.a"};
    for (size_t i = 0; i < CLD_COUNT_OF(good); i++)
        assert_true(cld_is_qualified_name(good[i], '.'));
    for (size_t i = 0; i < CLD_COUNT_OF(bad); i++)
        assert_false(cld_is_qualified_name(bad[i], '.'));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_automatic_module_is_named_after_its_file_without_the_version),
        TEST(each_part_of_a_name_is_an_identifier_and_no_keyword),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
