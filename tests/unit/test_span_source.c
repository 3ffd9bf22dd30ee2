#include <errno.h>
#include <fcntl.h>

#include "loader/archive/span_source.h"
#include "tests/unit/support/dice.h"
#include "tests/unit/support/fixture.h"

enum {
    FILE_BYTES = 30000
};

static zip_source_t *open_span(const char *path, cld_archive_span span)
{
    zip_source_t *source = cld_span_source_new(open(path, O_RDONLY | O_CLOEXEC), span);
    assert_int_equal(zip_source_open(source), 0);
    return source;
}

static void any_read_gives_the_bytes_of_the_span_and_none_beyond(void **state)
{
    static char content[FILE_BYTES], got[FILE_BYTES];
    struct dice dice = {1};
    for (size_t i = 0; i < FILE_BYTES; i++)
        content[i] = (char)roll(&dice, 256);
    cld_buffer file = {0};
    cld_buffer_append(&file, content, FILE_BYTES);
    const cld_archive_span span = {.start = 777, .length = 20000};
    zip_source_t *source = open_span(save(*state, &file), span);

    const size_t longest[] = {40, 5000, FILE_BYTES};
    for (size_t turn = 0, position = 0; turn < 5000; turn++) {
        if (roll(&dice, 2)) {
            position = roll(&dice, span.length + 1);
            assert_int_equal(zip_source_seek(source, (zip_int64_t)position, SEEK_SET), 0);
        }
        size_t asked = roll(&dice, PICK(&dice, longest));
        size_t expected = CLD_MIN(asked, span.length - position);
        assert_int_equal(zip_source_read(source, got, asked), expected);
        assert_memory_equal(got, content + span.start + position, expected);
        position += expected;
        assert_int_equal(zip_source_tell(source), position);
    }
    assert_int_equal(zip_source_seek(source, 1, SEEK_END), -1);
    zip_source_free(source);
}

static void a_file_shorter_than_its_span_ends_early(void **state)
{
    cld_buffer file = {0};
    cld_buffer_append_text(&file, "hello");
    zip_source_t *source = open_span(save(*state, &file), (cld_archive_span){.length = 100});
    char got[100];
    assert_int_equal(zip_source_read(source, got, sizeof got), 5);
    zip_source_free(source);
}

static void a_failed_read_keeps_its_cause(void **state)
{
    (void)state;
    zip_source_t *source = open_span(".", (cld_archive_span){.length = 100});
    char got[100];
    assert_int_equal(zip_source_read(source, got, sizeof got), -1);
    assert_int_equal(zip_error_code_system(zip_source_error(source)), EISDIR);
    zip_source_free(source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(any_read_gives_the_bytes_of_the_span_and_none_beyond),
        TEST(a_file_shorter_than_its_span_ends_early),
        TEST(a_failed_read_keeps_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
