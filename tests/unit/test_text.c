#include "loader/base/cursor.h"
#include "loader/base/digest.h"
#include "loader/base/text.h"
#include "tests/unit/support/fixture.h"

static const char *decoded(struct fixture *f, const char *text)
{
    char *copy = keep(f, cld_copy_text(text));
    return cld_percent_decode(copy) ? copy : "refused";
}

static void an_affix_longer_than_the_text_does_not_match(void **state)
{
    (void)state;
    assert_true(cld_starts_with("a.jar", "a."));
    assert_true(cld_ends_with(".jar", ".jar"));
    assert_false(cld_starts_with("a", "a."));
    assert_false(cld_ends_with("jar", ".jar"));
}

static void the_last_segment_follows_the_last_slash(void **state)
{
    (void)state;
    assert_string_equal(cld_last_segment("/a/b.jar"), "b.jar");
    assert_string_equal(cld_last_segment("b.jar"), "b.jar");
    assert_string_equal(cld_last_segment("a/"), "");
}

static void utf8_excludes_overlong_forms_surrogates_and_fragments(void **state)
{
    (void)state;
    assert_true(cld_is_utf8("\xc3\xa9\xf0\x9f\x98\x80", 6));
    assert_false(cld_is_utf8("\xc3\xa9", 1));
    assert_false(cld_is_utf8("\xc0\xaf", 2));
    assert_false(cld_is_utf8("\xed\xa0\xbd", 3));
    assert_false(cld_is_utf8("\xe0\x9f\xbf", 3));
    assert_false(cld_is_utf8("\xf4\x90\x80\x80", 4));
}

static void a_message_is_utf8_whatever_it_quotes_and_wherever_it_is_cut(void **state)
{
    struct fixture *f = *state;
    cld_fail(&f->err, CLD_INVALID, "%s", "caf\xe9 \xc3\xa9 \xe4\xb8");
    assert_string_equal(f->err.message, "caf\\xe9 \xc3\xa9 \\xe4\\xb8");
    for (size_t length = 990; length < sizeof f->err.message; length++) {
        cld_fail(&f->err, CLD_INVALID, "\xf0\x9f\x98\x80\xff\xe4\xb8\xad");
        cld_fail_in(&f->err, "%s", repeated(f, 'x', length));
        assert_true(cld_is_utf8(f->err.message, strlen(f->err.message)));
    }
}

static void a_number_is_plain_digits_up_to_a_limit(void **state)
{
    (void)state;
    uint64_t value = 0;
    assert_true(cld_parse_number(&value, "010", 10));
    static const char *const bad[] = {"", "11", "-1", "+1", " 1", "1 ", "0x1", "1.0"};
    for (size_t i = 0; i < CLD_COUNT_OF(bad); i++)
        assert_false(cld_parse_number(&value, bad[i], 10));
    assert_false(cld_parse_number(&value, "18446744073709551616", UINT64_MAX));
    assert_int_equal(value, 10);
}

static void only_a_near_word_is_suggested(void **state)
{
    struct fixture *f = *state;
    static const char *const words[] = {"parent", "parent_first", "path", NULL};
    assert_string_equal(cld_nearest_word("paths", words), "path");
    assert_string_equal(cld_nearest_word("parentFirst", words), "parent_first");
    assert_null(cld_nearest_word("colour", words));
    assert_null(cld_nearest_word(repeated(f, 'x', 70), words));
}

static void encoding_spares_unreserved_and_kept_bytes(void **state)
{
    struct fixture *f = *state;
    cld_buffer text = {0};
    cld_percent_encode(&text, "aZ9-._~+/ %\r\xc3\xa9", "+");
    assert_string_equal(keep(f, cld_buffer_take_text(&text)), "aZ9-._~+%2F%20%25%0D%C3%A9");
}

static void decoding_happens_once_and_leaves_plus_alone(void **state)
{
    struct fixture *f = *state;
    assert_string_equal(decoded(f, "a+%20%2541%c3%A9"), "a+ %41\xc3\xa9");
}

static void malformed_escapes_and_nul_are_refused(void **state)
{
    struct fixture *f = *state;
    static const char *const bad[] = {"%", "a%4", "%zz", "%+1", "a%00b"};
    for (size_t i = 0; i < CLD_COUNT_OF(bad); i++)
        assert_string_equal(decoded(f, bad[i]), "refused");
}

static void a_digest_is_64_lowercase_hex_digits(void **state)
{
    struct fixture *f = *state;
    cld_digest digest = cld_digest_of("abc", 3);
    assert_string_equal(digest.hex,
                        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    assert_true(cld_digest_parse(&digest, repeated(f, 'a', 64)));
    assert_false(cld_digest_parse(&digest, repeated(f, 'A', 64)));
    assert_false(cld_digest_parse(&digest, repeated(f, 'a', 63)));
    assert_false(cld_digest_parse(&digest, repeated(f, 'a', 65)));
    assert_false(cld_digest_parse(&digest, NULL));
}

static void a_cursor_that_overran_stays_overrun(void **state)
{
    (void)state;
    cld_cursor cursor = cld_cursor_at("\1\2\3", 3, 0);
    assert_int_equal(cld_cursor_little_endian(&cursor, 2), 0x0201);
    assert_int_equal(cld_cursor_little_endian(&cursor, 2), 0);
    assert_null(cld_cursor_take(&cursor, 1));
    assert_true(cursor.overrun);
    assert_true(cld_cursor_at("", 0, 1).overrun);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_affix_longer_than_the_text_does_not_match),
        TEST(the_last_segment_follows_the_last_slash),
        TEST(utf8_excludes_overlong_forms_surrogates_and_fragments),
        TEST(a_message_is_utf8_whatever_it_quotes_and_wherever_it_is_cut),
        TEST(a_number_is_plain_digits_up_to_a_limit),
        TEST(only_a_near_word_is_suggested),
        TEST(encoding_spares_unreserved_and_kept_bytes),
        TEST(decoding_happens_once_and_leaves_plus_alone),
        TEST(malformed_escapes_and_nul_are_refused),
        TEST(a_digest_is_64_lowercase_hex_digits),
        TEST(a_cursor_that_overran_stays_overrun),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
