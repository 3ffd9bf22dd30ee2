#include "loader/model/index.h"
#include "server/http/target.h"
#include "tests/unit/support/fixture.h"

#define CLASS_VIEW "/ns/{ns}/{loader}/{name...}"
#define JAR_VIEW "/ns/{ns}/{loader}.jar"
#define SOURCE "/ns/{ns}/_jars/{sha256}/{file}"

static cld_status try_bind(struct target *out, struct fixture *f, const char *pattern,
                           const char *path)
{
    assert_true(target_matches(pattern, path));
    return target_bind(out, pattern, keep(f, cld_copy_text(path)), &f->err);
}

static struct target bound(struct fixture *f, const char *pattern, const char *path)
{
    struct target target;
    assert_ok(f, try_bind(&target, f, pattern, path));
    return target;
}

static const char *name_of(struct fixture *f, const char *sent)
{
    return bound(f, CLASS_VIEW, keep(f, cld_format("/ns/shop/app/%s", sent))).name;
}

static void a_plain_path_has_no_selector_and_no_options(void **state)
{
    struct fixture *f = *state;
    struct target target = bound(f, CLASS_VIEW, "/ns/shop/app/com/acme/Cart.class");
    assert_string_equal(target.ns, "shop");
    assert_string_equal(target.loader, "app");
    assert_string_equal(target.name, "com/acme/Cart.class");
    assert_null(target.selector);
    assert_false(target.own);
    assert_int_equal(target.java, 0);
}

static void a_selector_and_options_come_before_the_suffix(void **state)
{
    struct fixture *f = *state;
    struct target target = bound(f, JAR_VIEW, "/ns/shop@v1.2/app;java=17;own.jar");
    assert_string_equal(target.ns, "shop");
    assert_string_equal(target.selector, "v1.2");
    assert_string_equal(target.loader, "app");
    assert_true(target.own);
    assert_int_equal(target.java, 17);
    assert_int_equal(bound(f, JAR_VIEW, "/ns/shop/app;java=1.8.jar").java, 8);
}

static void a_placeholder_takes_one_segment_that_is_not_empty(void **state)
{
    (void)state;
    static const char *const others[] = {"",
                                         "/ns/shop",
                                         "/ns//app.jar",
                                         "/ns/shop/.jar",
                                         "/ns/shop/app.zip",
                                         "/ns/shop/app.jar/",
                                         "/ns/shop/a/b.jar"};
    for (size_t i = 0; i < CLD_COUNT_OF(others); i++)
        assert_false(target_matches(JAR_VIEW, others[i]));
}

static void a_segment_with_an_underscore_is_no_loader(void **state)
{
    struct fixture *f = *state;
    assert_false(target_matches(CLASS_VIEW, "/ns/shop/_jars/abc/a.jar"));
    struct target target = bound(f, SOURCE, "/ns/shop/_jars/abc/a%20b.jar");
    assert_string_equal(target.sha256, "abc");
    assert_string_equal(target.name, "a b.jar");
}

static void a_path_is_split_first_and_decoded_once(void **state)
{
    struct fixture *f = *state;
    assert_false(target_matches(CLASS_VIEW, "/ns/shop%2fapp/A"));
    assert_string_equal(bound(f, CLASS_VIEW, "/ns/a%2fb/app/A").ns, "a/b");
    assert_string_equal(name_of(f, "a%2520+%3b"), "a%20+;");
}

static void a_name_is_not_normalised(void **state)
{
    struct fixture *f = *state;
    assert_string_equal(name_of(f, "../a//./b@c;own/"), "../a//./b@c;own/");
    assert_string_equal(name_of(f, ""), "");
}

static void surrogate_pairs_from_a_jvm_become_utf8(void **state)
{
    struct fixture *f = *state;
    assert_string_equal(name_of(f, "x%ed%a0%bd%ed%b8%80y"), "x\xf0\x9f\x98\x80y");
    assert_string_equal(name_of(f, "%ed%9f%bf"), "\xed\x9f\xbf");
    assert_string_equal(name_of(f, "%ed%a0%bd%ed"), "\xed\xa0\xbd\xed");
}

static void unknown_options_and_versions_are_refused(void **state)
{
    struct fixture *f = *state;
    static const char *const bad[] = {
        ";", ";owned", ";java", ";java=", ";java=0", ";java=x", ";java=1023"};
    struct target target;
    for (size_t i = 0; i < CLD_COUNT_OF(bad); i++)
        assert_fails(f,
                     try_bind(&target, f, JAR_VIEW, keep(f, cld_format("/ns/s/app%s.jar", bad[i]))),
                     CLD_INVALID, ";own and ;java=N");
}

static void bad_escapes_and_overlong_names_are_refused(void **state)
{
    struct fixture *f = *state;
    struct target target;
    assert_fails(f, try_bind(&target, f, CLASS_VIEW, "/ns/s/app/a%00b"), CLD_INVALID, "%00");
    assert_fails(f, try_bind(&target, f, CLASS_VIEW, "/ns/s%2/app/a"), CLD_INVALID, "malformed");
    assert_int_equal(strlen(name_of(f, repeated(f, 'x', 4096))), 4096);
    assert_fails(f, try_bind(&target, f, "{name...}", repeated(f, 'x', 4097)), CLD_INVALID, "4096");
}

static void the_java_version_is_in_the_last_word_of_the_agent(void **state)
{
    (void)state;
    assert_int_equal(java_of_user_agent("Java/1.8.0_472"), 8);
    assert_int_equal(java_of_user_agent("Java/17.0.21.1"), 17);
    assert_int_equal(java_of_user_agent("Java/26-ea"), 26);
    assert_int_equal(java_of_user_agent("Java/11 Java/25.0.3"), 25);
    assert_int_equal(java_of_user_agent("Java/99999999999999999999"), CLD_MAX_JAVA);
}

static void other_agents_have_no_java_version(void **state)
{
    (void)state;
    static const char *const others[] = {NULL, "", "curl/7.88", "Java/", "Java/-1", "NotJava/17"};
    for (size_t i = 0; i < CLD_COUNT_OF(others); i++)
        assert_int_equal(java_of_user_agent(others[i]), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_plain_path_has_no_selector_and_no_options),
        TEST(a_selector_and_options_come_before_the_suffix),
        TEST(a_placeholder_takes_one_segment_that_is_not_empty),
        TEST(a_segment_with_an_underscore_is_no_loader),
        TEST(a_path_is_split_first_and_decoded_once),
        TEST(a_name_is_not_normalised),
        TEST(surrogate_pairs_from_a_jvm_become_utf8),
        TEST(unknown_options_and_versions_are_refused),
        TEST(bad_escapes_and_overlong_names_are_refused),
        TEST(the_java_version_is_in_the_last_word_of_the_agent),
        TEST(other_agents_have_no_java_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
