#include "loader/archive/entry.h"
#include "loader/base/limits.h"
#include "tests/unit/support/fixture.h"

/* The member, then a sound entry. */
static const cld_jar *jar_with(struct fixture *f, struct zip_member member)
{
    struct zip_builder zip = {0};
    member.name = "subject";
    zip_builder_add(&zip, member);
    zip_builder_add(&zip, (struct zip_member){.name = "sound", .text = "fine"});
    const cld_jar *jar = NULL;
    assert_ok(f, open_jar(&jar, f, save_zip(f, &zip)));
    return jar;
}

static const char *content(struct fixture *f, const cld_jar *jar, size_t position)
{
    cld_bytes *bytes = NULL;
    assert_ok(f, cld_entry_read(&bytes, jar, &jar->entries[position], &f->err));
    return keep_bytes(f, &bytes);
}

static cld_status collect(void *buffer, const void *data, size_t size, cld_error *err)
{
    (void)err;
    cld_buffer_append(buffer, data, size);
    return CLD_OK;
}

static void assert_corrupt(struct fixture *f, struct zip_member member)
{
    const cld_jar *jar = jar_with(f, member);
    cld_bytes *bytes = NULL;
    assert_fails(f, cld_entry_read(&bytes, jar, jar->entries, &f->err), CLD_CORRUPT, "subject");
    assert_null(bytes);
    assert_null(cld_entry_cached(jar, jar->entries));
    assert_fails(f, cld_entry_verify(jar, jar->entries, &f->err), CLD_CORRUPT, "subject");
    assert_false(cld_entry_is_verified(jar, jar->entries));
    assert_string_equal(content(f, jar, 1), "fine");
}

static void reading_and_streaming_give_what_was_packed(void **state)
{
    struct fixture *f = *state;
    static const size_t sizes[] = {0, 1, 65536, 200000};
    for (size_t i = 0; i < 2 * CLD_COUNT_OF(sizes); i++) {
        const char *text = repeated(f, 'x', sizes[i / 2]);
        const cld_jar *jar = jar_with(f, (struct zip_member){.text = text, .deflated = i % 2});
        cld_buffer poured = {0};
        assert_string_equal(content(f, jar, 0), text);
        assert_ok(f, cld_entry_copy_to(jar, jar->entries, collect, &poured, &f->err));
        assert_string_equal(keep(f, cld_buffer_take_text(&poured)), text);
    }
}

static void an_entry_is_inflated_when_first_asked_for_and_only_then(void **state)
{
    struct fixture *f = *state;
    const cld_jar *jar = jar_with(f, (struct zip_member){.text = "hello", .deflated = true});
    assert_null(cld_entry_cached(jar, jar->entries));
    assert_string_equal(content(f, jar, 0), "hello");
    assert_string_equal(content(f, jar, 0), "hello");
    assert_int_equal(cld_cache_measure(f->folder->pools.cache).fills, 1);
}

static void a_large_entry_bypasses_the_cache_and_is_quick_once_verified(void **state)
{
    struct fixture *f = *state;
    const char *text = repeated(f, 'x', CLD_MAX_CACHED_ENTRY_BYTES + 1);
    const cld_jar *jar = jar_with(f, (struct zip_member){.text = text, .deflated = true});
    assert_string_equal(content(f, jar, 0), text);
    assert_null(cld_entry_cached(jar, jar->entries));
    assert_false(cld_entry_is_quick(jar, jar->entries));
    assert_ok(f, cld_entry_verify(jar, jar->entries, &f->err));
    assert_true(cld_entry_is_quick(jar, jar->entries));
}

static void a_wrong_checksum_spoils_only_its_entry(void **state)
{
    struct fixture *f = *state;
    assert_corrupt(f, (struct zip_member){.text = "hello", .false_crc = true});
    assert_corrupt(f, (struct zip_member){.text = "hello", .false_crc = true, .deflated = true});
    assert_corrupt(f, (struct zip_member){.text = "", .false_crc = true});
}

static void garbled_data_spoils_only_its_entry(void **state)
{
    struct fixture *f = *state;
    assert_corrupt(f, (struct zip_member){.text = "hello", .garbled = true});
    assert_corrupt(f, (struct zip_member){.text = "hello", .garbled = true, .deflated = true});
}

static void a_false_size_spoils_only_its_entry(void **state)
{
    struct fixture *f = *state;
    for (int deflated = 0; deflated <= 1; deflated++) {
        assert_corrupt(f,
                       (struct zip_member){.text = "hello", .false_size = 4, .deflated = deflated});
        assert_corrupt(f,
                       (struct zip_member){.text = "hello", .false_size = 6, .deflated = deflated});
    }
}

static void a_stream_never_completes_an_entry_that_fails_its_checksum(void **state)
{
    struct fixture *f = *state;
    const cld_jar *jar =
        jar_with(f, (struct zip_member){.text = repeated(f, 'x', 200000), .false_crc = true});
    cld_buffer poured = {0};
    assert_fails(f, cld_entry_copy_to(jar, jar->entries, collect, &poured, &f->err), CLD_CORRUPT,
                 "checksum");
    assert_in_range(poured.size, 1, 199999);
    cld_buffer_clear(&poured);
}

static void an_entry_past_the_document_limit_is_not_read_whole(void **state)
{
    struct fixture *f = *state;
    const cld_jar *jar =
        jar_with(f, (struct zip_member){.text = "x", .false_size = CLD_MAX_DOCUMENT_BYTES + 1});
    cld_bytes *bytes = NULL;
    assert_fails(f, cld_entry_read(&bytes, jar, jar->entries, &f->err), CLD_TOO_LARGE, "16 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(reading_and_streaming_give_what_was_packed),
        TEST(an_entry_is_inflated_when_first_asked_for_and_only_then),
        TEST(a_large_entry_bypasses_the_cache_and_is_quick_once_verified),
        TEST(a_wrong_checksum_spoils_only_its_entry),
        TEST(garbled_data_spoils_only_its_entry),
        TEST(a_false_size_spoils_only_its_entry),
        TEST(a_stream_never_completes_an_entry_that_fails_its_checksum),
        TEST(an_entry_past_the_document_limit_is_not_read_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
