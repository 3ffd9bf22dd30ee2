#include "loader/patch/patch.h"
#include "tests/fuzz/fuzz.h"

enum {
    JAR_BYTES = 300000, /* More than two of zstd's blocks. */
};

/* It does not compress, as a jar does not. */
static const cld_mapping *base(void)
{
    static char bytes[JAR_BYTES];
    static cld_mapping mapping;
    if (!mapping.data) {
        struct dice dice = {1};
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (char)roll(&dice, 256);
        mapping = (cld_mapping){bytes, sizeof bytes};
    }
    return &mapping;
}

/* NULL if the patch is refused. The room is exact, so that a sanitizer sees a byte too many. */
static void *applied(const void *patch, size_t size, size_t result_size)
{
    cld_mapping result = {cld_alloc(result_size), result_size};
    cld_error err;
    cld_status status = cld_patch_apply(&result, base(), patch, size, &err);
    if (status == CLD_OK)
        return result.data;
    REQUIRE(status == CLD_CORRUPT);
    free(result.data);
    return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    void *result = applied(data, size, JAR_BYTES);
    REQUIRE(!result || !applied(data, size - 1, JAR_BYTES));
    REQUIRE(!result || !applied(data, size, JAR_BYTES - 1));
    REQUIRE(!result || !applied(data, size, JAR_BYTES + 1));
    free(result);
    return 0;
}

/* Stretches of the base in any order, with a few new bytes between them. */
static void roll_result(cld_buffer *out, struct dice *dice)
{
    while (out->size < JAR_BYTES) {
        size_t start = roll(dice, JAR_BYTES / 2);
        cld_buffer_append(out, (const char *)base()->data + start, 1 + roll(dice, JAR_BYTES / 2));
        roll_text(out, dice, "abcdefgh", 40);
    }
}

void generate_input(cld_buffer *out, struct dice *dice)
{
    cld_buffer result = {0};
    roll_result(&result, dice);
    cld_bytes *patch = NULL;
    cld_error err;
    REQUIRE(cld_patch_make(&patch, base(), &(cld_mapping){result.data, JAR_BYTES}, &err) == CLD_OK);
    REQUIRE(patch && patch->size < JAR_BYTES / 10);

    void *again = applied(patch->data, patch->size, JAR_BYTES);
    REQUIRE(again && memcmp(again, result.data, JAR_BYTES) == 0);
    /* With the NUL that follows it. */
    REQUIRE(!applied(patch->data, patch->size + 1, JAR_BYTES));

    cld_buffer_append(out, patch->data, patch->size);
    free(again);
    cld_bytes_release(&patch);
    cld_buffer_clear(&result);
}
