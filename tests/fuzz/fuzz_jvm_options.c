/* The input is JVM options, one to a line. */
#include "loader/base/text.h"
#include "loader/format/jvm_options.h"
#include "tests/fuzz/fuzz.h"

static void require_same(const cld_list *a, const cld_list *b)
{
    REQUIRE(a->count == b->count);
    for (size_t i = 0; i < a->count; i++)
        REQUIRE(same_text(a->items[i], b->items[i]));
}

/* Returns whether they are accepted. */
static bool read_options(cld_list *options, const char *text)
{
    cld_error err;
    cld_list_add_split(options, text, "\n");
    cld_join_jvm_options(options);
    if (cld_check_jvm_options(options, &err) == CLD_OK)
        return true;
    REQUIRE(!strstr(err.message, "hunter"));
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = text_of(data, size);
    cld_list options = {0}, again = {0}, values = {0};
    if (read_options(&options, text)) {
        /* Otherwise a stored snapshot would come back under another id. */
        cld_list_add_all(&again, &options);
        cld_join_jvm_options(&again);
        require_same(&options, &again);
        for (size_t i = 0; i < options.count; i++)
            REQUIRE(options.items[i][0] == '-' &&
                    cld_is_utf8(options.items[i], strlen(options.items[i])));
    }
    for (size_t i = 0; i < options.count; i++)
        REQUIRE(cld_jvm_option_public_length(options.items[i]) <= strlen(options.items[i]));
    cld_jvm_option_values(&values, &options, "--add-reads", "shop");
    for (size_t i = 0; i < values.count; i++)
        REQUIRE(*values.items[i] && strstr(text, values.items[i]));
    cld_list_clear(&values);
    cld_list_clear(&again);
    cld_list_clear(&options);
    free(text);
    return 0;
}

void generate_input(cld_buffer *out, struct dice *dice)
{
    static const char *const plain[] = {"-Xmx1g", "-Dword=hunter 2", "-ea:com.acme...",
                                        "--add-reads=shopping=other"};
    static const char *const joints[] = {"=", " ", "  ", "\n"};
    cld_list expected = {0}, expected_values = {0}, options = {0}, values = {0};
    for (size_t i = 0, count = 1 + roll(dice, 6); i < count; i++) {
        if (roll(dice, 2)) {
            cld_list_add(&expected, PICK(dice, plain));
            cld_buffer_printf(out, "%s\n", expected.items[i]);
            continue;
        }
        cld_buffer_printf(out, "--add-reads%sshop=lib,m%zu\n", PICK(dice, joints), i);
        cld_list_adopt(&expected, cld_format("--add-reads=shop=lib,m%zu", i));
        cld_list_add(&expected_values, "lib");
        cld_list_adopt(&expected_values, cld_format("m%zu", i));
    }
    REQUIRE(read_options(&options, out->data));
    require_same(&options, &expected);
    cld_jvm_option_values(&values, &options, "--add-reads", "shop");
    require_same(&values, &expected_values);
    cld_list_clear(&values);
    cld_list_clear(&options);
    cld_list_clear(&expected_values);
    cld_list_clear(&expected);
}
