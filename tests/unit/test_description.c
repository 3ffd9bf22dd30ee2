#include "loader/base/limits.h"
#include "loader/store/description.h"
#include "tests/unit/support/fixture.h"

#define DIGEST "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

static cld_status parse(struct fixture *f, const char *text)
{
    cld_description_clear(&f->description);
    return cld_description_parse(&f->description, quoted(f, text), strlen(text), &f->err);
}

static cld_status parse_loaders(struct fixture *f, const char *loaders)
{
    return parse(f, keep(f, cld_format("{'format': 1, 'loaders': [%s]}", loaders)));
}

static cld_status parse_source(struct fixture *f, const char *source)
{
    return parse_loaders(f, keep(f, cld_format("{'name': 'app', 'sources': [{%s}]}", source)));
}

static const char *canonical(struct fixture *f, const char *loaders)
{
    assert_ok(f, parse_loaders(f, loaders));
    json_t *json = cld_description_to_json(&f->description);
    cld_bytes *text = cld_json_canonical(json);
    json_decref(json);
    return keep_bytes(f, &text);
}

static void the_canonical_form_is_compact_sorted_and_complete(void **state)
{
    struct fixture *f = *state;
    assert_string_equal(
        canonical(f, "{'name': 'web', 'parent': 'ext', 'main': 'M', 'merge': ['b', 'a'],"
                     " 'delegation': 'child-first', 'parent_first': 'org.slf4j', 'sources':"
                     " [{'via': 'b.jar', 'size': 7, 'sha256': '" DIGEST "', 'name': 'a.jar'}]}"),
        quoted(f, "{'format':1,'loaders':["
                  "{'delegation':'parent-first','name':'bootstrap','parent':null,'sources':[]},"
                  "{'delegation':'parent-first','name':'ext','parent':'bootstrap','sources':[]},"
                  "{'delegation':'parent-first','name':'app','parent':'ext','sources':[]},"
                  "{'delegation':'child-first','main':'M','merge':['a','b'],'name':'web',"
                  "'parent':'ext','parent_first':['org.slf4j'],'sources':"
                  "[{'name':'a.jar','sha256':'" DIGEST "','size':7,'via':'b.jar'}]}]}"));
}

static void spelling_out_a_default_changes_nothing(void **state)
{
    struct fixture *f = *state;
    assert_string_equal(canonical(f, "{'name': 'web'}"),
                        canonical(f,
                                  "{'name': 'web', 'parent': 'app', 'delegation': 'parent-first',"
                                  " 'merge': [], 'main': null, 'sources': []}, {'name': 'ext'}"));
}

static void loaders_are_sorted_by_depth_and_name_behind_the_standard_ones(void **state)
{
    struct fixture *f = *state;
    assert_ok(f, parse_loaders(f, "{'name': 'a', 'parent': 'c'}, {'name': 'c'}, {'name': 'b'},"
                                  "{'name': 'z', 'parent': 'bootstrap'}"));
    cld_list names = {0};
    for (size_t i = 0; i < f->description.loader_count; i++)
        cld_list_add(&names, f->description.loaders[i].name);
    assert_string_equal(spaced(f, &names), "bootstrap ext app z b c a");
    cld_list_clear(&names);
}

static void a_package_has_one_spelling(void **state)
{
    struct fixture *f = *state;
    configure(f, "web",
              "{'delegation': 'child-first',"
              " 'parent_first': ['org.slf4j.*', 'org/slf4j/', 'org.slf4j.', 'javax']}");
    assert_string_equal(spaced(f, &f->description.loaders[0].parent_first), "javax org.slf4j");
}

static void settings_that_cannot_work_are_refused(void **state)
{
    struct fixture *f = *state;
    assert_fails(f, try_configure(f, "ext", "{'parent': 'app'}"), CLD_INVALID, "are fixed");
    assert_fails(f, try_configure(f, "bootstrap", "{'delegation': 'child-first'}"), CLD_INVALID,
                 "no parent");
    assert_fails(f, try_configure(f, "a", "{'delegation': 'self'}"), CLD_INVALID, "\"self\"");
    assert_fails(f, try_configure(f, "b", "{'parent_first': ['p']}"), CLD_INVALID, "no effect");
    assert_fails(f, try_configure(f, "c", "{'delegation': 'child-first', 'parent_first': 'p, q'}"),
                 CLD_INVALID, "one by one");
    assert_fails(f, try_configure(f, "d", "{'merge': [1]}"), CLD_INVALID, "list of strings");
}

static void a_missing_parent_gets_a_suggestion(void **state)
{
    struct fixture *f = *state;
    assert_fails(f, parse_loaders(f, "{'name': 'shared'}, {'name': 'web', 'parent': 'shard'}"),
                 CLD_INVALID, "loaders.web: its parent \"shard\"");
    assert_contains(f->err.message, "such as \"shared\"");
}

static void a_cycle_is_spelt_out(void **state)
{
    struct fixture *f = *state;
    assert_fails(f, parse_loaders(f, "{'name': 'a', 'parent': 'a'}"), CLD_INVALID, "(a -> a)");
    assert_fails(f,
                 parse_loaders(f, "{'name': 'tail', 'parent': 'a'}, {'name': 'a', 'parent': 'b'},"
                                  "{'name': 'b', 'parent': 'a'}"),
                 CLD_INVALID, "a -> b");
    assert_null(strstr(f->err.message, "tail"));
}

static void the_depth_of_a_hierarchy_is_limited(void **state)
{
    struct fixture *f = *state;
    const char *parent = "app";
    for (int depth = 3; depth <= CLD_MAX_LOADER_DEPTH; depth++) {
        assert_ok(f, cld_description_settle(&f->description, &f->err));
        const char *name = keep(f, cld_format("level%d", depth));
        configure(f, name, keep(f, cld_format("{'parent': '%s'}", parent)));
        parent = name;
    }
    assert_fails(f, cld_description_settle(&f->description, &f->err), CLD_TOO_LARGE, "level64");
}

static void the_number_of_loaders_is_limited(void **state)
{
    struct fixture *f = *state;
    for (int i = 0; i < CLD_MAX_LOADERS; i++)
        configure(f, keep(f, cld_format("loader%d", i)), "{}");
    assert_fails(f, try_configure(f, "another", "{}"), CLD_TOO_LARGE, "more loaders");
}

static void a_document_of_another_shape_is_refused(void **state)
{
    struct fixture *f = *state;
    assert_fails(f, parse(f, "{'format': 2, 'loaders': []}"), CLD_INVALID, "\"format\": 1");
    assert_fails(f, parse(f, "{'format': 1}"), CLD_INVALID, "\"loaders\" must be a list");
    assert_fails(f, parse(f, "{'format': 1,"), CLD_INVALID, "description:1:");
    assert_fails(f, parse_loaders(f, "{'name': 'a'}, {'name': 'a'}"), CLD_INVALID,
                 "loaders[1]: loader a appears twice");
    assert_fails(f, parse_loaders(f, "{'name': 'a', 'path': []}"), CLD_INVALID, "unknown key");
}

static void a_feature_that_is_lacking_is_refused_by_name(void **state)
{
    struct fixture *f = *state;
    assert_fails(f,
                 parse(f, "{'format': 2, 'requires': ['sails', 'oars'],"
                          " 'loaders': [{'name': 'app', 'sails': 3}]}"),
                 CLD_INVALID, "it requires \"sails\", \"oars\", which this classd lacks");
    assert_fails(f, parse(f, "{'format': 2, 'requires': [1], 'loaders': []}"), CLD_INVALID,
                 "a list of features");
    assert_fails(f, parse(f, "{'format': 1, 'requires': ['sails'], 'loaders': []}"), CLD_INVALID,
                 "remove \"requires\"");
    assert_fails(f, parse(f, "{'format': 3, 'loaders': []}"), CLD_INVALID, "1 or 2");
}

static void requires_names_exactly_the_features_in_use(void **state)
{
    struct fixture *f = *state;
    assert_fails(f, parse_loaders(f, "{'name': 'app', 'module': 'shop'}"), CLD_INVALID,
                 "\"requires\": [\"modules\"]");
    assert_fails(f,
                 parse(f, "{'format': 2, 'requires': ['agents', 'jvm_options'],"
                          " 'loaders': [{'name': 'app', 'jvm_options': ['-ea']}]}"),
                 CLD_INVALID, "\"requires\": [\"jvm_options\"]");
}

static void a_source_needs_a_file_name_a_digest_and_a_size(void **state)
{
    struct fixture *f = *state;
    assert_ok(f, parse_source(f, "'name': 'a', 'size': 1, 'sha256': '" DIGEST "'"));
    assert_fails(f, parse_source(f, "'name': '../a', 'size': 1, 'sha256': '" DIGEST "'"),
                 CLD_INVALID, "cannot name a source");
    assert_fails(f, parse_source(f, "'name': 'a', 'size': 1, 'sha256': '../b'"), CLD_INVALID,
                 "lowercase hex");
    assert_fails(f, parse_source(f, "'name': 'a', 'size': -1, 'sha256': '" DIGEST "'"), CLD_INVALID,
                 "in bytes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_canonical_form_is_compact_sorted_and_complete),
        TEST(spelling_out_a_default_changes_nothing),
        TEST(loaders_are_sorted_by_depth_and_name_behind_the_standard_ones),
        TEST(a_package_has_one_spelling),
        TEST(settings_that_cannot_work_are_refused),
        TEST(a_missing_parent_gets_a_suggestion),
        TEST(a_cycle_is_spelt_out),
        TEST(the_depth_of_a_hierarchy_is_limited),
        TEST(the_number_of_loaders_is_limited),
        TEST(a_document_of_another_shape_is_refused),
        TEST(a_feature_that_is_lacking_is_refused_by_name),
        TEST(requires_names_exactly_the_features_in_use),
        TEST(a_source_needs_a_file_name_a_digest_and_a_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
