#include "loader/format/class_path_entry.h"
#include "tests/unit/support/fixture.h"

static const char *resolved(struct fixture *f, const char *entry)
{
    return keep(f, cld_class_path_resolve("/srv/lib/a.jar", entry));
}

static void entries_are_split_at_spaces_and_tabs_but_not_commas(void **state)
{
    struct fixture *f = *state;
    cld_list entries = {0};
    assert_ok(f, cld_class_path_split(&entries, NULL, &f->err));
    assert_int_equal(entries.count, 0);
    assert_ok(f, cld_class_path_split(&entries, "  a.jar\tb.jar,c.jar   http://h/d.jar ", &f->err));
    assert_int_equal(entries.count, 3);
    assert_string_equal(spaced(f, &entries), "a.jar b.jar,c.jar http://h/d.jar");
    cld_list_clear(&entries);
}

static void an_unknown_scheme_spoils_the_whole_header(void **state)
{
    struct fixture *f = *state;
    cld_list entries = {0};
    assert_ok(f, cld_class_path_split(&entries, "FILE:a.jar lib/a:b.jar 1:2.jar", &f->err));
    assert_fails(f, cld_class_path_split(&entries, "a.jar C:/x.jar b.jar", &f->err), CLD_CORRUPT,
                 "\"C:/x.jar\"");
    cld_list_clear(&entries);
}

static void a_relative_entry_lies_beside_its_jar(void **state)
{
    struct fixture *f = *state;
    assert_string_equal(resolved(f, "b.jar"), "/srv/lib/b.jar");
    assert_string_equal(resolved(f, "file:sub/b.jar"), "/srv/lib/sub/b.jar");
    assert_string_equal(resolved(f, "b.jar#part"), "/srv/lib/b.jar");
}

static void dot_segments_are_resolved_in_the_text(void **state)
{
    struct fixture *f = *state;
    assert_string_equal(resolved(f, "./b.jar"), "/srv/lib/b.jar");
    assert_string_equal(resolved(f, "../x/../b.jar"), "/srv/b.jar");
    assert_string_equal(resolved(f, "../../../../b.jar"), "/b.jar");
    assert_string_equal(resolved(f, "..b.jar"), "/srv/lib/..b.jar");
}

static void a_directory_ends_in_a_slash(void **state)
{
    struct fixture *f = *state;
    assert_string_equal(resolved(f, "classes/"), "/srv/lib/classes/");
    assert_string_equal(resolved(f, "."), "/srv/lib/");
    assert_string_equal(resolved(f, ".."), "/srv/");
}

static void escapes_and_stars_are_left_as_written(void **state)
{
    struct fixture *f = *state;
    assert_string_equal(resolved(f, "%63+.jar"), "/srv/lib/%63+.jar");
    assert_string_equal(resolved(f, "*"), "/srv/lib/*");
}

static void absolute_paths_and_local_file_urls_are_followed(void **state)
{
    struct fixture *f = *state;
    assert_string_equal(resolved(f, "/opt/b.jar"), "/opt/b.jar");
    assert_string_equal(resolved(f, "file:/opt/b.jar"), "/opt/b.jar");
    assert_string_equal(resolved(f, "FILE:///opt/b.jar"), "/opt/b.jar");
    assert_string_equal(resolved(f, "file://localhost/opt/b.jar"), "/opt/b.jar");
}

static void other_hosts_and_schemes_are_no_local_file(void **state)
{
    struct fixture *f = *state;
    assert_string_equal(resolved(f, "http://example.com/b.jar"), "none");
    assert_string_equal(resolved(f, "jar:file:/b.jar!/"), "none");
    assert_string_equal(resolved(f, "file://example.com/b.jar"), "none");
    assert_string_equal(resolved(f, "//example.com/b.jar"), "none");
}

static void a_path_is_escaped_as_a_jvm_escapes_it(void **state)
{
    struct fixture *f = *state;
    assert_string_equal(keep(f, cld_class_path_url("/$+!&'()*,:@~_-.")), "/$+!&'()*,:@~_-.");
    assert_string_equal(keep(f, cld_class_path_url("/A %#?;=\xc3\xa9")),
                        "/A%20%25%23%3f%3b%3d%c3%a9");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(entries_are_split_at_spaces_and_tabs_but_not_commas),
        TEST(an_unknown_scheme_spoils_the_whole_header),
        TEST(a_relative_entry_lies_beside_its_jar),
        TEST(dot_segments_are_resolved_in_the_text),
        TEST(a_directory_ends_in_a_slash),
        TEST(escapes_and_stars_are_left_as_written),
        TEST(absolute_paths_and_local_file_urls_are_followed),
        TEST(other_hosts_and_schemes_are_no_local_file),
        TEST(a_path_is_escaped_as_a_jvm_escapes_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
