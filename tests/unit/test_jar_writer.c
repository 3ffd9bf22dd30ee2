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

/* If this changes, so does the id of every snapshot that holds a directory or a war. */
static void a_generated_jar_keeps_its_digest(void **state)
{
    struct fixture *f = *state;
    cld_jar_writer writer = {0};
    add_file(f, &writer, "p/caf\xc3\xa9.txt", 1700000001);
    cld_jar_writer_add_directory(&writer, "p/");
    cld_jar_writer_add_data(&writer, "a.txt", "hello", 5);
    cld_blob blob;
    cld_bytes *bytes = NULL;
    assert_ok(f, cld_store_add_jar(&blob, f->store, &writer, &f->err));
    assert_ok(f, cld_jar_writer_to_bytes(&bytes, &writer, &f->err));
    cld_digest in_memory = cld_digest_of(bytes->data, bytes->size);
    cld_bytes_release(&bytes);
    cld_jar_writer_clear(&writer);

    assert_string_equal(blob.digest.hex,
                        "fe4dcd81eefc73371c2833593dadd3029ce2ffc182c4f490847cef91fe63d8e0");
    assert_string_equal(in_memory.hex, blob.digest.hex);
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
    zip_builder_add(&zip, (struct zip_member){.name = "a", .text = "hello", .false_crc = true});
    const cld_jar *jar = NULL;
    assert_ok(f, open_jar(&jar, f, save_zip(f, &zip)));

    cld_jar_writer writer = {0};
    cld_blob blob;
    cld_jar_writer_add_entry(&writer, "copy", jar, jar->entries);
    assert_fails(f, cld_store_add_jar(&blob, f->store, &writer, &f->err), CLD_CORRUPT,
                 "entry a fails its checksum");
    cld_jar_writer_clear(&writer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_generated_jar_keeps_its_digest),
        TEST(entries_are_stored_in_bytewise_order_and_the_later_twin_wins),
        TEST(times_survive_to_the_second_even_before_1980),
        TEST(an_empty_writer_makes_an_empty_jar),
        TEST(a_corrupt_entry_is_not_copied_under_a_fresh_checksum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
