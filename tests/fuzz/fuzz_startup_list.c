#include "loader/format/startup_list.h"
#include "tests/fuzz/fuzz.h"

static cld_bytes *normalized(const char *text, size_t size)
{
    cld_list names = {0};
    cld_error err;
    cld_bytes *list = NULL;
    if (cld_startup_list_parse(&names, text, size, &err) == CLD_OK)
        list = cld_startup_list_render(&names);
    cld_list_clear(&names);
    return list;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cld_bytes *list = normalized((const char *)data, size);
    cld_bytes *again = list ? normalized(list->data, list->size) : NULL;
    REQUIRE(!list || (again && list->size <= size + 1 && same_text(list->data, again->data)));
    cld_bytes_release(&list);
    cld_bytes_release(&again);
    return 0;
}

void generate_input(cld_buffer *out, struct dice *dice)
{
    static const char *const noise[] = {"", " ", "\r\n", "# a comment\n", "\t"};
    static const char *const line_ends[] = {"\n", "\r\n", " \n"};
    cld_buffer clean = {0};
    for (size_t i = 0, count = 1 + roll(dice, 8); i < count; i++) {
        cld_buffer_printf(&clean, "a b/C%zu.class\n", i);
        for (size_t repeats = 1 + roll(dice, 2); repeats > 0; repeats--)
            cld_buffer_printf(out, "%sa b/C%zu.class%s", PICK(dice, noise), i,
                              PICK(dice, line_ends));
    }
    cld_bytes *list = normalized(out->data, out->size);
    REQUIRE(list && same_text(list->data, clean.data));
    cld_bytes_release(&list);
    cld_buffer_clear(&clean);
}
