#include "loader/base/limits.h"
#include "server/config/config.h"
#include "tests/unit/support/fixture.h"

#define FILE_NAME "conf/classd.json"
#define SHOP(loaders) "{'namespaces': {'shop': {'loaders': {" loaders "}}}}"

static cld_status parse_into(struct config *out, struct fixture *f, struct invocation invocation,
                             const char *text)
{
    invocation.file = FILE_NAME;
    return config_parse(out, &invocation, quoted(f, text), strlen(text), &f->err);
}

static cld_status parse(struct fixture *f, const char *text)
{
    struct config config = {0};
    cld_status status = parse_into(&config, f, (struct invocation){0}, text);
    config_clear(&config);
    return status;
}

/* The text in the result is the fixture's. */
static struct settings settings_of(struct fixture *f, struct invocation invocation,
                                   const char *text)
{
    struct config config = {0};
    assert_ok(f, parse_into(&config, f, invocation, text));
    struct settings settings = config.settings;
    settings.data = keep(f, cld_copy_text(settings.data));
    config_clear(&config);
    return settings;
}

static const char *address_of(struct fixture *f, const char *text)
{
    struct address address;
    return address_parse(&address, text, &f->err) == CLD_OK ? keep(f, address_text(&address))
                                                            : "refused";
}

static void the_default_is_loopback_with_a_temporary_store(void **state)
{
    struct fixture *f = *state;
    struct settings settings = settings_of(f, (struct invocation){0}, "{}");
    assert_string_equal(keep(f, address_text(&settings.listen)), "127.0.0.1:8083");
    assert_string_equal(settings.data, "none");
}

static void a_flag_beats_a_variable_which_beats_the_file(void **state)
{
    struct fixture *f = *state;
    const struct invocation plain = {0}, flagged = {.flags[SETTING_THREADS] = "7"};
    assert_int_equal(settings_of(f, plain, "{'threads': 3}").threads, 3);
    setenv("CLASSD_THREADS", "5", 1);
    assert_int_equal(settings_of(f, plain, "{'threads': 3}").threads, 5);
    assert_int_equal(settings_of(f, flagged, "{'threads': 3}").threads, 7);
}

static void an_unknown_variable_is_ignored_but_a_bad_one_is_named(void **state)
{
    struct fixture *f = *state;
    setenv("CLASSD_PORT", "tcp://127.0.0.1:8083", 1);
    assert_ok(f, parse(f, "{}"));
    setenv("CLASSD_CACHE_SIZE", "plenty", 1);
    assert_fails(f, parse(f, "{}"), CLD_INVALID, "CLASSD_CACHE_SIZE: \"plenty\"");
}

static void only_paths_in_the_file_are_relative_to_it(void **state)
{
    struct fixture *f = *state;
    const struct invocation plain = {0}, flagged = {.flags[SETTING_DATA] = "data"};
    assert_string_equal(settings_of(f, plain, "{'data': 'data'}").data, "conf/data");
    assert_string_equal(settings_of(f, plain, "{'data': '/data'}").data, "/data");
    assert_string_equal(settings_of(f, flagged, "{}").data, "data");
}

static void sizes_take_binary_units(void **state)
{
    struct fixture *f = *state;
    const struct invocation plain = {0};
    assert_int_equal(settings_of(f, plain, "{'cache_size': 4096}").cache_size, 4096);
    assert_int_equal(settings_of(f, plain, "{'cache_size': '512m'}").cache_size, 512 * CLD_MIB);
    assert_int_equal(settings_of(f, plain, "{'cache_size': '8 GiB'}").cache_size, 8 * CLD_GIB);
    assert_fails(f, parse(f, "{'cache_size': '17179869184G'}"), CLD_INVALID, "not a size");
    assert_fails(f, parse(f, "{'cache_size': -1}"), CLD_INVALID, "not a size");
}

static void an_address_is_a_port_with_an_optional_host(void **state)
{
    struct fixture *f = *state;
    assert_string_equal(address_of(f, "80"), "127.0.0.1:80");
    assert_string_equal(address_of(f, ":80"), "0.0.0.0:80");
    assert_string_equal(address_of(f, "[::1]:0"), "[::1]:0");
    static const char *const bad[] = {"", "localhost", "localhost:", "localhost:65536", "::1:80"};
    for (size_t i = 0; i < CLD_COUNT_OF(bad); i++)
        assert_string_equal(address_of(f, bad[i]), "refused");
}

static void a_syntax_error_has_a_place_and_a_cure(void **state)
{
    struct fixture *f = *state;
    assert_fails(f, parse(f, "{\n'threads': 1,\n}"), CLD_INVALID, FILE_NAME ":3:1: ");
    assert_contains(f->err.message, "trailing comma");
    assert_fails(f, parse(f, "{'data': 'C:\\data'}"), CLD_INVALID, "write paths with /");
    assert_fails(f, parse(f, "{'threads': 1, 'threads': 2}"), CLD_INVALID, "keep one");
}

static void an_unknown_key_gets_a_suggestion_at_every_level(void **state)
{
    struct fixture *f = *state;
    assert_fails(f, parse(f, "{'lisen': 80}"), CLD_INVALID, "did you mean \"listen\"");
    assert_fails(f, parse(f, "{'namespaces': {'shop': {'loader': {}}}}"), CLD_INVALID,
                 "namespaces.shop: unknown key \"loader\"; did you mean \"loaders\"");
    assert_fails(f, parse(f, SHOP("'app': {'paths': []}")), CLD_INVALID,
                 FILE_NAME ": namespaces.shop.loaders.app: unknown key \"paths\"");
}

static void a_value_of_the_wrong_kind_is_named(void **state)
{
    struct fixture *f = *state;
    assert_fails(f, parse(f, "[]"), CLD_INVALID, "must be an object");
    assert_fails(f, parse(f, "{'threads': true}"), CLD_INVALID, FILE_NAME ": threads: must be");
    assert_fails(f, parse(f, "{'threads': 0}"), CLD_INVALID, "from 1 to");
    assert_fails(f, parse(f, "{'namespaces': []}"), CLD_INVALID, "\"namespaces\" must be");
    assert_fails(f, parse(f, "{'namespaces': {'a': {'loaders': []}}}"), CLD_INVALID,
                 "\"loaders\" must be");
    assert_fails(f, parse(f, SHOP("'app': {'path': ['']}")), CLD_INVALID, "none empty");
}

static void names_and_parents_are_checked_before_any_jar_is_read(void **state)
{
    struct fixture *f = *state;
    assert_ok(f, parse(f, SHOP("'web': {'path': 'absent.jar'}")));
    assert_fails(f, parse(f, "{'namespaces': {'../x': {}}}"), CLD_INVALID, "name a namespace");
    assert_fails(f, parse(f, SHOP("'_jars': {}")), CLD_INVALID, "name a loader");
    assert_fails(f, parse(f, SHOP("'web': {'parent': 'ap'}")), CLD_INVALID,
                 "namespaces.shop.loaders.web: its parent \"ap\"");
}

static void bare_sources_add_the_default_namespace_but_never_replace_it(void **state)
{
    struct fixture *f = *state;
    struct invocation invocation = {0};
    struct config config = {0};
    cld_list_add(&invocation.bare.sources, "a.jar");
    assert_ok(f, parse_into(&config, f, invocation, SHOP("")));
    assert_non_null(config_definition(&config, "shop"));
    assert_non_null(config_definition(&config, "default"));
    config_clear(&config);
    assert_fails(f, parse_into(&config, f, invocation, "{'namespaces': {'default': {}}}"),
                 CLD_INVALID, "would replace it");
    cld_list_clear(&invocation.bare.sources);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_default_is_loopback_with_a_temporary_store),
        TEST(a_flag_beats_a_variable_which_beats_the_file),
        TEST(an_unknown_variable_is_ignored_but_a_bad_one_is_named),
        TEST(only_paths_in_the_file_are_relative_to_it),
        TEST(sizes_take_binary_units),
        TEST(an_address_is_a_port_with_an_optional_host),
        TEST(a_syntax_error_has_a_place_and_a_cure),
        TEST(an_unknown_key_gets_a_suggestion_at_every_level),
        TEST(a_value_of_the_wrong_kind_is_named),
        TEST(names_and_parents_are_checked_before_any_jar_is_read),
        TEST(bare_sources_add_the_default_namespace_but_never_replace_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
