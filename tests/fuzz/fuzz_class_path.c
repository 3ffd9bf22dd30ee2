/* The input is the value of a Class-Path header, and is also tried as a file path. */
#include "loader/base/text.h"
#include "loader/format/class_path_entry.h"
#include "tests/fuzz/fuzz.h"

#define BASE "/srv/lib/a.jar"
#define BLANKS " \t\f"

static void require_sound_url(const char *entry)
{
    char *url = cld_class_path_resolve(BASE, entry);
    bool relative = entry[0] != '/' && !strchr(entry, ':');
    REQUIRE(url || !relative);
    if (url)
        REQUIRE(url[0] == '/' && !strchr(url, '#'));
    if (relative) {
        REQUIRE(!strstr(url, "/./") && !strstr(url, "/../") && !cld_ends_with(url, "/.."));
        char *detour = cld_format("./x/../%s", entry), *same = cld_class_path_resolve(BASE, detour);
        REQUIRE(same_text(url, same));
        free(detour);
        free(same);
    }
    free(url);
}

static void require_sound_entries(const char *header)
{
    cld_list entries = {0};
    cld_error err;
    cld_status status = cld_class_path_split(&entries, header, &err);
    REQUIRE(status == CLD_OK || (status == CLD_CORRUPT && strchr(header, ':')));
    const char *rest = header + strspn(header, BLANKS);
    for (size_t i = 0; i < entries.count; i++) {
        const char *entry = entries.items[i];
        REQUIRE(*entry && !strpbrk(entry, BLANKS) && cld_starts_with(rest, entry));
        rest += strlen(entry);
        rest += strspn(rest, BLANKS);
        require_sound_url(entry);
    }
    REQUIRE(status != CLD_OK || !*rest);
    cld_list_clear(&entries);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = text_of(data, size), *url = cld_class_path_url(text);
    require_sound_entries(text);
    REQUIRE(!strpbrk(url, BLANKS "#?"));
    REQUIRE(cld_percent_decode(url) && same_text(url, text));
    free(url);
    free(text);
    return 0;
}

void generate_input(cld_buffer *out, struct dice *dice)
{
    static const char *const ways_to_srv[] = {"../", "./../", "file:../", "/srv/", "file:///srv/"};
    cld_list paths = {0}, entries = {0};
    for (size_t left = 1 + roll(dice, 5); left > 0; left--) {
        cld_buffer name = {0};
        roll_text(&name, dice, "ab %#+:\t\xe9", 12);
        char *escaped = cld_class_path_url(name.data);
        cld_buffer_printf(out, "%s%s", PICK(dice, ways_to_srv), escaped);
        roll_text(out, dice, " \t", 2);
        cld_list_adopt(&paths, cld_format("/srv/%s", name.data));
        free(escaped);
        cld_buffer_clear(&name);
    }

    cld_error err;
    REQUIRE(cld_class_path_split(&entries, out->data, &err) == CLD_OK);
    REQUIRE(entries.count == paths.count);
    for (size_t i = 0; i < entries.count; i++) {
        char *url = cld_class_path_resolve(BASE, entries.items[i]);
        REQUIRE(url && cld_percent_decode(url) && same_text(url, paths.items[i]));
        free(url);
    }
    cld_list_clear(&entries);
    cld_list_clear(&paths);
}
