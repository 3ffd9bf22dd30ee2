#include <pthread.h>

#include "loader/archive/entry.h"
#include "loader/pack/build.h"
#include "tests/unit/support/fixture.h"

static const cld_jar *first_jar(struct fixture *f, const char *loader)
{
    return loader_named(f, loader)->sources[0].jar;
}

static const char *id_of(struct fixture *f, const char *first, const char *second,
                         const char *settings)
{
    add_jar(f, "web", "a.jar", first);
    add_jar(f, "web", "b.jar", second);
    configure(f, "web", settings);
    freeze(f);
    return keep(f, cld_copy_text(f->snapshot->id.hex));
}

/* If this changes, every pinned URL stops working. */
static void a_snapshot_keeps_its_id(void **state)
{
    struct fixture *f = *state;
    assert_string_equal(id_of(f, "a", "b", "{'delegation': 'child-first', 'parent_first': 'p'}"),
                        "5bf6dec52efe10ee502e4251be3b8782260c1d2e08741214e3c5f45b158f8591");
    cld_digest digest = cld_digest_of(f->snapshot->text->data, f->snapshot->text->size);
    assert_string_equal(digest.hex, f->snapshot->id.hex);
}

static void the_id_follows_every_content_and_setting(void **state)
{
    struct fixture *f = *state;
    const char *id = id_of(f, "a", "b", "{}");
    assert_string_equal(id, id_of(f, "a", "b", "{}"));
    assert_string_not_equal(id, id_of(f, "a", "b=changed", "{}"));
    assert_string_not_equal(id, id_of(f, "a", "b", "{'parent': 'ext'}"));
    assert_string_not_equal(id, id_of(f, "a", "b", "{'delegation': 'child-first'}"));
    assert_string_not_equal(id, id_of(f, "a", "b", "{'merge': '*.conf'}"));
    assert_string_not_equal(id, id_of(f, "a", "b", "{'main': 'Main'}"));
}

static void equal_bytes_are_one_jar_under_any_name_and_loader(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "ext", "a.jar", "x=same");
    add_jar(f, "app", "b.jar", "x=same");
    freeze(f);
    assert_ptr_equal(first_jar(f, "ext"), first_jar(f, "app"));
}

static void the_next_snapshot_inherits_jars_and_their_cached_bytes(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "app", "a.jar", "x=same");
    freeze(f);
    const cld_jar *jar = first_jar(f, "app");
    cld_bytes *bytes = NULL;
    assert_ok(f, cld_entry_read(&bytes, jar, jar->entries, &f->err));
    cld_bytes_release(&bytes);

    add_jar(f, "ext", "a.jar", "x=same");
    freeze(f);
    assert_ptr_equal(first_jar(f, "ext"), jar);
    bytes = cld_entry_cached(jar, jar->entries);
    assert_string_equal(keep_bytes(f, &bytes), "same");

    freeze(f);
    assert_int_equal(cld_cache_measure(f->folder->cache).bytes, 0);
}

static void a_held_snapshot_outlives_its_replacement(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "app", "a.jar", "x=old");
    freeze(f);
    cld_snapshot *held = cld_snapshot_acquire(f->snapshot);
    const cld_jar *jar = first_jar(f, "app");
    freeze(f);
    cld_bytes *bytes = NULL;
    assert_ok(f, cld_entry_read(&bytes, jar, jar->entries, &f->err));
    cld_snapshot_release(&held);
    assert_null(held);
    assert_string_equal(keep_bytes(f, &bytes), "old");
}

static void a_source_is_found_by_digest_and_name_together(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "app", "a.jar", "x");
    add_jar(f, "app", "b c+.jar", "x");
    freeze(f);
    const cld_source *source = &loader_named(f, "app")->sources[1];
    const cld_digest *digest = &source->spec->blob.digest;
    assert_ptr_equal(cld_snapshot_source(f->snapshot, digest, "b c+.jar"), source);
    assert_null(cld_snapshot_source(f->snapshot, digest, "a.jar"));
    assert_string_equal(source->escaped_name, "b%20c+.jar");
}

static void an_unknown_loader_is_answered_with_the_known_ones(void **state)
{
    struct fixture *f = *state;
    freeze(f);
    const cld_loader *loader;
    assert_fails(f, cld_snapshot_require_loader(&loader, f->snapshot, "web", &f->err),
                 CLD_NOT_FOUND, "bootstrap, ext, app");
}

/* The fixture's teardown asserts that the failed build has released its jars. */
static cld_status build_with_second_source(struct fixture *f, bool exists)
{
    add_jar(f, "app", "a.jar", "x");
    cld_loader_spec *app = cld_description_find(&f->description, "app");
    cld_blob blob = {exists ? app->sources[0].blob.digest : cld_digest_of("", 0), 1};
    cld_loader_spec_add_source(app, "b.jar", blob, NULL);
    assert_ok(f, cld_description_settle(&f->description, &f->err));
    return cld_snapshot_build(&f->snapshot, &f->description, f->store, &f->err);
}

static void a_missing_or_missized_blob_fails_the_build(void **state)
{
    struct fixture *f = *state;
    assert_fails(f, build_with_second_source(f, false), CLD_NOT_FOUND, "loaders.app: b.jar");
    assert_fails(f, build_with_second_source(f, true), CLD_CORRUPT, "where 1 are expected");
    assert_null(f->snapshot);
}

struct borrower {
    pthread_t thread;
    cld_store *store;
    cld_digest digest;
    unsigned faults;
};

static void *borrow_repeatedly(void *argument)
{
    struct borrower *borrower = argument;
    for (int i = 0; i < 200; i++) {
        const cld_jar *jar = NULL;
        cld_bytes *bytes = NULL;
        cld_error err;
        if (cld_store_acquire_jar(&jar, borrower->store, &borrower->digest, &err) == CLD_OK) {
            cld_entry_read(&bytes, jar, jar->entries, &err);
            cld_store_release_jar(borrower->store, &borrower->digest);
        }
        borrower->faults += !bytes || strcmp(bytes->data, "shared") != 0;
        cld_bytes_release(&bytes);
    }
    return NULL;
}

static void threads_open_and_close_one_jar_safely(void **state)
{
    struct fixture *f = *state;
    add_jar(f, "app", "a.jar", "x=shared");
    struct borrower borrowers[4];
    for (size_t i = 0; i < CLD_COUNT_OF(borrowers); i++) {
        borrowers[i] = (struct borrower){
            .store = f->store, .digest = f->description.loaders[0].sources[0].blob.digest};
        assert_int_equal(
            pthread_create(&borrowers[i].thread, NULL, borrow_repeatedly, &borrowers[i]), 0);
    }
    unsigned faults = 0;
    for (size_t i = 0; i < CLD_COUNT_OF(borrowers); i++) {
        pthread_join(borrowers[i].thread, NULL);
        faults += borrowers[i].faults;
    }
    assert_int_equal(faults, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_snapshot_keeps_its_id),
        TEST(the_id_follows_every_content_and_setting),
        TEST(equal_bytes_are_one_jar_under_any_name_and_loader),
        TEST(the_next_snapshot_inherits_jars_and_their_cached_bytes),
        TEST(a_held_snapshot_outlives_its_replacement),
        TEST(a_source_is_found_by_digest_and_name_together),
        TEST(an_unknown_loader_is_answered_with_the_known_ones),
        TEST(a_missing_or_missized_blob_fails_the_build),
        TEST(threads_open_and_close_one_jar_safely),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
