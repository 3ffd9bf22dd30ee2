#include <pthread.h>

#include "loader/archive/cache.h"
#include "tests/unit/support/dice.h"
#include "tests/unit/support/fixture.h"

enum {
    SLOTS = 32,
    ENTRY_BYTES = 10000,
    ROOM_FOR_THREE = 3 * ENTRY_BYTES + ENTRY_BYTES / 2,
};

struct rig {
    cld_cache *cache;
    cld_cache_slot slots[SLOTS];
};

/* An entry is filled with the number of its slot. */
static void put(struct rig *rig, size_t slot, size_t size)
{
    cld_bytes *bytes = cld_bytes_new(size);
    memset(bytes->data, (int)slot, size);
    cld_cache_put(rig->cache, &rig->slots[slot], bytes);
    cld_bytes_release(&bytes);
}

/* Counts as a use. */
static bool has(struct rig *rig, size_t slot)
{
    cld_bytes *bytes = cld_cache_get(rig->cache, &rig->slots[slot]);
    bool found = bytes != NULL;
    cld_bytes_release(&bytes);
    return found;
}

static void fill(struct rig *rig)
{
    *rig = (struct rig){.cache = cld_cache_new(ROOM_FOR_THREE)};
    for (size_t slot = 0; slot < 3; slot++)
        put(rig, slot, ENTRY_BYTES);
}

static void clear(struct rig *rig)
{
    cld_cache_drop(rig->cache, rig->slots, SLOTS);
    assert_int_equal(cld_cache_measure(rig->cache).bytes, 0);
    assert_int_equal(cld_cache_measure(rig->cache).entries, 0);
    cld_cache_free(rig->cache);
}

static void the_oldest_entries_make_room_within_the_budget(void **state)
{
    (void)state;
    struct rig rig;
    fill(&rig);
    put(&rig, 3, 2 * ENTRY_BYTES);
    assert_false(has(&rig, 0));
    assert_false(has(&rig, 1));
    assert_true(has(&rig, 2));
    cld_cache_usage usage = cld_cache_measure(rig.cache);
    assert_in_range(usage.bytes, 3 * ENTRY_BYTES + 1, ROOM_FOR_THREE);
    assert_int_equal(usage.entries, 2);
    assert_int_equal(usage.evictions, 2);
    assert_int_equal(usage.fills, 4);
    assert_int_equal(usage.hits, 1);
    clear(&rig);
}

static void leave_alone(cld_derived *derived)
{
    (void)derived;
}

static bool is_same(const cld_derived *derived, const void *wanted)
{
    return derived == wanted;
}

static void what_is_derived_lasts_until_it_is_replaced_or_its_entry_goes(void **state)
{
    (void)state;
    struct rig rig;
    fill(&rig);
    cld_derived first = {1, leave_alone}, second = {1, leave_alone};
    uint64_t before = cld_cache_measure(rig.cache).bytes;
    cld_cache_put_derived(rig.cache, &rig.slots[0], &first);
    cld_cache_put_derived(rig.cache, &rig.slots[0], &second);
    assert_int_equal(cld_cache_measure(rig.cache).bytes, before + CLD_DERIVED_BYTES);
    assert_int_equal(first.references, 1);
    assert_null(cld_cache_get_derived(rig.cache, &rig.slots[0], is_same, &first));
    assert_ptr_equal(cld_cache_get_derived(rig.cache, &rig.slots[0], is_same, &second), &second);
    assert_int_equal(cld_cache_measure(rig.cache).hits, 1);
    put(&rig, 3, 3 * ENTRY_BYTES);
    assert_int_equal(second.references, 2);
    clear(&rig);
}

static void what_is_derived_needs_an_entry_and_evicts_none(void **state)
{
    (void)state;
    struct rig rig = {.cache = cld_cache_new(ENTRY_BYTES + CLD_DERIVED_BYTES)};
    put(&rig, 0, ENTRY_BYTES);
    cld_derived derived = {1, leave_alone};
    cld_cache_put_derived(rig.cache, &rig.slots[0], &derived);
    cld_cache_put_derived(rig.cache, &rig.slots[1], &derived);
    assert_int_equal(derived.references, 1);
    assert_true(has(&rig, 0));
    clear(&rig);
}

static void a_used_entry_gets_a_second_chance(void **state)
{
    (void)state;
    struct rig rig;
    fill(&rig);
    assert_true(has(&rig, 0));
    put(&rig, 3, ENTRY_BYTES);
    assert_false(has(&rig, 1));
    assert_true(has(&rig, 0));
    clear(&rig);
}

static void a_used_entry_gets_no_third_chance(void **state)
{
    (void)state;
    struct rig rig;
    fill(&rig);
    assert_true(has(&rig, 0));
    for (size_t slot = 3; slot < 6; slot++)
        put(&rig, slot, ENTRY_BYTES);
    assert_false(has(&rig, 0));
    clear(&rig);
}

static void an_entry_beyond_the_budget_evicts_nothing(void **state)
{
    (void)state;
    struct rig rig;
    fill(&rig);
    put(&rig, 3, ROOM_FOR_THREE);
    assert_false(has(&rig, 3));
    assert_int_equal(cld_cache_measure(rig.cache).entries, 3);
    clear(&rig);
}

static void filling_a_slot_twice_costs_nothing(void **state)
{
    (void)state;
    struct rig rig;
    fill(&rig);
    uint64_t before = cld_cache_measure(rig.cache).bytes;
    put(&rig, 2, ENTRY_BYTES);
    assert_int_equal(cld_cache_measure(rig.cache).bytes, before);
    assert_true(has(&rig, 0));
    clear(&rig);
}

static void held_bytes_outlive_their_eviction_and_the_cache(void **state)
{
    struct fixture *f = *state;
    struct rig rig;
    fill(&rig);
    cld_bytes *held = cld_cache_get(rig.cache, &rig.slots[1]);
    put(&rig, 3, 3 * ENTRY_BYTES);
    assert_false(has(&rig, 1));
    clear(&rig);
    assert_int_equal(held->references, 1);
    assert_memory_equal(held->data, repeated(f, 1, ENTRY_BYTES), ENTRY_BYTES);
    cld_bytes_release(&held);
}

struct reader {
    pthread_t thread;
    struct rig *rig;
    struct dice dice;
    unsigned faults;
    unsigned hits;
};

static void *read_at_random(void *argument)
{
    struct reader *reader = argument;
    struct rig *rig = reader->rig;
    for (int i = 0; i < 20000; i++) {
        size_t slot = roll(&reader->dice, SLOTS);
        cld_bytes *bytes = cld_cache_get(rig->cache, &rig->slots[slot]);
        if (bytes) {
            reader->hits++;
            reader->faults += (size_t)bytes->data[bytes->size - 1] != slot;
        } else {
            put(rig, slot, ENTRY_BYTES / 5);
        }
        cld_bytes_release(&bytes);
        if (i % 100 == 0)
            reader->faults += cld_cache_measure(rig->cache).bytes > ROOM_FOR_THREE;
    }
    return NULL;
}

static void threads_get_their_own_bytes_while_others_evict(void **state)
{
    (void)state;
    struct rig rig;
    struct reader readers[4];
    fill(&rig);
    for (size_t i = 0; i < CLD_COUNT_OF(readers); i++) {
        readers[i] = (struct reader){.rig = &rig, .dice = {i}};
        assert_int_equal(pthread_create(&readers[i].thread, NULL, read_at_random, &readers[i]), 0);
    }
    unsigned faults = 0, hits = 0;
    for (size_t i = 0; i < CLD_COUNT_OF(readers); i++) {
        pthread_join(readers[i].thread, NULL);
        faults += readers[i].faults;
        hits += readers[i].hits;
    }
    assert_int_equal(faults, 0);
    assert_int_equal(cld_cache_measure(rig.cache).hits, hits);
    assert_true(hits > 0 && cld_cache_measure(rig.cache).evictions > 0);
    clear(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_oldest_entries_make_room_within_the_budget),
        TEST(what_is_derived_lasts_until_it_is_replaced_or_its_entry_goes),
        TEST(what_is_derived_needs_an_entry_and_evicts_none),
        TEST(a_used_entry_gets_a_second_chance),
        TEST(a_used_entry_gets_no_third_chance),
        TEST(an_entry_beyond_the_budget_evicts_nothing),
        TEST(filling_a_slot_twice_costs_nothing),
        TEST(held_bytes_outlive_their_eviction_and_the_cache),
        TEST(threads_get_their_own_bytes_while_others_evict),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
