#include "loader/archive/entry.h"
#include "loader/archive/jar_writer.h"
#include "tests/unit/support/fixture.h"

static const cld_jar *written(struct fixture *f, cld_jar_writer *writer)
{
    const char *path = save(f, &(cld_buffer){0});
    const cld_jar *jar = NULL;
    assert_ok(f, cld_jar_writer_to_file(writer, path, &f->err));
    cld_jar_writer_clear(writer);
    assert_ok(f, open_jar(&jar, f, path));
    return jar;
}

static void add_file(struct fixture *f, cld_jar_writer *writer, const char *name, time_t modified)
{
    cld_buffer text = {0};
    cld_buffer_append_text(&text, name);
    cld_jar_writer_add_file(writer, name, save(f, &text), strlen(name), modified);
}

/*
 * If one of these digests changes, so does the id of a snapshot that holds a directory or a war.
 * They are those of classd 0.1.0 on Debian 12.
 */
static void assert_digest(struct fixture *f, cld_jar_writer *writer, const char *expected)
{
    cld_blob blob;
    cld_bytes *bytes = NULL;
    assert_ok(f, cld_store_add_jar(&blob, f->store, writer, &f->err));
    assert_ok(f, cld_jar_writer_to_bytes(&bytes, writer, &f->err));
    cld_digest in_memory = cld_digest_of(bytes->data, bytes->size);
    cld_bytes_release(&bytes);
    cld_jar_writer_clear(writer);

    assert_string_equal(blob.digest.hex, expected);
    assert_string_equal(in_memory.hex, expected);
}

static void a_generated_jar_keeps_its_digest(void **state)
{
    struct fixture *f = *state;
    cld_jar_writer writer = {0};
    add_file(f, &writer, "p/caf\xc3\xa9.txt", 1700000001);
    cld_jar_writer_add_directory(&writer, "p/");
    cld_jar_writer_add_data(&writer, "a.txt", "hello", 5);
    assert_digest(f, &writer, "fe4dcd81eefc73371c2833593dadd3029ce2ffc182c4f490847cef91fe63d8e0");
}

static void unusual_names_and_times_keep_their_digest(void **state)
{
    struct fixture *f = *state;
    cld_jar_writer writer = {0};
    add_file(f, &writer, "Icon\r", -1);
    add_file(f, &writer, "a\tb\x7f", 315532800);
    add_file(f, &writer, "\xf0\x9f\x98\x80", 4000000000);
    cld_jar_writer_add_directory(&writer, "\xe2\x82\xac/");
    cld_jar_writer_add_data(&writer, "empty", NULL, 0);
    assert_digest(f, &writer, "56d686b6b4ff250560a64c24eaba27dc32d4a8d17a920318a7f4648ada90d81f");
}

static void large_and_copied_entries_keep_their_digest(void **state)
{
    struct fixture *f = *state;
    struct zip_builder zip = {0};
    zip_builder_add(&zip, (struct zip_member){.name = "a", .text = "hello", .deflated = true});
    zip_builder_add(&zip, (struct zip_member){.name = "d/", .text = "", .deflated = true});
    const cld_jar *jar = NULL;
    assert_ok(f, open_jar(&jar, f, save_zip(f, &zip)));
    cld_buffer large = {0};
    for (unsigned line = 0; line < 100000; line++)
        cld_buffer_printf(&large, "%u\n", line);
    size_t size = large.size;

    cld_jar_writer writer = {0};
    cld_jar_writer_add_entry(&writer, "a", jar, &jar->entries[0]);
    cld_jar_writer_add_file(&writer, "b", save(f, &large), size, 1700000000);
    cld_jar_writer_add_entry(&writer, "c/", jar, &jar->entries[1]);
    assert_digest(f, &writer, "9550abb129172a882fbd51dd8bd285ed186fa23144b7900d143ad04d5f427a85");
}

static void add_many(cld_jar_writer *writer, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        char name[16];
        snprintf(name, sizeof name, "%u", i);
        cld_jar_writer_add_data(writer, name, "x", 1);
    }
}

static void the_last_jar_without_zip64_keeps_its_digest(void **state)
{
    cld_jar_writer writer = {0};
    add_many(&writer, 65535);
    assert_digest(*state, &writer,
                  "bb1af5adec4988962881a938218178e937a16d25dfd2949f4209bc40617100d8");
}

static void the_first_jar_with_zip64_keeps_its_digest(void **state)
{
    cld_jar_writer writer = {0};
    add_many(&writer, 65536);
    assert_digest(*state, &writer,
                  "2790e5eb560c85fca7443113004f976d38c26459024f1d788fab079fa857d834");
}

static void a_name_may_have_a_control_character(void **state)
{
    struct fixture *f = *state;
    cld_jar_writer writer = {0};
    cld_jar_writer_add_data(&writer, "a\033b", "x", 1);
    assert_string_equal(written(f, &writer)->entries[0].name, "a\033b");
}

static void entries_are_stored_in_bytewise_order_and_the_later_twin_wins(void **state)
{
    struct fixture *f = *state;
    cld_jar_writer writer = {0};
    cld_jar_writer_add_data(&writer, "a", "old", 3);
    cld_jar_writer_add_data(&writer, "B", "b", 1);
    cld_jar_writer_add_data(&writer, "a", "new", 3);
    const cld_jar *jar = written(f, &writer);
    cld_bytes *bytes = NULL;
    assert_int_equal(jar->entry_count, 2);
    assert_string_equal(jar->entries[0].name, "B");
    assert_false(jar->entries[1].deflated);
    assert_ok(f, cld_entry_read(&bytes, jar, &jar->entries[1], &f->err));
    assert_string_equal(keep_bytes(f, &bytes), "new");
}

static void times_survive_to_the_second_even_before_1980(void **state)
{
    struct fixture *f = *state;
    cld_jar_writer writer = {0};
    add_file(f, &writer, "a", 1700000001);
    add_file(f, &writer, "b", 1);
    const cld_jar *jar = written(f, &writer);
    assert_int_equal(jar->entries[0].modified, 1700000001);
    assert_int_equal(jar->entries[1].modified, 1);
}

static void an_empty_writer_makes_an_empty_jar(void **state)
{
    struct fixture *f = *state;
    assert_int_equal(written(f, &(cld_jar_writer){0})->entry_count, 0);
}

static void a_corrupt_entry_is_not_copied_under_a_fresh_checksum(void **state)
{
    struct fixture *f = *state;
    struct zip_builder zip = {0};
    zip_builder_add(
        &zip, (struct zip_member){.name = "a", .text = "hello", .deflated = true, .garbled = true});
    const cld_jar *jar = NULL;
    assert_ok(f, open_jar(&jar, f, save_zip(f, &zip)));

    cld_jar_writer writer = {0};
    cld_blob blob;
    cld_jar_writer_add_entry(&writer, "copy", jar, jar->entries);
    assert_fails(f, cld_store_add_jar(&blob, f->store, &writer, &f->err), CLD_CORRUPT,
                 "entry a: its compressed data is corrupt");
    cld_jar_writer_clear(&writer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_generated_jar_keeps_its_digest),
        TEST(unusual_names_and_times_keep_their_digest),
        TEST(large_and_copied_entries_keep_their_digest),
        TEST(the_last_jar_without_zip64_keeps_its_digest),
        TEST(the_first_jar_with_zip64_keeps_its_digest),
        TEST(a_name_may_have_a_control_character),
        TEST(entries_are_stored_in_bytewise_order_and_the_later_twin_wins),
        TEST(times_survive_to_the_second_even_before_1980),
        TEST(an_empty_writer_makes_an_empty_jar),
        TEST(a_corrupt_entry_is_not_copied_under_a_fresh_checksum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
