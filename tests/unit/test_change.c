#include "server/namespace/change.h"
#include "tests/unit/support/fixture.h"

static const struct origin_kind *folder_kind;
static bool swaps_before_failing;

static cld_status fail_to_commit(record_version *version, struct origin *origin,
                                 const cld_record *record, const cld_bytes *text, cld_error *err)
{
    if (swaps_before_failing)
        CLD_TRY(folder_kind->commit(version, origin, record, text, err));
    return cld_fail(err, CLD_STARVED, "cannot sync");
}

/* Whether the blob that a failed change has added is there afterwards. */
static bool blob_outlasts_failure(struct fixture *f, bool swaps)
{
    struct namespace *ns = namespace_new(f->folder, NULL, "shop");
    folder_kind = ns->origin->kind;
    swaps_before_failing = swaps;
    struct origin_kind failing = *folder_kind;
    failing.commit = fail_to_commit;
    ns->origin->kind = &failing;

    struct change change = {.ns = ns};
    cld_bytes *text = cld_bytes_copy("{}", 2);
    cld_blob blob;
    change_begin(&change);
    assert_ok(f, cld_store_add_bytes(&blob, ns->store, text, &f->err));
    assert_ok(f, cld_record_move(&change.next, "next", &(cld_place){.snapshot = blob.digest}, "pin",
                                 &(cld_author){.actor = "ci"}, &f->err));
    assert_fails(f, change_commit_in_place(&change, &f->err), CLD_STARVED, "cannot sync");
    change_end(&change);

    assert_int_equal(namespace_retains(ns, &blob.digest), swaps);
    bool outlasts = cld_store_holds(ns->store, &blob.digest);
    cld_bytes_release(&text);
    namespace_free(ns);
    return outlasts;
}

static void a_change_that_fails_before_the_swap_takes_its_blobs_back(void **state)
{
    assert_false(blob_outlasts_failure(*state, false));
}

static void a_change_that_fails_after_the_swap_leaves_what_the_record_needs(void **state)
{
    assert_true(blob_outlasts_failure(*state, true));
}

static cld_status refuse(void *context, cld_error *err)
{
    return cld_fail(err, CLD_CONFLICT, "%s is revoked", (const char *)context);
}

static void a_change_that_is_not_confirmed_stores_nothing(void **state)
{
    struct fixture *f = *state;
    struct namespace *ns = namespace_new(f->folder, NULL, "shop");
    struct change change = {.ns = ns, .confirm = refuse, .confirm_context = "ci"};
    cld_digest id = cld_digest_of("{}", 2);
    change_begin(&change);
    assert_ok(f, cld_record_move(&change.next, "next", &(cld_place){.snapshot = id}, "pin",
                                 &(cld_author){.actor = "ci"}, &f->err));
    assert_fails(f, change_commit_in_place(&change, &f->err), CLD_CONFLICT, "ci is revoked");
    change_end(&change);

    cld_bytes *text = NULL;
    assert_ok(f, cld_store_read_record(&text, ns->store, &f->err));
    assert_null(text);
    assert_false(namespace_has_history(ns));
    namespace_free(ns);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_change_that_fails_before_the_swap_takes_its_blobs_back),
        TEST(a_change_that_fails_after_the_swap_leaves_what_the_record_needs),
        TEST(a_change_that_is_not_confirmed_stores_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
