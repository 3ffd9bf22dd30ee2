#include "loader/format/names.h"
#include "tests/unit/support/fixture.h"

static void a_label_is_letters_digits_hyphens_and_underscores(void **state)
{
    struct fixture *f = *state;
    assert_ok(f, cld_check_label("9Shop_a-b", "loader", &f->err));
    static const char *const bad[] = {"",    "_jars", "-a",    "a.jar", "a b",
                                      "a/b", "a@b",   "a;own", "..",    "caf\xc3\xa9"};
    for (size_t i = 0; i < CLD_COUNT_OF(bad); i++)
        assert_fails(f, cld_check_label(bad[i], "loader", &f->err), CLD_INVALID, "name a loader");
}

static void a_label_has_at_most_63_characters(void **state)
{
    struct fixture *f = *state;
    assert_ok(f, cld_check_label(repeated(f, 'a', 63), "namespace", &f->err));
    assert_fails(f, cld_check_label(repeated(f, 'a', 64), "namespace", &f->err), CLD_INVALID,
                 "up to 63");
}

static void a_source_name_is_one_file_name_in_utf8(void **state)
{
    struct fixture *f = *state;
    assert_ok(f, cld_check_source_name(".caf\xc3\xa9 1+2.jar", &f->err));
    assert_ok(f, cld_check_source_name(repeated(f, 'a', 255), &f->err));
    const char *const bad[] = {"", ".", "..", "lib/a.jar", "caf\xe9.jar", repeated(f, 'a', 256)};
    for (size_t i = 0; i < CLD_COUNT_OF(bad); i++)
        assert_fails(f, cld_check_source_name(bad[i], &f->err), CLD_INVALID, "name a source");
}

static void twelve_hex_digits_select_by_id_and_anything_else_by_pin(void **state)
{
    struct fixture *f = *state;
    assert_true(cld_is_id_prefix("0123456789ab"));
    assert_true(cld_is_id_prefix(repeated(f, 'F', 64)));
    assert_false(cld_is_id_prefix("0123456789a"));
    assert_false(cld_is_id_prefix("0123456789ab.1"));
}

static void a_binary_name_becomes_a_class_file(void **state)
{
    struct fixture *f = *state;
    assert_string_equal(keep(f, cld_class_resource("com.acme.Cart$1")), "com/acme/Cart$1.class");
    assert_string_equal(keep(f, cld_class_resource("Main")), "Main.class");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_label_is_letters_digits_hyphens_and_underscores),
        TEST(a_label_has_at_most_63_characters),
        TEST(a_source_name_is_one_file_name_in_utf8),
        TEST(twelve_hex_digits_select_by_id_and_anything_else_by_pin),
        TEST(a_binary_name_becomes_a_class_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
