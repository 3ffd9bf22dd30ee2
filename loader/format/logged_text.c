#include "loader/format/logged_text.h"

#include <jansson.h>
#include <string.h>

#include "loader/base/buffer.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

/* Appends what the start of `text` stands for, and returns its length; or 0 if it is plain. */
typedef size_t decoder(cld_buffer *out, const char *text);

static bool is_unicode_escape(const char *text)
{
    return cld_starts_with(text, "\\u") && strnlen(text, 6) == 6;
}

/* Gson writes even ' and < like this. One escape may be half of a character. */
static size_t decode_unicode(cld_buffer *out, const char *text)
{
    for (size_t length = 6; length <= 12 && is_unicode_escape(text + length - 6); length += 6) {
        char *quoted = cld_format("\"%.*s\"", (int)length, text);
        json_t *character = json_loads(quoted, JSON_DECODE_ANY, NULL);
        free(quoted);
        if (character) {
            cld_buffer_append_text(out, json_string_value(character));
            json_decref(character);
            return length;
        }
    }
    return 0;
}

static size_t decode_escape(cld_buffer *out, const char *text)
{
    static const char *const escapes[][2] = {
        {"\\n", "\n"},  {"\\r", "\r"},  {"\\t", "\t"},  {"\\/", "/"},   {"\\\"", "\""},
        {"\\\n", "\n"}, {"#012", "\n"}, {"#015", "\r"}, {"#011", "\t"}, {"#033", "\033"},
    };
    /* Each JSON that wraps another doubles the backslashes. */
    if (cld_starts_with(text, "\\\\"))
        return 1;
    for (size_t i = 0; i < CLD_COUNT_OF(escapes); i++)
        if (cld_starts_with(text, escapes[i][0])) {
            cld_buffer_append_text(out, escapes[i][1]);
            return strlen(escapes[i][0]);
        }
    return decode_unicode(out, text);
}

/* grep colours a part of a word, and then erases to the end of the line with a K. */
static size_t decode_colour(cld_buffer *out, const char *text)
{
    (void)out;
    if (!cld_starts_with(text, "\033["))
        return 0;
    size_t length = 2 + strspn(text + 2, "0123456789;");
    return text[length] == 'm' || text[length] == 'K' ? length + 1 : 0;
}

static size_t decode_space(cld_buffer *out, const char *text)
{
    if (!cld_starts_with(text, "\xc2\xa0"))
        return 0;
    cld_buffer_append_text(out, " ");
    return 2;
}

char *cld_text_before_logging(const char *logged)
{
    /* In this order, since the later ones may themselves be escaped. */
    static decoder *const decoders[] = {decode_escape, decode_colour, decode_space};
    char *text = cld_copy_text(logged);
    for (size_t i = 0; i < CLD_COUNT_OF(decoders); i++) {
        cld_buffer plain = {0};
        for (const char *at = text; *at;) {
            size_t length = decoders[i](&plain, at);
            if (length == 0)
                cld_buffer_append(&plain, at, ++length);
            at += length;
        }
        free(text);
        text = cld_buffer_take_text(&plain);
    }
    return text;
}
