/* A loader's index, against a plain scan of its jars. */
#include "tests/unit/support/fixture.h"

enum {
    JARS = 9,
    NAMES = 3000,
};

/* Names are numbers, and jar N has the multiples of N. The first, a middle and the last are empty.
 */
static bool jar_has(unsigned jar, unsigned name)
{
    return jar % 4 != 0 && name % jar == 0;
}

static const cld_index *index_of_multiples(struct fixture *f)
{
    for (unsigned jar = 0; jar < JARS; jar++) {
        struct zip_builder zip = {0};
        for (unsigned name = 0; name < NAMES; name++)
            if (jar_has(jar, name))
                zip_builder_add(
                    &zip, (struct zip_member){.name = keep(f, cld_format("%u", name)), .text = ""});
        add_zip(f, "app", keep(f, cld_format("%u.jar", jar)), &zip);
    }
    freeze(f);
    return &loader_named(f, "app")->index;
}

static void a_lookup_meets_just_the_sources_that_have_the_name_in_order(void **state)
{
    struct fixture *f = *state;
    const cld_index *index = index_of_multiples(f);
    for (unsigned name = 0; name < 2 * NAMES; name++) {
        cld_index_key key = cld_index_key_of(keep(f, cld_format("%u", name)));
        cld_candidate found = cld_index_find(index, &key);
        for (unsigned jar = 0; name < NAMES && jar < JARS; jar++) {
            if (!jar_has(jar, name))
                continue;
            assert_int_equal(found.source, jar);
            assert_string_equal(found.entry->name, key.text);
            cld_candidate next = cld_index_next(index, &found, &key);
            assert_int_equal(cld_index_is_last(index, &found), next.entry == NULL);
            found = next;
        }
        assert_null(found.entry);
    }
}

static void a_walk_meets_every_candidate_under_its_number(void **state)
{
    const cld_index *index = index_of_multiples(*state);
    unsigned candidates = 0, names = 0;
    for (cld_candidate walked = {0}; cld_index_walk(index, &walked); candidates++) {
        cld_candidate numbered = cld_index_at(index, walked.number);
        assert_ptr_equal(numbered.entry, walked.entry);
        assert_int_equal(numbered.source, walked.source);
        names += cld_index_is_last(index, &walked);
    }
    assert_int_equal(candidates, index->candidate_count);
    assert_int_equal(names, NAMES);
}

static void a_versioned_entry_is_walked_under_both_its_names(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "app", "a.jar", MULTI_RELEASE, "A", "META-INF/versions/11/A");
    freeze(f);
    cld_list names = {0};
    for (cld_candidate walked = {0}; cld_index_walk(&loader_named(f, "app")->index, &walked);)
        cld_list_adopt(&names, cld_format("%s@%u", cld_candidate_name(&walked), walked.version));
    assert_string_equal(spaced(f, &names),
                        "A@11 META-INF/versions/11/A@0 A@0 META-INF/MANIFEST.MF@0");
    cld_list_clear(&names);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_lookup_meets_just_the_sources_that_have_the_name_in_order),
        TEST(a_walk_meets_every_candidate_under_its_number),
        TEST(a_versioned_entry_is_walked_under_both_its_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
