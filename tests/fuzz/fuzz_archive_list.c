#include <stdio.h>

#include "loader/base/memory.h"
#include "loader/format/archive_list.h"
#include "tests/fuzz/fuzz.h"

static char *normalized(const char *header)
{
    cld_archive_list list;
    cld_archive_list_parse(&list, header);
    for (size_t i = 0; i < list.count; i++) {
        const cld_listed_archive *archive = &list.items[i];
        REQUIRE(archive->name[0] != '.' && !strpbrk(archive->name, "/:;, \r\n"));
        REQUIRE(strlen(archive->digest.hex) == CLD_DIGEST_LENGTH);
        REQUIRE(archive->size <= CLD_MAX_STARTUP_ARCHIVE_BYTES);
        REQUIRE(cld_archive_list_find(&list, archive->name));
    }
    return cld_archive_list_render(&list);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = text_of(data, size), *once = normalized(text), *twice = normalized(once);
    REQUIRE(same_text(once, twice));
    free(twice);
    free(once);
    free(text);
    return 0;
}

void generate_input(cld_buffer *out, struct dice *dice)
{
    static const char *const commas[] = {",", ", ", " ,\t", ", ../x;size=1, ", ",,"};
    static const char *const extras[] = {"", ";signed", "; later=1"};
    cld_archive_list list = {.count = 1 + roll(dice, CLD_MAX_STARTUP_ARCHIVES)};
    for (size_t i = 0; i < list.count; i++) {
        cld_listed_archive *archive = &list.items[i];
        snprintf(archive->name, sizeof archive->name, "v1-17.0.%zu-x86_64.jsa", i);
        archive->digest = cld_digest_of(&i, sizeof i);
        archive->size = roll(dice, 1000000);
        cld_buffer_printf(out, "%s;sha256=%s%s;size=%zu%s", archive->name, archive->digest.hex,
                          PICK(dice, extras), (size_t)archive->size, PICK(dice, commas));
    }
    char *expected = cld_archive_list_render(&list), *found = normalized(out->data);
    REQUIRE(same_text(found, expected));
    free(found);
    free(expected);
}
