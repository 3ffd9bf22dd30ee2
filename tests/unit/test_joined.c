#include "loader/base/limits.h"
#include "loader/model/joined.h"
#include "tests/unit/support/fixture.h"

#define SERVICE "META-INF/services/com.acme.Discount"

static cld_status join(cld_bytes **out, struct fixture *f, const char *loader)
{
    cld_hit hit;
    cld_trace trace = {0};
    assert_true(cld_resolve(&hit, loader_named(f, loader), &(cld_query){.name = SERVICE}, &trace));
    cld_status status = cld_join(out, trace.copies, trace.copy_count, &f->err);
    cld_trace_clear(&trace);
    return status;
}

static const char *joined(struct fixture *f, const char *loader)
{
    cld_bytes *bytes = NULL;
    assert_ok(f, join(&bytes, f, loader));
    return keep_bytes(f, &bytes);
}

static cld_status join_with(struct fixture *f, struct zip_member second)
{
    struct zip_builder zip = {0};
    second.name = SERVICE;
    zip_builder_add(&zip, second);
    add_jar(f, "app", "good.jar", SERVICE);
    add_zip(f, "app", "bad.jar", &zip);
    freeze(f);
    cld_bytes *bytes = NULL;
    cld_status status = join(&bytes, f, "app");
    assert_null(bytes);
    return status;
}

static void services_and_spring_lists_are_joined_by_default(void **state)
{
    struct fixture *f = *state;
    freeze(f);
    const cld_loader *app = loader_named(f, "app");
    assert_true(cld_is_joined(app, SERVICE));
    assert_true(cld_is_joined(app, "META-INF/spring.handlers"));
    assert_true(cld_is_joined(app, "META-INF/spring.schemas"));
    assert_false(cld_is_joined(app, "META-INF/services/"));
    assert_false(cld_is_joined(app, CLD_MANIFEST_NAME));
}

static void a_merge_pattern_holds_for_its_loader_and_those_below(void **state)
{
    struct fixture *f = *state;
    configure(f, "app", "{'merge': 'conf/*'}");
    configure(f, "web", "{}");
    freeze(f);
    assert_true(cld_is_joined(loader_named(f, "app"), "conf/a"));
    assert_true(cld_is_joined(loader_named(f, "web"), "conf/a"));
    assert_false(cld_is_joined(loader_named(f, "ext"), "conf/a"));
    assert_false(cld_is_joined(loader_named(f, "app"), "other/a"));
    assert_false(cld_is_joined(loader_named(f, "app"), "conf/A.class"));
}

static void copies_are_joined_in_search_order_with_newlines_between(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "ext", "ext.jar", SERVICE "=One");
    add_jar(f, "app", "app.jar", SERVICE "=");
    add_jar(f, "web", "web.jar", SERVICE "=Two\n");
    configure(f, "web", "{'delegation': 'child-first'}");
    freeze(f);
    assert_string_equal(joined(f, "ext"), "One");
    assert_string_equal(joined(f, "web"), "Two\n\nOne\n");
}

static void one_corrupt_copy_fails_the_whole_file(void **state)
{
    struct fixture *f = *state;
    assert_fails(f,
                 join_with(f, (struct zip_member){.text = "x", .deflated = true, .garbled = true}),
                 CLD_CORRUPT, "bad.jar");
}

static void the_limit_holds_for_the_sum_of_the_copies(void **state)
{
    struct fixture *f = *state;
    assert_fails(
        f, join_with(f, (struct zip_member){.text = "x", .false_size = CLD_MAX_DOCUMENT_BYTES}),
        CLD_TOO_LARGE, "joined file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(services_and_spring_lists_are_joined_by_default),
        TEST(a_merge_pattern_holds_for_its_loader_and_those_below),
        TEST(copies_are_joined_in_search_order_with_newlines_between),
        TEST(one_corrupt_copy_fails_the_whole_file),
        TEST(the_limit_holds_for_the_sum_of_the_copies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
