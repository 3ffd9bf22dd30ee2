#include <fcntl.h>
#include <unistd.h>

#include "loader/archive/entry.h"
#include "loader/base/limits.h"
#include "tests/unit/support/fixture.h"

static const char script[] = "#!/bin/sh\nexec java -jar \"$0\"\n";

/* Appends a zip in which a.txt says "hello", and returns its length. */
static size_t append_sample(cld_buffer *file, struct zip_builder zip)
{
    size_t before = file->size;
    zip_builder_add(&zip, (struct zip_member){.name = "a.txt", .text = "hello"});
    zip_builder_finish(file, &zip);
    return file->size - before;
}

static void assert_sample_lies_at(struct fixture *f, cld_buffer *file, size_t start, size_t length)
{
    size_t size = file->size;
    const char *path = save(f, file);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    cld_archive_span span = {0};
    assert_ok(f, cld_archive_span_find(&span, fd, size, &f->err));
    close(fd);
    assert_int_equal(span.start, start);
    assert_in_range(span.directory_offset + span.directory_size, 1, length - 22);
    assert_null(span.fault);

    const cld_jar *jar = NULL;
    cld_bytes *bytes = NULL;
    assert_ok(f, open_jar(&jar, f, path));
    assert_non_null(cld_jar_find(jar, "a.txt"));
    assert_ok(f, cld_entry_read(&bytes, jar, cld_jar_find(jar, "a.txt"), &f->err));
    assert_string_equal(keep_bytes(f, &bytes), "hello");
}

static cld_status open_file(struct fixture *f, cld_buffer *file)
{
    const cld_jar *jar;
    return open_jar(&jar, f, save(f, file));
}

static cld_status open_with(struct fixture *f, struct zip_member member)
{
    cld_buffer file = {0};
    struct zip_builder zip = {0};
    zip_builder_add(&zip, member);
    append_sample(&file, zip);
    return open_file(f, &file);
}

static void a_script_in_front_is_left_out(void **state)
{
    struct fixture *f = *state;
    cld_buffer file = {0};
    cld_buffer_append_text(&file, script);
    assert_sample_lies_at(f, &file, strlen(script), append_sample(&file, (struct zip_builder){0}));
}

static void a_script_that_the_offsets_count_is_kept(void **state)
{
    struct fixture *f = *state;
    for (int zip64 = 0; zip64 <= 1; zip64++) {
        cld_buffer file = {0};
        struct zip_builder zip = {.zip64 = zip64};
        cld_buffer_append_text(&zip.bytes, script);
        assert_sample_lies_at(f, &file, 0, append_sample(&file, zip));
    }
}

static void zip64_behind_an_uncounted_script_is_refused(void **state)
{
    struct fixture *f = *state;
    cld_buffer file = {0};
    cld_buffer_append_text(&file, script);
    append_sample(&file, (struct zip_builder){.zip64 = true});
    assert_fails(f, open_file(f, &file), CLD_CORRUPT, "not a jar");
}

static void the_longest_comment_may_hold_a_false_signature(void **state)
{
    struct fixture *f = *state;
    char *comment = repeated(f, '\1', 65535);
    stpcpy(comment + 100, "PK\5\6")[0] = '\1';
    cld_buffer file = {0};
    assert_sample_lies_at(f, &file, 0,
                          append_sample(&file, (struct zip_builder){.comment = comment}));
}

static void trailing_bytes_are_left_out_as_far_as_a_jvm_looks(void **state)
{
    struct fixture *f = *state;
    cld_buffer file = {0};
    size_t length = append_sample(&file, (struct zip_builder){0});
    cld_buffer_append_text(&file, repeated(f, 'x', 60000));
    assert_sample_lies_at(f, &file, 0, length);

    append_sample(&file, (struct zip_builder){0});
    cld_buffer_append_text(&file, repeated(f, 'x', 70000));
    assert_fails(f, open_file(f, &file), CLD_CORRUPT, "not a jar");
}

static size_t append_fat_sample(cld_buffer *file)
{
    cld_buffer inner = {0};
    struct zip_builder other = {0}, zip = {0};
    zip_builder_add(&other, (struct zip_member){.name = "b.txt", .text = "inner"});
    zip_builder_finish(&inner, &other);
    zip_builder_add(
        &zip, (struct zip_member){.name = "b.jar", .text = inner.data, .text_size = inner.size});
    cld_buffer_clear(&inner);
    return append_sample(file, zip);
}

static void a_stored_inner_jar_is_not_taken_for_the_archive(void **state)
{
    struct fixture *f = *state;
    cld_buffer file = {0};
    assert_sample_lies_at(f, &file, 0, append_fat_sample(&file));
}

static void a_fat_jar_cut_short_anywhere_is_refused(void **state)
{
    struct fixture *f = *state;
    for (size_t cut = 1, size = SIZE_MAX; cut < size; cut++) {
        cld_buffer file = {0};
        size = append_fat_sample(&file);
        file.size -= cut;
        /* Cut right behind its inner jar, it is that jar with a prefix, to a JVM too. */
        if (file.size >= 22 && memcmp(file.data + file.size - 22, "PK\5\6", 4) == 0)
            cld_buffer_clear(&file);
        else
            assert_fails(f, open_file(f, &file), CLD_CORRUPT, "cut short");
    }
}

static void an_empty_zip_opens_but_an_empty_file_does_not(void **state)
{
    struct fixture *f = *state;
    const cld_jar *jar = NULL;
    assert_ok(f, open_jar(&jar, f, save_zip(f, &(struct zip_builder){0})));
    assert_int_equal(jar->entry_count, 0);
    assert_fails(f, open_file(f, &(cld_buffer){0}), CLD_CORRUPT, "empty");
}

static void an_understated_entry_count_hides_no_entry(void **state)
{
    struct fixture *f = *state;
    struct zip_builder zip = {0};
    zip_builder_add(&zip, (struct zip_member){.name = "a", .text = ""});
    zip_builder_add(&zip, (struct zip_member){.name = "b", .text = ""});
    zip.count = 1;
    const cld_jar *jar = NULL;
    assert_ok(f, open_jar(&jar, f, save_zip(f, &zip)));
    assert_int_equal(jar->entry_count, 2);
    assert_ok(f, cld_jar_admit(jar, &f->err));
}

static void an_overstated_entry_count_is_admitted_since_older_javas_read_it(void **state)
{
    struct fixture *f = *state;
    cld_buffer file = {0};
    append_sample(&file, (struct zip_builder){.zip64 = true, .count = CLD_MAX_ARCHIVE_ENTRIES});
    const cld_jar *jar = NULL;
    assert_ok(f, open_jar(&jar, f, save(f, &file)));
    assert_int_equal(jar->entry_count, 1);
    assert_ok(f, cld_jar_admit(jar, &f->err));
    assert_null(jar->skipped_for[CLD_JAVA_17]);
    assert_non_null(jar->skipped_for[CLD_JAVA_17_RECENT]);
    assert_non_null(jar->skipped_for[CLD_JAVA_25]);
}

static void a_directory_is_read_whole_though_records_straddle_its_blocks(void **state)
{
    struct fixture *f = *state;
    struct zip_builder zip = {0};
    for (size_t i = 0; i < 300; i++)
        zip_builder_add(&zip, (struct zip_member){.name = repeated(f, 'x', 3000 + i), .text = ""});
    const cld_jar *jar = NULL;
    assert_ok(f, open_jar(&jar, f, save_zip(f, &zip)));
    assert_int_equal(jar->entry_count, 300);
    for (size_t i = 0; i < jar->entry_count; i++)
        assert_int_equal(strspn(jar->entries[i].name, "x"), 3000 + i);
}

static void an_impossible_offset_is_the_fault_of_the_jar_and_not_of_the_disk(void **state)
{
    struct fixture *f = *state;
    cld_buffer file = {0};
    append_sample(&file, (struct zip_builder){.zip64 = true});
    /* The directory's offset comes right before the zip64 locator and the end record. */
    memset(file.data + file.size - 22 - 20 - 8, 0xff, 8);
    assert_fails(f, open_file(f, &file), CLD_CORRUPT, "again");
}

static void one_entry_that_a_jvm_cannot_read_refuses_the_jar(void **state)
{
    struct fixture *f = *state;
    assert_fails(f, open_with(f, (struct zip_member){.name = "x", .text = "x", .flags = 1}),
                 CLD_CORRUPT, "entry x: encrypted");
    assert_fails(f, open_with(f, (struct zip_member){.name = "x", .text = "x", .false_method = 12}),
                 CLD_CORRUPT, "method 12");
    assert_fails(f, open_with(f, (struct zip_member){.name = "caf\xe9", .text = ""}), CLD_CORRUPT,
                 "entry caf\\xe9: the name is not UTF-8");
    assert_ok(f, open_with(f, (struct zip_member){.name = "caf\xc3\xa9", .text = ""}));
}

static void limits_are_checked_before_anything_is_inflated(void **state)
{
    struct fixture *f = *state;
    assert_fails(f,
                 open_with(f, (struct zip_member){.name = "x",
                                                  .text = "x",
                                                  .deflated = true,
                                                  .false_size = CLD_MAX_ENTRY_BYTES + 1}),
                 CLD_TOO_LARGE, "GiB");
    assert_ok(f, open_with(f, (struct zip_member){.name = repeated(f, 'x', 4096), .text = ""}));
    assert_fails(f, open_with(f, (struct zip_member){.name = repeated(f, 'x', 4097), .text = ""}),
                 CLD_TOO_LARGE, "4096");
}

static void the_last_manifest_counts_whatever_its_case(void **state)
{
    struct fixture *f = *state;
    struct zip_builder zip = {0};
    zip_builder_add(&zip,
                    (struct zip_member){.name = CLD_MANIFEST_NAME, .text = "Main-Class: A\n"});
    zip_builder_add(&zip,
                    (struct zip_member){.name = "meta-inf/manifest.mf", .text = "Main-Class: B\n"});
    const cld_jar *jar = NULL;
    assert_ok(f, open_jar(&jar, f, save_zip(f, &zip)));
    assert_string_equal(jar->manifest.main_class, "B");
}

static void a_malformed_manifest_refuses_the_jar(void **state)
{
    struct fixture *f = *state;
    assert_fails(f, open_with(f, (struct zip_member){.name = CLD_MANIFEST_NAME, .text = "oops\n"}),
                 CLD_CORRUPT, "line 1 of the manifest");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_script_in_front_is_left_out),
        TEST(a_script_that_the_offsets_count_is_kept),
        TEST(zip64_behind_an_uncounted_script_is_refused),
        TEST(the_longest_comment_may_hold_a_false_signature),
        TEST(trailing_bytes_are_left_out_as_far_as_a_jvm_looks),
        TEST(a_stored_inner_jar_is_not_taken_for_the_archive),
        TEST(a_fat_jar_cut_short_anywhere_is_refused),
        TEST(an_empty_zip_opens_but_an_empty_file_does_not),
        TEST(an_understated_entry_count_hides_no_entry),
        TEST(an_overstated_entry_count_is_admitted_since_older_javas_read_it),
        TEST(a_directory_is_read_whole_though_records_straddle_its_blocks),
        TEST(an_impossible_offset_is_the_fault_of_the_jar_and_not_of_the_disk),
        TEST(one_entry_that_a_jvm_cannot_read_refuses_the_jar),
        TEST(limits_are_checked_before_anything_is_inflated),
        TEST(the_last_manifest_counts_whatever_its_case),
        TEST(a_malformed_manifest_refuses_the_jar),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
