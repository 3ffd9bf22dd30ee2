#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "loader/archive/entry.h"
#include "loader/archive/survey.h"
#include "loader/base/file.h"
#include "loader/base/limits.h"
#include "tests/unit/support/fixture.h"

/* The member, then a sound entry. */
static const cld_jar *jar_with(struct fixture *f, struct zip_member member)
{
    struct zip_builder zip = {0};
    member.name = member.name ? member.name : "subject";
    zip_builder_add(&zip, member);
    zip_builder_add(&zip, (struct zip_member){.name = "sound", .text = "fine"});
    const char *path = save_zip(f, &zip);
    cld_bytes *bytes = NULL;
    assert_ok(f, cld_file_read(&bytes, path, UINT32_MAX, &f->err));
    cld_digest digest = cld_digest_of(bytes->data, bytes->size);
    cld_bytes_release(&bytes);
    cld_jar *jar = NULL;
    assert_ok(f, cld_jar_open_blob(&jar, path, &digest, f->folder->cache, &f->err));
    return *CLD_PUSH(f->jars, f->jar_count) = jar;
}

/* Inverts a byte of the file; a second call mends it. */
static void damage(const char *path, uint64_t position)
{
    int fd = open(path, O_RDWR | O_CLOEXEC);
    uint8_t byte = 0;
    assert_int_equal(pread(fd, &byte, 1, (off_t)position), 1);
    byte = (uint8_t)~byte;
    assert_int_equal(pwrite(fd, &byte, 1, (off_t)position), 1);
    close(fd);
}

static void damage_subject(const cld_jar *jar)
{
    damage(jar->path, 30 + strlen("subject") + 1);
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

static void assert_corrupt(struct fixture *f, const cld_jar *jar, const char *fault)
{
    cld_bytes *bytes = NULL;
    assert_false(cld_entry_read_if_quick(&bytes, jar, jar->entries));
    assert_fails(f, cld_entry_read(&bytes, jar, jar->entries, &f->err), CLD_CORRUPT, fault);
    assert_null(bytes);
    assert_null(cld_entry_cached(jar, jar->entries));
    assert_fails(f, cld_entry_verify(jar, jar->entries, &f->err), CLD_CORRUPT, "subject");
    assert_string_equal(content(f, jar, 1), "fine");
}

static const char *streamed(struct fixture *f, const cld_jar *jar)
{
    cld_buffer poured = {0};
    cld_stream *stream = NULL;
    assert_ok(f, cld_stream_open(&stream, jar, jar->entries, &f->err));
    char block[1000];
    for (size_t got = 1; got > 0; cld_buffer_append(&poured, block, got))
        assert_ok(f, cld_stream_read(&got, stream, block, sizeof block, &f->err));
    cld_stream_close(stream);
    return keep(f, cld_buffer_take_text(&poured));
}

/* Each way of reading gets a jar of its own, so that each is the one to find the misstatement. */
static void assert_read_all_the_same(struct fixture *f, struct zip_member member)
{
    const cld_jar *jar = jar_with(f, member);
    cld_bytes *bytes = NULL;
    assert_false(cld_entry_read_if_quick(&bytes, jar, jar->entries));
    assert_string_equal(content(f, jar, 0), member.text);
    assert_int_equal(cld_entry_size(jar, jar->entries), strlen(member.text));
    assert_ptr_equal(cld_survey_take_news(jar), jar->entries);
    assert_null(cld_survey_take_news(jar));
    assert_string_equal(streamed(f, jar_with(f, member)), member.text);

    cld_buffer poured = {0};
    jar = jar_with(f, member);
    assert_ok(f, cld_entry_copy_to(jar, jar->entries, collect, &poured, &f->err));
    assert_string_equal(keep(f, cld_buffer_take_text(&poured)), member.text);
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
        assert_string_equal(streamed(f, jar), text);
        assert_null(cld_survey_misstated(jar));
    }
}

static void an_entry_is_inflated_when_first_asked_for_and_only_then(void **state)
{
    struct fixture *f = *state;
    const cld_jar *jar = jar_with(f, (struct zip_member){.text = "hello", .deflated = true});
    assert_null(cld_entry_cached(jar, jar->entries));
    assert_string_equal(content(f, jar, 0), "hello");
    assert_string_equal(content(f, jar, 0), "hello");
    assert_int_equal(cld_cache_measure(f->folder->cache).fills, 1);
}

static void a_large_entry_bypasses_the_cache_and_is_quick_once_verified(void **state)
{
    struct fixture *f = *state;
    const char *text = repeated(f, 'x', CLD_MAX_CACHED_ENTRY_BYTES + 1);
    const cld_jar *jar = jar_with(f, (struct zip_member){.text = text, .deflated = true});
    assert_string_equal(content(f, jar, 0), text);
    assert_null(cld_entry_cached(jar, jar->entries));
    cld_bytes *bytes = NULL;
    assert_false(cld_entry_read_if_quick(&bytes, jar, jar->entries));
    assert_ok(f, cld_entry_verify(jar, jar->entries, &f->err));
    assert_true(cld_entry_read_if_quick(&bytes, jar, jar->entries));
    assert_null(bytes);
}

static void a_false_checksum_or_size_is_ignored_as_by_a_jvm(void **state)
{
    struct fixture *f = *state;
    const char *texts[] = {"hello", repeated(f, 'x', CLD_MAX_CACHED_ENTRY_BYTES + 1)};
    for (size_t i = 0; i < 2 * CLD_COUNT_OF(texts); i++) {
        struct zip_member member = {.text = texts[i / 2], .deflated = i % 2, .false_crc = true};
        assert_read_all_the_same(f, member);
        member.false_size = (uint32_t)strlen(member.text) + 1;
        assert_read_all_the_same(f, member);
        member.false_crc = false;
        member.false_size = 4;
        assert_read_all_the_same(f, member);
    }
    assert_read_all_the_same(f, (struct zip_member){.text = "", .false_crc = true});
}

static void a_class_goes_by_its_stated_size(void **state)
{
    struct fixture *f = *state;
    for (int deflated = 0; deflated <= 1; deflated++) {
        struct zip_member member = {"subject.class", "hello", deflated, .false_size = 4};
        assert_string_equal(content(f, jar_with(f, member), 0), "hell");
        member.false_size = 6;
        assert_corrupt(f, jar_with(f, member), "shorter");
    }
}

static void garbled_data_spoils_only_its_entry(void **state)
{
    struct fixture *f = *state;
    struct zip_member member = {.text = "hello", .garbled = true, .deflated = true};
    assert_corrupt(f, jar_with(f, member), "compressed data is corrupt");
}

static void damage_in_the_store_is_not_taken_for_a_false_checksum(void **state)
{
    struct fixture *f = *state;
    for (int is_false = 0; is_false <= 1; is_false++) {
        const cld_jar *jar =
            jar_with(f, (struct zip_member){.text = "hello", .false_crc = is_false});
        damage_subject(jar);
        assert_corrupt(f, jar, "damaged in the store");
        damage_subject(jar);
        assert_string_equal(content(f, jar, 0), "hello");
    }
}

static void damage_after_a_survey_is_found_too(void **state)
{
    struct fixture *f = *state;
    const cld_jar *jar = jar_with(f, (struct zip_member){.text = "hello", .false_crc = true});
    assert_ok(f, cld_survey_make(jar, &f->err));
    damage_subject(jar);
    assert_corrupt(f, jar, "damaged in the store");
}

static void a_directory_that_was_listed_while_damaged_is_not_trusted_once_mended(void **state)
{
    struct fixture *f = *state;
    const cld_jar *sound = jar_with(f, (struct zip_member){.text = "hello"});
    uint64_t compressed_size = sound->span.directory_offset + 20;
    damage(sound->path, compressed_size);
    cld_jar *jar = NULL;
    assert_ok(f, cld_jar_open_blob(&jar, sound->path, &sound->digest, f->folder->cache, &f->err));
    *CLD_PUSH(f->jars, f->jar_count) = jar;
    damage(sound->path, compressed_size);
    assert_corrupt(f, jar, "opened while damaged");
}

static void a_stream_never_completes_an_entry_that_is_damaged_meanwhile(void **state)
{
    struct fixture *f = *state;
    const cld_jar *jar = jar_with(f, (struct zip_member){.text = "hello"});
    cld_stream *stream = NULL;
    assert_ok(f, cld_stream_open(&stream, jar, jar->entries, &f->err));
    damage_subject(jar);
    char block[3];
    size_t got;
    assert_ok(f, cld_stream_read(&got, stream, block, sizeof block, &f->err));
    assert_fails(f, cld_stream_read(&got, stream, block, sizeof block, &f->err), CLD_CORRUPT,
                 "damaged");
    cld_stream_close(stream);
}

/* CLD_NOT_FOUND would read as "no such class", which a JVM believes for good. */
static void a_jar_whose_file_vanished_is_broken_rather_than_absent(void **state)
{
    struct fixture *f = *state;
    const cld_jar *jar = jar_with(f, (struct zip_member){.text = "hello"});
    assert_int_equal(unlink(jar->path), 0);
    cld_bytes *bytes = NULL;
    assert_int_equal(cld_entry_read(&bytes, jar, jar->entries, &f->err), CLD_IO);
    assert_null(bytes);
}

static void a_jar_that_finds_no_descriptor_is_starved_and_then_reads(void **state)
{
    struct fixture *f = *state;
    const cld_jar *jar = jar_with(f, (struct zip_member){.text = "hello"});
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max}), 0);
    cld_bytes *bytes = NULL;
    cld_status status = cld_entry_read(&bytes, jar, jar->entries, &f->err);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_int_equal(status, CLD_STARVED);
    assert_string_equal(content(f, jar, 0), "hello");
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
        TEST(a_false_checksum_or_size_is_ignored_as_by_a_jvm),
        TEST(a_class_goes_by_its_stated_size),
        TEST(garbled_data_spoils_only_its_entry),
        TEST(damage_in_the_store_is_not_taken_for_a_false_checksum),
        TEST(damage_after_a_survey_is_found_too),
        TEST(a_directory_that_was_listed_while_damaged_is_not_trusted_once_mended),
        TEST(a_stream_never_completes_an_entry_that_is_damaged_meanwhile),
        TEST(a_jar_whose_file_vanished_is_broken_rather_than_absent),
        TEST(a_jar_that_finds_no_descriptor_is_starved_and_then_reads),
        TEST(an_entry_past_the_document_limit_is_not_read_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
