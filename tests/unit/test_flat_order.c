#include <jansson.h>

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

/* A jar is a list of its name and its entries. */
static void add_listed_jar(struct fixture *f, const char *loader, const json_t *jar)
{
    const char *words[16] = {0};
    assert_in_range(json_array_size(jar), 1, CLD_COUNT_OF(words) - 1);
    for (size_t i = 0; i < json_array_size(jar); i++)
        words[i] = json_string_value(json_array_get(jar, i));
    add_jar_of(f, loader, words[0], words + 1);
}

/* Returns the name of the last loader, which is the one in question. */
static const char *add_listed_loaders(struct fixture *f, const json_t *loaders)
{
    const char *name = NULL;
    for (size_t i = 0; i < json_array_size(loaders); i++) {
        const json_t *loader = json_array_get(loaders, i), *jars = json_object_get(loader, "jars");
        name = json_string_value(json_object_get(loader, "name"));
        for (size_t j = 0; j < json_array_size(jars); j++)
            add_listed_jar(f, name, json_array_get(jars, j));
        configure(f, name, keep(f, json_dumps(loader, 0)));
    }
    return name;
}

static void each_case_shared_with_the_launcher_gets_its_order(void **state)
{
    struct fixture *f = *state;
    json_t *cases = json_load_file(FLAT_ORDER_CASES, 0, NULL);
    assert_true(json_array_size(cases) > 0);
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *each = json_array_get(cases, i);
        const char *loader = add_listed_loaders(f, json_object_get(each, "loaders"));
        freeze(f);
        const char *expected = json_string_value(json_object_get(each, "order"));
        const char *found = loader_named(f, loader)->flat.conflict ? "none" : flat(f, loader);
        if (strcmp(found, expected) != 0)
            fail_msg("%s: expected %s, found %s", json_string_value(json_object_get(each, "case")),
                     expected, found);
    }
    json_decref(cases);
}

static void a_conflict_names_the_demands_of_its_cycle_and_no_others(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "app", "lib", "p/A", "p/B", "q/A");
    add_jar(f, "web", "bystander", "p/B");
    add_jar(f, "web", "web", "p/A", "q/A");
    configure(f, "web", P_IS_PARENT_FIRST);
    freeze(f);
    assert_contains(flat(f, "web"), "p/A needs lib (app) before web (web)");
    assert_contains(flat(f, "web"), "q/A needs web (web) before lib (app)");
    assert_null(strstr(flat(f, "web"), "bystander"));
    assert_string_equal(flat(f, "app"), "lib");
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
        TEST(each_case_shared_with_the_launcher_gets_its_order),
        TEST(a_conflict_names_the_demands_of_its_cycle_and_no_others),
        TEST(any_flat_order_has_the_winners_of_its_hierarchy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
