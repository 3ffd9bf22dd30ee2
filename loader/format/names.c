#include "loader/format/names.h"

#include <ctype.h>
#include <string.h>

#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

static bool is_word(const char *text, const char *punctuation)
{
    if (!isalnum((unsigned char)text[0]) || strlen(text) > CLD_MAX_LABEL_LENGTH)
        return false;
    for (; *text; text++)
        if (!isalnum((unsigned char)*text) && !strchr(punctuation, *text))
            return false;
    return true;
}

cld_status cld_check_label(const char *label, const char *kind, cld_error *err)
{
    if (is_word(label, "_-"))
        return CLD_OK;
    return cld_fail(err, CLD_INVALID,
                    "\"%.80s\" cannot name a %s; use up to %d letters, digits, _ and -, "
                    "beginning with a letter or a digit",
                    label, kind, CLD_MAX_LABEL_LENGTH);
}

cld_status cld_check_pin_name(const char *name, cld_error *err)
{
    if (is_word(name, "_-.") && !cld_is_id_prefix(name))
        return CLD_OK;
    return cld_fail(err, CLD_INVALID,
                    "\"%.80s\" cannot name a pin; use up to %d letters, digits, _, - and ., "
                    "beginning with a letter or a digit, and not %d or more hex digits alone",
                    name, CLD_MAX_LABEL_LENGTH, CLD_MIN_ID_PREFIX_LENGTH);
}

cld_status cld_check_source_name(const char *name, cld_error *err)
{
    size_t length = strlen(name);
    bool is_dots = strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
    if (length > 0 && length <= CLD_MAX_SOURCE_NAME_BYTES && !is_dots && !strchr(name, '/') &&
        cld_is_utf8(name, length))
        return CLD_OK;
    return cld_fail(err, CLD_INVALID,
                    "\"%.300s\" cannot name a source; use a file name in UTF-8 of up to %d bytes",
                    name, CLD_MAX_SOURCE_NAME_BYTES);
}

char *cld_escape_source_name(const char *name)
{
    cld_buffer escaped = {0};
    cld_percent_encode(&escaped, name, "+");
    return cld_buffer_take_text(&escaped);
}

cld_status cld_check_main_class(const char *name, cld_error *err)
{
    if (!strpbrk(name, " \t\r\n*:") && !cld_ends_with(name, ".jar") && !cld_ends_with(name, ".war"))
        return CLD_OK;
    return cld_fail(err, CLD_INVALID,
                    "\"%.200s\" cannot be the main class; write one like com.acme.Shop", name);
}

cld_status cld_check_main_module(const char *text, cld_error *err)
{
    const char *slash = strchr(text, '/');
    bool is_sound =
        text[0] != '-' && slash != text && !(slash && (!slash[1] || strchr(slash + 1, '/')));
    if (is_sound && cld_check_main_class(text, err) == CLD_OK)
        return CLD_OK;
    return cld_fail(err, CLD_INVALID,
                    "\"%.200s\" cannot be the module; write one like com.acme.shop or "
                    "com.acme.shop/com.acme.Shop",
                    text);
}

bool cld_is_id_prefix(const char *selector)
{
    size_t digits = strspn(selector, "0123456789abcdefABCDEF");
    return digits >= CLD_MIN_ID_PREFIX_LENGTH && selector[digits] == '\0';
}

char *cld_class_resource(const char *binary_name)
{
    char *resource = cld_format("%s.class", binary_name);
    for (size_t i = 0; binary_name[i]; i++)
        if (resource[i] == '.')
            resource[i] = '/';
    return resource;
}
