#include "client/cache/part.h"
#include "client/start/heap.h"
#include "loader/base/file.h"
#include "loader/base/limits.h"
#include "tests/unit/support/fixture.h"

static bool is_wide(const char *words, unsigned release, uint64_t gibibytes)
{
    cld_list options = {0};
    cld_list_add_split(&options, words, " ");
    struct heap heap = heap_foresee(&options, (struct platform){release, gibibytes * CLD_GIB});
    cld_list_clear(&options);
    return heap.has_wide_references;
}

static void a_stated_size_decides_and_the_last_counts(void **state)
{
    (void)state;
    assert_true(is_wide("-Xmx1g -XX:MaxHeapSize=32g", 17, 8));
    assert_true(is_wide("-Xms40g", 17, 64));
    assert_true(is_wide("-Xmx1g -XX:-UseCompressedOops", 17, 8));
    assert_false(is_wide("-Xmx32g -Xmx31g", 17, 8));
    assert_false(is_wide("-Xmx2g -XX:MaxRAMPercentage=75", 17, 64));
}

static void a_share_of_much_memory_is_wide_only_when_an_option_speaks_of_shares(void **state)
{
    (void)state;
    assert_true(is_wide("-XX:MaxRAMPercentage=75.0", 17, 64));
    assert_true(is_wide("-XX:InitialRAMPercentage=2", 25, 256));
    assert_true(is_wide("-XX:MaxRAM=200g", 17, 8));
    assert_false(is_wide("-Xss1m", 17, 256));
    assert_false(is_wide("-XX:MaxRAMPercentage=75", 17, 32));
    assert_false(is_wide("-XX:MaxRAMPercentage=75 -XX:MaxRAM=4g", 17, 64));
    assert_false(is_wide("-XX:MaxRAMPercentage=75 -XX:+UseCompressedOops", 17, 64));
    assert_false(is_wide("-XX:MaxRAMPercentage=75", 11, 64));
}

static void put(struct fixture *f, const char *path, const char *text)
{
    assert_ok(f, cld_directory_make(keep(f, cld_path_directory(path)), false, &f->err));
    assert_ok(f, put_file(path, text, strlen(text), &f->err));
}

static void the_tightest_control_group_limits_the_memory(void **state)
{
    struct fixture *f = *state;
    uint64_t whole = heap_memory_of_machine("v2");
    put(f, "v2/proc/self/cgroup", "0::/system.slice/shop.service\n");
    put(f, "v2/sys/fs/cgroup/system.slice/shop.service/memory.max", "max\n");
    assert_int_equal(heap_memory_of_machine("v2"), whole);
    put(f, "v2/sys/fs/cgroup/system.slice/memory.max", "3000000\n");
    assert_int_equal(heap_memory_of_machine("v2"), 3000000);

    put(f, "v1/proc/self/cgroup", "5:pids:/other\n4:memory:/docker/abc\n0::/\n");
    put(f, "v1/sys/fs/cgroup/memory/other/memory.limit_in_bytes", "1000000\n");
    put(f, "v1/sys/fs/cgroup/memory/memory.limit_in_bytes", "2000000\n");
    assert_int_equal(heap_memory_of_machine("v1"), 2000000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_stated_size_decides_and_the_last_counts),
        TEST(a_share_of_much_memory_is_wide_only_when_an_option_speaks_of_shares),
        TEST(the_tightest_control_group_limits_the_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
