#include "loader/model/flat_order.h"
#include "tests/unit/support/dice.h"
#include "tests/unit/support/fixture.h"

#define P_IS_PARENT_FIRST "{'delegation': 'child-first', 'parent_first': 'p'}"

static const char *flat(struct fixture *f, const char *loader)
{
    const cld_flat_order *order = &loader_named(f, loader)->flat;
    if (order->conflict)
        return order->conflict;
    cld_buffer text = {0};
    for (size_t i = 0; i < order->count; i++)
        cld_buffer_printf(&text, "%s%s", i ? " " : "", order->sources[i]->spec->name);
    return keep(f, cld_buffer_take_text(&text));
}

static void the_flat_order_is_the_search_order(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "bootstrap", "boot", "A");
    add_jar(f, "app", "z", "A");
    add_jar(f, "app", "a", "A");
    add_jar(f, "web", "web", "A");
    add_jar(f, "page", "page", "A");
    configure(f, "web", "{'delegation': 'child-first'}");
    configure(f, "page", "{'parent': 'web'}");
    freeze(f);
    assert_string_equal(flat(f, "app"), "boot z a");
    assert_string_equal(flat(f, "page"), "boot web z a page");
}

static void parent_first_moves_only_the_jars_that_must_win(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "app", "lib", "q/A");
    add_jar(f, "app", "log", "p/A");
    add_jar(f, "web", "web", "p/A", "q/A");
    configure(f, "web", P_IS_PARENT_FIRST);
    freeze(f);
    assert_string_equal(flat(f, "web"), "log web lib");
}

static void jars_that_must_each_precede_the_other_are_a_conflict(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "app", "lib", "p/A", "q/A");
    add_jar(f, "web", "web", "p/A", "q/A");
    configure(f, "web", P_IS_PARENT_FIRST);
    freeze(f);
    assert_contains(flat(f, "web"), "p/A needs lib (app) before web (web)");
    assert_contains(flat(f, "web"), "q/A needs web (web) before lib (app)");
    assert_string_equal(flat(f, "app"), "lib");
}

static void a_conflict_on_one_java_version_is_a_conflict(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "app", "lib", "p/A", "q/A");
    add_jar(f, "web", "web", MULTI_RELEASE, "p/A", "META-INF/versions/17/q/A");
    configure(f, "web", P_IS_PARENT_FIRST);
    freeze(f);
    assert_contains(flat(f, "web"), "q/A needs web");
}

static void manifests_directories_and_joined_files_cause_no_conflict(void **state)
{
    struct fixture *f = *state;
    const char *manifest = CLD_MANIFEST_NAME "=A: 1\n";
    add_jar(f, "app", "lib", "p/A", manifest, "q/=", "META-INF/services/S");
    add_jar(f, "web", "web", "p/A", manifest, "q/=", "META-INF/services/S");
    configure(f, "web", P_IS_PARENT_FIRST);
    freeze(f);
    assert_string_equal(flat(f, "web"), "lib web");
}

static const char *const names[] = {"p/A", "p/B", "q/A", "q/B", "r/A", "r/B"};

static void add_random_loader(struct fixture *f, struct dice *dice, const char *loader)
{
    static const char *const settings[] = {
        "{}",
        "{'delegation': 'child-first'}",
        P_IS_PARENT_FIRST,
        "{'delegation': 'child-first', 'parent_first': ['q', 'r']}",
    };
    configure(f, loader, PICK(dice, settings));
    for (size_t left = 1 + roll(dice, 2); left > 0; left--) {
        const char *entries[4] = {0};
        for (size_t count = 1 + roll(dice, 3); count > 0; count--)
            entries[count - 1] = PICK(dice, names);
        add_jar_of(f, loader, keep(f, cld_format("%s%zu", loader, left)), entries);
    }
}

static const cld_source *first_with(const cld_flat_order *order, const char *name)
{
    for (size_t i = 0; i < order->count; i++)
        if (cld_jar_find(order->sources[i]->jar, name))
            return order->sources[i];
    return NULL;
}

static void any_flat_order_has_the_winners_of_its_hierarchy(void **state)
{
    struct fixture *f = *state;
    struct dice dice = {1};
    unsigned conflicts = 0;
    for (int round = 0; round < 150; round++) {
        add_random_loader(f, &dice, "ext");
        add_random_loader(f, &dice, "app");
        add_random_loader(f, &dice, "web");
        freeze(f);
        const cld_loader *web = loader_named(f, "web");
        if (web->flat.conflict) {
            conflicts++;
            continue;
        }
        assert_int_equal(web->flat.count, f->snapshot->source_count);
        for (size_t i = 0; i < CLD_COUNT_OF(names); i++) {
            cld_hit hit;
            cld_resolve(&hit, web, &(cld_query){.name = names[i]}, NULL);
            assert_ptr_equal(first_with(&web->flat, names[i]), hit.winner.source);
        }
    }
    assert_in_range(conflicts, 1, 75);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_flat_order_is_the_search_order),
        TEST(parent_first_moves_only_the_jars_that_must_win),
        TEST(jars_that_must_each_precede_the_other_are_a_conflict),
        TEST(a_conflict_on_one_java_version_is_a_conflict),
        TEST(manifests_directories_and_joined_files_cause_no_conflict),
        TEST(any_flat_order_has_the_winners_of_its_hierarchy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
