#include <stdio.h>

#include "loader/base/memory.h"
#include "server/fleet/segment.h"
#include "tests/fuzz/fuzz.h"

enum {
    INSTANCES = 40,
    STARTS = 120,
};

/* So far ahead that no start grows too old while a test runs. */
#define EPOCH UINT64_C(9000000000000000000)

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const struct start *const *)a)->instance,
                  (*(const struct start *const *)b)->instance);
}

/* Frees the table. */
static char *rendered(struct table *table)
{
    struct segment segment = {0};
    cld_list names = {0};
    table_namespaces(&names, table);
    cld_list_sort_unique(&names);
    size_t count = 0;
    for (size_t i = 0; i < names.count; i++) {
        struct extract extract = table_extract(table, names.items[i], 0);
        if (extract.count > 0)
            qsort((void *)extract.starts, extract.count, sizeof(struct start *), compare_names);
        segment_add_namespace(&segment, names.items[i], extract.cutoffs);
        for (size_t j = 0; j < extract.count; j++)
            segment_add_start(&segment, extract.starts[j]);
        count += extract.count;
        extract_clear(&extract);
    }
    REQUIRE(count == table_count(table)); /* Each cutoff has freed all that it covers. */
    cld_list_clear(&names);
    table_free(table);
    return cld_buffer_take_text(&segment.text);
}

static char *normalized(cld_status *status, const void *data, size_t size)
{
    struct table *table = table_new();
    cld_bytes *text = cld_bytes_copy(data, size);
    size_t starts = 0;
    cld_error err;
    *status = segment_merge(&starts, table, text, &err);
    cld_bytes_release(&text);
    REQUIRE(table_count(table) <= starts);
    return rendered(table);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cld_status status;
    char *once = normalized(&status, data, size), *twice = normalized(&status, once, strlen(once));
    REQUIRE(same_text(once, twice) && (status == CLD_OK || !*once));
    free(twice);
    free(once);
    return 0;
}

/* Whatever the order of starts and cutoffs, each instance's latest start past the cutoff stays. */
void generate_input(cld_buffer *out, struct dice *dice)
{
    static const char *const versions[] = {"", "17.0.12", "run/0.1.0 \"%s\""};
    char names[INSTANCES][32];
    for (unsigned i = 0; i < INSTANCES; i++)
        snprintf(names[i], sizeof names[i], "h\xc3\xb6st %02u", i);

    struct start latest[INSTANCES] = {0};
    struct cutoffs cutoffs = {0};
    struct segment given = {0}, expected = {0};
    for (size_t i = 0; i < STARTS; i++) {
        if (i == 0 || roll(dice, 20) == 0) {
            uint64_t dropped = EPOCH + (uint64_t)roll(dice, 800) * STARTS;
            segment_add_namespace(&given, "shop", (struct cutoffs){.dropped = dropped});
            cutoffs.dropped = CLD_MAX(cutoffs.dropped, dropped);
        }
        size_t instance = roll(dice, INSTANCES);
        struct start start = {.instance = names[instance], .snapshot = cld_digest_of(&i, sizeof i)};
        start.java = PICK(dice, versions);
        start.client = PICK(dice, versions);
        start.time = EPOCH + (uint64_t)roll(dice, 1000) * STARTS + i;
        start.has_archive = roll(dice, 2) == 0;
        segment_add_start(&given, &start);
        if (start.time > latest[instance].time)
            latest[instance] = start;
    }
    segment_add_namespace(&expected, "shop", cutoffs);
    for (size_t i = 0; i < INSTANCES; i++)
        if (latest[i].time > cutoffs.dropped)
            segment_add_start(&expected, &latest[i]);

    cld_status status;
    char *found = normalized(&status, given.text.data, given.text.size);
    REQUIRE(status == CLD_OK && same_text(found, expected.text.data));
    free(found);
    cld_buffer_clear(&expected.text);
    *out = given.text;
}
