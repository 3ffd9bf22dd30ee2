/* Two stores of one folder that have the same jar. */
#include "loader/archive/entry.h"
#include "tests/unit/support/fixture.h"

struct pair {
    cld_store *other;
    cld_digest digest;
    const cld_jar *ours, *theirs;
};

static struct pair open_pair(struct fixture *f)
{
    add_jar(f, "app", "a.jar", "x=shared");
    struct pair pair = {.other = cld_store_new(f->folder, "other"),
                        .digest = f->description.loaders[0].sources[0].blob.digest};
    assert_false(cld_store_holds(pair.other, &pair.digest));
    assert_true(cld_store_adopt(pair.other, &pair.digest));
    assert_ok(f, cld_store_acquire_jar(&pair.theirs, pair.other, &pair.digest, &f->err));
    assert_ok(f, cld_store_acquire_jar(&pair.ours, f->store, &pair.digest, &f->err));
    return pair;
}

static void close_theirs(struct pair *pair)
{
    cld_store_release_jar(pair->other, &pair->digest);
    cld_store_remove_added(pair->other);
    assert_false(cld_store_holds(pair->other, &pair->digest));
    cld_store_free(pair->other);
}

static const char *read_text(struct fixture *f, const cld_jar *jar)
{
    cld_bytes *bytes = NULL;
    assert_ok(f, cld_entry_read(&bytes, jar, jar->entries, &f->err));
    return keep_bytes(f, &bytes);
}

static void they_hold_its_entries_and_cached_bytes_once(void **state)
{
    struct fixture *f = *state;
    struct pair pair = open_pair(f);
    assert_ptr_equal(pair.ours->entries, pair.theirs->entries);
    assert_string_equal(read_text(f, pair.ours), "shared");
    assert_string_equal(read_text(f, pair.theirs), "shared");
    assert_int_equal(cld_cache_measure(f->folder->cache).entries, 1);
    close_theirs(&pair);
    cld_store_release_jar(f->store, &pair.digest);
    assert_int_equal(cld_cache_measure(f->folder->cache).entries, 0);
}

static void what_only_the_other_has_read_is_not_found_in_the_cache(void **state)
{
    struct fixture *f = *state;
    struct pair pair = open_pair(f);
    read_text(f, pair.theirs);
    assert_ok(f, cld_entry_verify(pair.ours, pair.ours->entries, &f->err));
    assert_null(cld_entry_cached(pair.ours, pair.ours->entries));
    close_theirs(&pair);
    cld_store_release_jar(f->store, &pair.digest);
}

static void a_jar_outlasts_the_store_and_the_file_that_it_was_first_opened_from(void **state)
{
    struct fixture *f = *state;
    struct pair pair = open_pair(f);
    close_theirs(&pair);
    assert_string_equal(read_text(f, pair.ours), "shared");
    cld_store_release_jar(f->store, &pair.digest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(they_hold_its_entries_and_cached_bytes_once),
        TEST(what_only_the_other_has_read_is_not_found_in_the_cache),
        TEST(a_jar_outlasts_the_store_and_the_file_that_it_was_first_opened_from),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
