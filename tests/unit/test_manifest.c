#include "loader/format/manifest.h"
#include "tests/unit/support/fixture.h"

/* The text in the result is the fixture's. */
static cld_manifest parsed(struct fixture *f, const char *text)
{
    cld_manifest manifest = {0};
    assert_ok(f, cld_manifest_parse(&manifest, text, strlen(text), &f->err));
    manifest.class_path = keep(f, manifest.class_path);
    manifest.main_class = keep(f, manifest.main_class);
    manifest.start_class = keep(f, manifest.start_class);
    return manifest;
}

static cld_status parse(struct fixture *f, const char *text)
{
    cld_manifest manifest = {0};
    cld_status status = cld_manifest_parse(&manifest, text, strlen(text), &f->err);
    cld_manifest_clear(&manifest);
    return status;
}

static void header_names_ignore_case(void **state)
{
    struct fixture *f = *state;
    cld_manifest manifest = parsed(f, "CLASS-PATH: a.jar\nmain-class: Main\nStart-class: Start\n");
    assert_string_equal(manifest.class_path, "a.jar");
    assert_string_equal(manifest.main_class, "Main");
    assert_string_equal(manifest.start_class, "Start");
}

static void an_empty_manifest_has_no_headers(void **state)
{
    struct fixture *f = *state;
    assert_string_equal(parsed(f, "").class_path, "none");
    assert_false(parsed(f, "").lost_last_line);
}

static void lines_end_in_lf_crlf_or_cr(void **state)
{
    struct fixture *f = *state;
    assert_string_equal(parsed(f, "A: 1\nClass-Path: a\n b\n").class_path, "ab");
    assert_string_equal(parsed(f, "A: 1\r\nClass-Path: a\r\n b\r\n").class_path, "ab");
    assert_string_equal(parsed(f, "A: 1\rClass-Path: a\r b\r").class_path, "ab");
}

static void a_continuation_loses_exactly_one_space(void **state)
{
    struct fixture *f = *state;
    assert_string_equal(parsed(f, "Class-Path: a.j\n ar\n  b.jar\n").class_path, "a.jar b.jar");
}

static void without_a_final_newline_the_last_header_is_lost(void **state)
{
    struct fixture *f = *state;
    cld_manifest manifest = parsed(f, "Main-Class: Main\nClass-Path: a.jar");
    assert_string_equal(manifest.main_class, "Main");
    assert_string_equal(manifest.class_path, "none");
    assert_true(manifest.lost_last_line);
    assert_string_equal(parsed(f, "Class-Path: a.jar\n  b.jar").class_path, "none");
    assert_false(parsed(f, "Class-Path: a.jar\n").lost_last_line);
}

static void the_last_of_a_repeated_header_wins(void **state)
{
    struct fixture *f = *state;
    assert_string_equal(parsed(f, "Class-Path: a\nclass-path: b\n").class_path, "b");
    assert_false(parsed(f, "Multi-Release: true\nMulti-Release: false\n").multi_release);
}

static void named_sections_are_ignored(void **state)
{
    struct fixture *f = *state;
    cld_manifest manifest = parsed(f, "A: 1\n\n\nName: p/\nClass-Path: a\nMulti-Release: true\n");
    assert_string_equal(manifest.class_path, "none");
    assert_false(manifest.multi_release);
}

static void multi_release_needs_its_exact_form_in_any_case(void **state)
{
    struct fixture *f = *state;
    assert_true(parsed(f, "Multi-Release: true\n").multi_release);
    assert_true(parsed(f, "MULTI-release: TRUE\r\n").multi_release);
    assert_false(parsed(f, "Multi-Release:  true\n").multi_release);
    assert_false(parsed(f, "Multi-Release: true \n").multi_release);
    assert_false(parsed(f, "Multi-Release: tr\n ue\n").multi_release);
}

static void a_malformed_line_is_refused_by_number(void **state)
{
    struct fixture *f = *state;
    assert_fails(f, parse(f, "Class-Path: a\nno colon\n"), CLD_CORRUPT, "line 2");
    assert_fails(f, parse(f, "\357\273\277A: 1\n"), CLD_CORRUPT, "line 1");
    assert_fails(f, parse(f, "A: 1\r\n 2\r\n\t3\r\n"), CLD_CORRUPT, "line 3");
    assert_fails(f, parse(f, "Class-Path:x\n"), CLD_CORRUPT, "line 1");
    assert_fails(f, parse(f, " A: 1\n"), CLD_CORRUPT, "line 1");
    assert_fails(f, parse(f, "A: 1\n\nB: 2\n"), CLD_CORRUPT, "line 3");
}

static void a_line_may_have_511_bytes_before_its_lf(void **state)
{
    struct fixture *f = *state;
    assert_ok(f, parse(f, keep(f, cld_format("A: %s\n", repeated(f, 'x', 508)))));
    assert_fails(f, parse(f, keep(f, cld_format("A: %s\n", repeated(f, 'x', 509)))), CLD_CORRUPT,
                 "too long");
    assert_fails(f, parse(f, keep(f, cld_format("A: 1\n %s\n", repeated(f, 'x', 511)))),
                 CLD_CORRUPT, "line 2");
}

static void a_cr_counts_among_the_bytes_before_the_lf(void **state)
{
    struct fixture *f = *state;
    assert_ok(f, parse(f, keep(f, cld_format("A: %s\r\nB: 1\r\n", repeated(f, 'x', 507)))));
    assert_fails(f, parse(f, keep(f, cld_format("A: %s\r\nB: 1\r\n", repeated(f, 'x', 508)))),
                 CLD_CORRUPT, "of the manifest");
}

static void a_last_line_without_an_end_can_be_too_long(void **state)
{
    struct fixture *f = *state;
    assert_fails(f, parse(f, keep(f, cld_format("A: 1\nB: %s", repeated(f, 'x', 1000)))),
                 CLD_CORRUPT, "too long");
}

static void a_header_name_may_have_70_bytes(void **state)
{
    struct fixture *f = *state;
    assert_ok(f, parse(f, keep(f, cld_format("%s: 1\n", repeated(f, 'x', 70)))));
    assert_fails(f, parse(f, keep(f, cld_format("%s: 1\n", repeated(f, 'x', 71)))), CLD_CORRUPT,
                 "line 1");
}

static void a_written_header_wraps_after_72_bytes(void **state)
{
    struct fixture *f = *state;
    const char *fits = repeated(f, 'x', 72 - strlen("A: "));
    cld_buffer text = {0};
    cld_manifest_write_header(&text, "A", fits);
    cld_manifest_write_header(&text, "B", keep(f, cld_format("%s y", fits)));
    assert_string_equal(keep(f, cld_buffer_take_text(&text)),
                        keep(f, cld_format("A: %s\r\nB: %s\r\n  y\r\n", fits, fits)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(header_names_ignore_case),
        TEST(an_empty_manifest_has_no_headers),
        TEST(lines_end_in_lf_crlf_or_cr),
        TEST(a_continuation_loses_exactly_one_space),
        TEST(without_a_final_newline_the_last_header_is_lost),
        TEST(the_last_of_a_repeated_header_wins),
        TEST(named_sections_are_ignored),
        TEST(multi_release_needs_its_exact_form_in_any_case),
        TEST(a_malformed_line_is_refused_by_number),
        TEST(a_line_may_have_511_bytes_before_its_lf),
        TEST(a_cr_counts_among_the_bytes_before_the_lf),
        TEST(a_last_line_without_an_end_can_be_too_long),
        TEST(a_header_name_may_have_70_bytes),
        TEST(a_written_header_wraps_after_72_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
