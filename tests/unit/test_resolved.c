/* The table of resolved names, as seen through cld_resolve. */
#include <pthread.h>
#include <stdio.h>

#include "loader/model/resolve.h"
#include "tests/unit/support/fixture.h"

enum {
    MANY = 40000 /* More names than the largest table has places. */
};

static bool serve(const cld_loader *loader, const char *name)
{
    cld_hit hit;
    return cld_resolve(&hit, loader, &(cld_query){.name = name}, NULL);
}

static bool is_remembered(const cld_loader *loader, const char *name)
{
    cld_hit hit;
    cld_trace trace = {0};
    cld_resolve(&hit, loader, &(cld_query){.name = name}, &trace);
    assert_int_equal(trace.steps[0].kind, CLD_STEP_TABLE);
    bool remembered = trace.steps[0].hit;
    cld_trace_clear(&trace);
    return remembered;
}

static void serving_fills_the_tables_from_the_asked_loader_to_the_definer(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "ext", "ext.jar", "A", "B");
    freeze(f);
    assert_true(serve(loader_named(f, "app"), "A"));
    assert_true(is_remembered(loader_named(f, "app"), "A"));
    assert_true(is_remembered(loader_named(f, "ext"), "A"));
    assert_false(is_remembered(loader_named(f, "bootstrap"), "A"));
    assert_false(is_remembered(loader_named(f, "app"), "B"));
}

static void tracing_never_fills_a_table(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "ext", "ext.jar", "A");
    freeze(f);
    for (int round = 0; round < 2; round++) {
        assert_false(is_remembered(loader_named(f, "app"), "A"));
        assert_false(is_remembered(loader_named(f, "ext"), "A"));
    }
}

static void a_miss_is_not_remembered(void **state)
{
    struct fixture *f = *state;
    freeze(f);
    assert_false(serve(loader_named(f, "app"), "A"));
    assert_false(is_remembered(loader_named(f, "app"), "A"));
}

static void a_trace_finds_every_copy_of_a_remembered_name(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "ext", "ext.jar", "A");
    add_jar(f, "app", "app.jar", "A");
    freeze(f);
    assert_true(serve(loader_named(f, "app"), "A"));
    cld_hit hit;
    cld_trace trace = {0};
    assert_true(cld_resolve(&hit, loader_named(f, "app"), &(cld_query){.name = "A"}, &trace));
    assert_int_equal(trace.copy_count, 2);
    assert_string_equal(hit.winner.source->spec->name, "ext.jar");
    cld_trace_clear(&trace);
}

static void a_memory_under_the_same_hash_is_not_taken_for_another_name(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "app", "app.jar", "A");
    freeze(f);
    const cld_loader *app = loader_named(f, "app");
    cld_index_key key = cld_index_key_of("A");
    cld_memory of_a = {.loader = (unsigned)(app - f->snapshot->loaders),
                       .candidate = cld_index_find(&app->index, &key).number,
                       .java = CLD_ANY_JAVA};
    cld_resolved_put(&app->resolved, key.hash, of_a);
    cld_resolved_put(&app->resolved, cld_index_key_of("B").hash, of_a);
    assert_true(is_remembered(app, "A"));
    assert_false(serve(app, "B"));
}

/* Names are numbers. ext has every third, and app has them all. */
static void add_numbers(struct fixture *f, const char *loader, unsigned step)
{
    struct zip_builder zip = {0};
    for (unsigned i = 0; i < MANY; i += step) {
        char name[16];
        snprintf(name, sizeof name, "%u", i);
        zip_builder_add(&zip, (struct zip_member){.name = name, .text = ""});
    }
    add_zip(f, loader, "numbers.jar", &zip);
}

static void a_table_forgets_nothing_as_it_grows(void **state)
{
    enum {
        FEW = 600
    };
    struct fixture *f = *state;
    add_numbers(f, "app", 1);
    freeze(f);
    const cld_loader *app = loader_named(f, "app");
    for (unsigned i = 0; i < FEW; i++)
        assert_true(serve(app, keep(f, cld_format("%u", i))));
    for (unsigned i = 0; i < FEW; i++)
        assert_true(is_remembered(app, keep(f, cld_format("%u", i))));
    assert_int_equal(cld_resolved_count(&app->resolved), FEW);
}

struct client {
    pthread_t thread;
    const cld_loader *app;
    unsigned faults;
};

static void *serve_every_number(void *argument)
{
    struct client *client = argument;
    for (unsigned i = 0; i < 2 * MANY; i++) {
        char name[16];
        cld_hit hit;
        unsigned number = i % MANY;
        snprintf(name, sizeof name, "%u", number);
        client->faults +=
            !cld_resolve(&hit, client->app, &(cld_query){.name = name}, NULL) ||
            strcmp(hit.winner.entry->name, name) != 0 ||
            hit.winner.source->loader != (number % 3 ? client->app : client->app->parent);
    }
    return NULL;
}

static void a_table_that_threads_overflow_forgets_but_never_errs(void **state)
{
    struct fixture *f = *state;
    add_numbers(f, "ext", 3);
    add_numbers(f, "app", 1);
    freeze(f);
    const cld_loader *app = loader_named(f, "app");
    struct client clients[3];
    for (size_t i = 0; i < CLD_COUNT_OF(clients); i++) {
        clients[i] = (struct client){.app = app};
        assert_int_equal(pthread_create(&clients[i].thread, NULL, serve_every_number, &clients[i]),
                         0);
    }
    unsigned faults = 0, remembered = 0;
    for (size_t i = 0; i < CLD_COUNT_OF(clients); i++) {
        pthread_join(clients[i].thread, NULL);
        faults += clients[i].faults;
    }
    assert_int_equal(faults, 0);

    for (unsigned i = 0; i < MANY; i++)
        remembered += is_remembered(app, keep(f, cld_format("%u", i)));
    assert_in_range(remembered, MANY / 4, MANY - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(serving_fills_the_tables_from_the_asked_loader_to_the_definer),
        TEST(tracing_never_fills_a_table),
        TEST(a_miss_is_not_remembered),
        TEST(a_trace_finds_every_copy_of_a_remembered_name),
        TEST(a_memory_under_the_same_hash_is_not_taken_for_another_name),
        TEST(a_table_forgets_nothing_as_it_grows),
        TEST(a_table_that_threads_overflow_forgets_but_never_errs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
