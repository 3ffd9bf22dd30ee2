#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include "loader/archive/entry.h"
#include "loader/base/file.h"
#include "tests/unit/support/dice.h"
#include "tests/unit/support/fixture.h"

enum {
    HANDLES = 3,
    JARS = 12,
};

static size_t count_descriptors(struct fixture *f)
{
    cld_list names = {0};
    assert_ok(f, cld_directory_list(&names, "/proc/self/fd", &f->err));
    size_t count = names.count;
    cld_list_clear(&names);
    return count;
}

/* Fills f->jars, under such a pool. The one entry of each jar holds its own name. */
static void open_jars_under(struct fixture *f, size_t handles, size_t entries)
{
    cld_handle_pool_free(f->folder->pools.handles);
    f->folder->pools.handles = cld_handle_pool_new(handles, entries);
    for (int i = 0; i < JARS; i++) {
        struct zip_builder zip = {0};
        const char *name = keep(f, cld_format("entry %d", i));
        const cld_jar *jar;
        zip_builder_add(&zip, (struct zip_member){.name = name, .text = name, .deflated = true});
        assert_ok(f, open_jar(&jar, f, save_zip(f, &zip)));
    }
}

static void open_jars(struct fixture *f)
{
    open_jars_under(f, HANDLES, SIZE_MAX);
}

static bool reads_from_disk(const cld_jar *jar)
{
    cld_bytes *bytes = NULL;
    cld_error err;
    bool right = cld_entry_inflate(&bytes, jar, jar->entries, 100, &err) == CLD_OK &&
                 strcmp(bytes->data, jar->entries->name) == 0;
    cld_bytes_release(&bytes);
    return right;
}

static void more_jars_than_handles_share_a_bounded_number_of_descriptors(void **state)
{
    struct fixture *f = *state;
    size_t before = count_descriptors(f);
    open_jars(f);
    for (size_t i = 0; i < 2 * JARS; i++) {
        assert_in_range(count_descriptors(f) - before, 1, HANDLES);
        assert_true(reads_from_disk(f->jars[i % JARS]));
    }
}

static void entries_bound_the_open_jars_until_those_are_in_demand(void **state)
{
    struct fixture *f = *state;
    size_t before = count_descriptors(f);
    open_jars_under(f, JARS, 2);
    for (size_t i = 0; i < JARS; i++) {
        assert_true(reads_from_disk(f->jars[i]));
        assert_in_range(count_descriptors(f) - before, 1, 2);
    }
    for (size_t i = 0; i < JARS; i++)
        assert_true(reads_from_disk(f->jars[i]));
    assert_int_equal(count_descriptors(f) - before, JARS);
    cld_handle_pool_trim(f->folder->pools.handles);
    cld_handle_pool_trim(f->folder->pools.handles);
    assert_int_equal(count_descriptors(f), before);
}

static void streams_keep_their_handles_beyond_the_bound_until_closed(void **state)
{
    struct fixture *f = *state;
    size_t before = count_descriptors(f);
    open_jars(f);
    cld_stream *streams[JARS - 1];
    for (size_t i = 0; i < CLD_COUNT_OF(streams); i++)
        assert_ok(f, cld_stream_open(&streams[i], f->jars[i], f->jars[i]->entries, &f->err));
    for (size_t i = 0; i < CLD_COUNT_OF(streams); i++) {
        char text[16] = "";
        size_t got;
        assert_ok(f, cld_stream_read(&got, streams[i], text, sizeof text - 1, &f->err));
        assert_string_equal(text, f->jars[i]->entries->name);
        cld_stream_close(streams[i]);
    }
    assert_true(reads_from_disk(f->jars[JARS - 1]));
    assert_in_range(count_descriptors(f) - before, 1, HANDLES);
}

static void trimming_closes_what_was_unused_since_the_last_trim(void **state)
{
    struct fixture *f = *state;
    size_t before = count_descriptors(f);
    open_jars(f);
    cld_handle_pool_trim(f->folder->pools.handles);
    assert_true(reads_from_disk(f->jars[0]));
    cld_handle_pool_trim(f->folder->pools.handles);
    assert_int_equal(count_descriptors(f), before + 1);
    cld_handle_pool_trim(f->folder->pools.handles);
    assert_int_equal(count_descriptors(f), before);
    assert_true(reads_from_disk(f->jars[0]));
}

/* CLD_NOT_FOUND would read as "no such class", which a JVM believes for good. */
static void a_jar_whose_file_vanished_is_broken_rather_than_absent(void **state)
{
    struct fixture *f = *state;
    struct zip_builder zip = {0};
    zip_builder_add(&zip, (struct zip_member){.name = "a", .text = "a"});
    const char *path = save_zip(f, &zip);
    const cld_jar *jar = NULL;
    assert_ok(f, open_jar(&jar, f, path));
    cld_handle_pool_trim(f->folder->pools.handles);
    cld_handle_pool_trim(f->folder->pools.handles);
    assert_int_equal(unlink(path), 0);

    cld_bytes *bytes = NULL;
    cld_status status = cld_entry_read(&bytes, jar, jar->entries, &f->err);
    assert_null(bytes);
    assert_int_equal(status, CLD_IO);
}

static void a_jar_that_finds_no_descriptor_is_starved_and_then_reads(void **state)
{
    struct fixture *f = *state;
    struct zip_builder zip = {0};
    zip_builder_add(&zip, (struct zip_member){.name = "a", .text = "a"});
    const cld_jar *jar = NULL;
    assert_ok(f, open_jar(&jar, f, save_zip(f, &zip)));
    cld_handle_pool_trim(f->folder->pools.handles);
    cld_handle_pool_trim(f->folder->pools.handles);

    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max}), 0);
    cld_bytes *bytes = NULL;
    cld_status status = cld_entry_read(&bytes, jar, jar->entries, &f->err);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_int_equal(status, CLD_STARVED);

    assert_ok(f, cld_entry_read(&bytes, jar, jar->entries, &f->err));
    cld_bytes_release(&bytes);
}

struct reader {
    pthread_t thread;
    const struct fixture *fixture;
    struct dice dice;
    unsigned faults;
};

static void *read_at_random(void *argument)
{
    struct reader *reader = argument;
    for (int i = 0; i < 1000; i++) {
        reader->faults += !reads_from_disk(reader->fixture->jars[roll(&reader->dice, JARS)]);
        if (i % 50 == 0)
            cld_handle_pool_trim(reader->fixture->folder->pools.handles);
    }
    return NULL;
}

static void threads_read_while_handles_are_closed_under_them(void **state)
{
    struct fixture *f = *state;
    open_jars(f);
    struct reader readers[4];
    for (size_t i = 0; i < CLD_COUNT_OF(readers); i++) {
        readers[i] = (struct reader){.fixture = f, .dice = {i}};
        assert_int_equal(pthread_create(&readers[i].thread, NULL, read_at_random, &readers[i]), 0);
    }
    unsigned faults = 0;
    for (size_t i = 0; i < CLD_COUNT_OF(readers); i++) {
        pthread_join(readers[i].thread, NULL);
        faults += readers[i].faults;
    }
    assert_int_equal(faults, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(more_jars_than_handles_share_a_bounded_number_of_descriptors),
        TEST(entries_bound_the_open_jars_until_those_are_in_demand),
        TEST(streams_keep_their_handles_beyond_the_bound_until_closed),
        TEST(trimming_closes_what_was_unused_since_the_last_trim),
        TEST(a_jar_whose_file_vanished_is_broken_rather_than_absent),
        TEST(a_jar_that_finds_no_descriptor_is_starved_and_then_reads),
        TEST(threads_read_while_handles_are_closed_under_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
