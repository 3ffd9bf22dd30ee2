#include "loader/model/resolve.h"
#include "tests/unit/support/fixture.h"

#define CHILD_FIRST "{'delegation': 'child-first'}"
#define VERSIONS "META-INF/versions/"

static cld_hit served(struct fixture *f, const char *loader, cld_query query)
{
    cld_hit hit;
    bool found = cld_resolve(&hit, loader_named(f, loader), &query, NULL);
    assert_int_equal(found, hit.winner.entry != NULL);
    return hit;
}

static const char *winner(struct fixture *f, const char *loader, const char *name)
{
    cld_hit hit = served(f, loader, (cld_query){.name = name});
    return hit.winner.source ? hit.winner.source->spec->name : "miss";
}

/* The entry's full name. */
static const char *entry_for(struct fixture *f, const char *name, unsigned java)
{
    cld_hit hit = served(f, "app", (cld_query){.name = name, .java = java});
    return hit.winner.entry ? hit.winner.entry->name : "miss";
}

static const char *copies(struct fixture *f, const char *loader, const char *name)
{
    cld_hit hit;
    cld_trace trace = {0};
    cld_resolve(&hit, loader_named(f, loader), &(cld_query){.name = name}, &trace);
    cld_buffer text = {0};
    for (size_t i = 0; i < trace.copy_count; i++)
        cld_buffer_printf(&text, "%s%s", i ? " " : "", trace.copies[i].source->spec->name);
    cld_trace_clear(&trace);
    return keep(f, cld_buffer_take_text(&text));
}

static const char *steps(struct fixture *f, const char *loader, const char *name)
{
    static const char *const kinds[] = {
        [CLD_STEP_TABLE] = "table",
        [CLD_STEP_PARENT] = "parent",
        [CLD_STEP_PARENT_FIRST] = "parent-first",
        [CLD_STEP_PARENT_LAST] = "parent-last",
        [CLD_STEP_PLATFORM] = "platform",
        [CLD_STEP_SOURCES] = "sources",
        [CLD_STEP_SOURCE] = "source",
        [CLD_STEP_PROHIBITED] = "prohibited",
    };
    cld_hit hit;
    cld_trace trace = {0};
    cld_resolve(&hit, loader_named(f, loader), &(cld_query){.name = name}, &trace);
    cld_buffer text = {0};
    for (size_t i = 0; i < trace.step_count; i++)
        cld_buffer_printf(&text, "%s%s:%s", i ? " " : "", trace.steps[i].loader->spec->name,
                          kinds[trace.steps[i].kind]);
    cld_trace_clear(&trace);
    return keep(f, cld_buffer_take_text(&text));
}

static void parents_come_first_and_then_sources_in_order(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "bootstrap", "boot.jar", "A");
    add_jar(f, "ext", "ext.jar", "A", "B");
    add_jar(f, "app", "z.jar", "A", "B", "C");
    add_jar(f, "app", "a.jar", "A", "C", "D");
    freeze(f);
    assert_string_equal(copies(f, "app", "A"), "boot.jar ext.jar z.jar a.jar");
    assert_string_equal(winner(f, "app", "A"), "boot.jar");
    assert_string_equal(winner(f, "app", "B"), "ext.jar");
    assert_string_equal(winner(f, "app", "C"), "z.jar");
    assert_string_equal(winner(f, "app", "D"), "a.jar");
    assert_string_equal(winner(f, "app", "E"), "miss");
}

static void a_loader_sees_neither_children_nor_siblings(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "left", "left.jar", "A");
    add_jar(f, "right", "right.jar", "B");
    freeze(f);
    assert_string_equal(winner(f, "left", "A"), "left.jar");
    assert_string_equal(winner(f, "right", "A"), "miss");
    assert_string_equal(winner(f, "app", "A"), "miss");
}

static void child_first_prefers_its_own_copy_to_all_but_bootstrap(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "bootstrap", "boot.jar", "A");
    add_jar(f, "app", "app.jar", "A", "B", "C");
    add_jar(f, "web", "web.jar", "A", "B");
    configure(f, "web", CHILD_FIRST);
    freeze(f);
    assert_string_equal(copies(f, "web", "A"), "boot.jar web.jar app.jar");
    assert_string_equal(winner(f, "web", "A"), "boot.jar");
    assert_string_equal(winner(f, "web", "B"), "web.jar");
    assert_string_equal(winner(f, "web", "C"), "app.jar");
    assert_string_equal(winner(f, "app", "B"), "app.jar");
}

static void parent_first_covers_a_package_and_those_below_it(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "app", "app.jar", "org/log/A", "org/log/spi/A", "org/logger/A");
    add_jar(f, "web", "web.jar", "org/log/A", "org/log/spi/A", "org/logger/A", "org/log/Own");
    configure(f, "web", "{'delegation': 'child-first', 'parent_first': 'org.log'}");
    freeze(f);
    assert_string_equal(winner(f, "web", "org/log/A"), "app.jar");
    assert_string_equal(winner(f, "web", "org/log/spi/A"), "app.jar");
    assert_string_equal(winner(f, "web", "org/logger/A"), "web.jar");
    assert_string_equal(winner(f, "web", "org/log/Own"), "web.jar");
}

static void classes_in_java_packages_come_only_from_bootstrap(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "bootstrap", "boot.jar", "java/lang/A.class");
    add_jar(f, "app", "app.jar", "java/lang/A.class", "java/lang/B.class", "java/b.txt",
            "javax/B.class");
    freeze(f);
    assert_string_equal(copies(f, "app", "java/lang/A.class"), "boot.jar");
    assert_string_equal(winner(f, "app", "java/lang/B.class"), "miss");
    assert_contains(steps(f, "app", "java/lang/B.class"), "app:prohibited");
    assert_null(
        served(f, "app", (cld_query){.name = "java/lang/B.class", .own = true}).winner.entry);
    assert_string_equal(winner(f, "app", "java/b.txt"), "app.jar");
    assert_string_equal(winner(f, "app", "javax/B.class"), "app.jar");
}

static void own_neither_delegates_nor_mixes_with_delegated_answers(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "ext", "ext.jar", "A", "B");
    add_jar(f, "app", "app.jar", "A");
    freeze(f);
    for (int round = 0; round < 2; round++) {
        cld_hit hit = served(f, "app", (cld_query){.name = "A", .own = true});
        assert_ptr_equal(hit.winner.source, loader_named(f, "app")->sources);
        assert_string_equal(winner(f, "app", "A"), "ext.jar");
    }
    assert_null(served(f, "app", (cld_query){.name = "B", .own = true}).winner.entry);
}

static void a_trace_lists_the_steps_up_to_the_winner(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "app", "app.jar", "A", "B", "p/C");
    add_jar(f, "web", "web.jar", "A");
    configure(f, "web", "{'delegation': 'child-first', 'parent_first': 'p'}");
    freeze(f);
    assert_string_equal(steps(f, "app", "A"),
                        "app:table app:parent ext:table ext:parent bootstrap:table "
                        "bootstrap:sources ext:sources app:source");
    assert_string_equal(steps(f, "web", "A"),
                        "web:table web:platform bootstrap:sources web:source");
    assert_contains(steps(f, "web", "B"), "web:sources web:parent-last app:table");
    assert_contains(steps(f, "web", "p/C"), "web:table web:parent-first app:table");
}

static void the_highest_version_not_above_the_runtime_wins(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "app", "a.jar", MULTI_RELEASE, VERSIONS "17/A", "A", VERSIONS "9/A",
            VERSIONS "11/A");
    freeze(f);
    /* The second round is answered from the table of resolved names. */
    for (int round = 0; round < 2; round++) {
        assert_string_equal(entry_for(f, "A", 0), "A");
        assert_string_equal(entry_for(f, "A", 8), "A");
        assert_string_equal(entry_for(f, "A", 10), VERSIONS "9/A");
        assert_string_equal(entry_for(f, "A", 11), VERSIONS "11/A");
        assert_string_equal(entry_for(f, "A", CLD_MAX_JAVA), VERSIONS "17/A");
    }
}

static void versions_need_the_manifest_switch(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "app", "a.jar", "A", VERSIONS "9/A");
    freeze(f);
    assert_string_equal(entry_for(f, "A", 17), "A");
}

static void only_well_formed_versions_from_8_up_count(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "app", "a.jar", MULTI_RELEASE, VERSIONS "8/A", VERSIONS "7/B", VERSIONS "09/B",
            VERSIONS "9x/B", VERSIONS "65545/B", VERSIONS "9");
    freeze(f);
    assert_string_equal(entry_for(f, "A", 17), VERSIONS "8/A");
    assert_string_equal(entry_for(f, "A", 8), "miss");
    assert_string_equal(entry_for(f, "B", 17), "miss");
}

static void meta_inf_and_directories_are_never_versioned(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "app", "a.jar", MULTI_RELEASE, VERSIONS "9/META-INF/x",
            VERSIONS "9/d/=", VERSIONS "9/=", VERSIONS "9/A");
    freeze(f);
    assert_string_equal(entry_for(f, "META-INF/x", 17), "miss");
    assert_string_equal(entry_for(f, "d/", 17), "miss");
    assert_string_equal(entry_for(f, "", 17), "miss");
    assert_string_equal(entry_for(f, VERSIONS "9/A", 8), VERSIONS "9/A");
}

static void source_order_beats_a_newer_version(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "app", "a.jar", MULTI_RELEASE, "A", VERSIONS "17/B");
    add_jar(f, "app", "b.jar", MULTI_RELEASE, VERSIONS "11/A", "B");
    freeze(f);
    assert_string_equal(entry_for(f, "A", 17), "A");
    assert_string_equal(entry_for(f, "B", 11), "B");
    assert_string_equal(entry_for(f, "B", 17), VERSIONS "17/B");
}

static void an_answer_says_whether_it_varies_by_version(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "ext", "ext.jar", MULTI_RELEASE, VERSIONS "17/A", VERSIONS "17/B");
    add_jar(f, "app", "app.jar", "A", "C");
    freeze(f);
    for (int round = 0; round < 2; round++) {
        assert_true(served(f, "app", (cld_query){.name = "A", .java = 11}).varies);
        assert_true(served(f, "app", (cld_query){.name = "B", .java = 11}).varies);
        assert_false(served(f, "app", (cld_query){.name = "C", .java = 11}).varies);
    }
}

static void a_directory_is_found_only_by_an_entry_of_its_own(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "app", "a.jar", "d/=", "implied/f");
    freeze(f);
    assert_string_equal(entry_for(f, "d", 0), "d/");
    assert_string_equal(entry_for(f, "d/", 0), "d/");
    assert_string_equal(entry_for(f, "implied", 0), "miss");
    assert_string_equal(entry_for(f, "implied/", 0), "miss");
}

static void a_file_beats_the_directory_of_its_name(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "app", "a.jar", "d", "d/=", "e/=", "e");
    freeze(f);
    for (int round = 0; round < 2; round++) {
        assert_string_equal(entry_for(f, "d", 0), "d");
        assert_string_equal(entry_for(f, "d/", 0), "d/");
        assert_string_equal(entry_for(f, "e/", 0), "e/");
        assert_string_equal(entry_for(f, "e", 0), "e");
    }
}

static void names_match_literally(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "app", "a.jar", "d/f", "/abs");
    freeze(f);
    assert_string_equal(winner(f, "app", "d/f"), "a.jar");
    assert_string_equal(winner(f, "app", "/abs"), "a.jar");
    static const char *const others[] = {"",     "./d/f", "d//f", "d/../d/f", "d/f/",
                                         "/d/f", "D/f",   "d\\f", "abs"};
    for (size_t i = 0; i < CLD_COUNT_OF(others); i++)
        assert_string_equal(winner(f, "app", others[i]), "miss");
}

static void the_last_duplicate_in_a_jar_wins_and_counts_once(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "app", "a.jar", "A=1", "B", "A=2");
    freeze(f);
    const cld_jar *jar = loader_named(f, "app")->sources[0].jar;
    assert_ptr_equal(served(f, "app", (cld_query){.name = "A"}).winner.entry, &jar->entries[2]);
    assert_string_equal(copies(f, "app", "A"), "a.jar");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(parents_come_first_and_then_sources_in_order),
        TEST(a_loader_sees_neither_children_nor_siblings),
        TEST(child_first_prefers_its_own_copy_to_all_but_bootstrap),
        TEST(parent_first_covers_a_package_and_those_below_it),
        TEST(classes_in_java_packages_come_only_from_bootstrap),
        TEST(own_neither_delegates_nor_mixes_with_delegated_answers),
        TEST(a_trace_lists_the_steps_up_to_the_winner),
        TEST(the_highest_version_not_above_the_runtime_wins),
        TEST(versions_need_the_manifest_switch),
        TEST(only_well_formed_versions_from_8_up_count),
        TEST(meta_inf_and_directories_are_never_versioned),
        TEST(source_order_beats_a_newer_version),
        TEST(an_answer_says_whether_it_varies_by_version),
        TEST(a_directory_is_found_only_by_an_entry_of_its_own),
        TEST(a_file_beats_the_directory_of_its_name),
        TEST(names_match_literally),
        TEST(the_last_duplicate_in_a_jar_wins_and_counts_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
