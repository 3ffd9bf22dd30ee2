#include "loader/format/manifest.h"
#include "tests/fuzz/fuzz.h"

static void require_value_survives_writing(const char *value)
{
    if (!value)
        return;
    REQUIRE(!strpbrk(value, "\r\n"));
    cld_buffer text = {0};
    cld_manifest_write_header(&text, "Class-Path", value);
    for (const char *line = text.data; *line; line += strcspn(line, "\r") + 2)
        REQUIRE(strcspn(line, "\r") <= 72);

    cld_manifest again = {0};
    cld_error err;
    REQUIRE(cld_manifest_parse(&again, text.data, text.size, &err) == CLD_OK);
    REQUIRE(same_text(again.class_path, value) && !again.lost_last_line);
    cld_manifest_clear(&again);
    cld_buffer_clear(&text);
}

static void require_only_class_path_goes(const cld_manifest *manifest, const char *text,
                                         size_t size)
{
    cld_buffer copy = {0};
    size_t rest =
        cld_manifest_copy_main(&copy, text, size, (const char *const[]){"class-path", NULL});
    REQUIRE(rest == size || text[rest] == '\r' || text[rest] == '\n');
    cld_buffer_append_text(&copy, "Class-Path: new\r\n");

    cld_manifest again = {0};
    cld_error err;
    REQUIRE(cld_manifest_parse(&again, copy.data, copy.size, &err) == CLD_OK);
    REQUIRE(same_text(again.class_path, "new") &&
            same_text(again.main_class, manifest->main_class));
    REQUIRE(again.has_start_headers == manifest->has_start_headers);
    cld_manifest_clear(&again);
    cld_buffer_clear(&copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cld_manifest manifest = {0};
    cld_error err;
    cld_status status = cld_manifest_parse(&manifest, (const char *)data, size, &err);
    if (status != CLD_OK) {
        REQUIRE(status == CLD_CORRUPT && strstr(err.message, "line ") && !manifest.class_path);
        return 0;
    }
    if (size == 0 || data[size - 1] == '\n')
        REQUIRE(!manifest.lost_last_line);
    require_only_class_path_goes(&manifest, (const char *)data, size);
    require_value_survives_writing(manifest.class_path);
    require_value_survives_writing(manifest.main_class);
    require_value_survives_writing(manifest.start_class);
    cld_manifest_clear(&manifest);
    return 0;
}

void generate_input(cld_buffer *out, struct dice *dice)
{
    static const char *const ends[] = {"\n", "\r\n", "\r"};
    const char *end = PICK(dice, ends);
    bool multi_release = roll(dice, 2);
    cld_buffer value = {0};
    roll_text(&value, dice, "ab.: /%", 300);

    cld_buffer_printf(out, "Manifest-Version: 1.0%sClass-Path: ", end);
    for (size_t i = 0; i < value.size; i++) {
        if (roll(dice, 30) == 0)
            cld_buffer_printf(out, "%s ", end);
        cld_buffer_append(out, value.data + i, 1);
    }
    cld_buffer_printf(out, "%sMulti-Release: %s%s", end, multi_release ? "true" : "false", end);
    if (roll(dice, 2))
        cld_buffer_printf(out, "%sName: p/%sClass-Path: ignored%s", end, end, end);

    cld_manifest manifest = {0};
    cld_error err;
    REQUIRE(cld_manifest_parse(&manifest, out->data, out->size, &err) == CLD_OK);
    REQUIRE(same_text(manifest.class_path, value.data) && manifest.multi_release == multi_release);
    cld_manifest_clear(&manifest);
    cld_buffer_clear(&value);
}
