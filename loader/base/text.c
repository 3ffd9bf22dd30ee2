#include "loader/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "loader/base/memory.h"

bool cld_is_ascii(const char *text)
{
    while (*text && !(*text & 0x80))
        text++;
    return !*text;
}

/* No overlong forms, surrogates or values beyond U+10FFFF: as strict as jansson and a JVM. */
static size_t character_length(const unsigned char *text, size_t available)
{
    unsigned first = text[0];
    if (first < 0x80)
        return 1;
    size_t length = 2 + (size_t)(first >= 0xe0) + (first >= 0xf0);
    if (first < 0xc2 || first > 0xf4 || length > available)
        return 0;
    uint32_t value = first & 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (text[i] & 0x3f);
    }
    static const uint32_t least[] = {[2] = 0x80, 0x800, 0x10000};
    bool is_valid = value >= least[length] && value <= 0x10ffff && value >> 11 != 0xd800 >> 11;
    return is_valid ? length : 0;
}

size_t cld_utf8_length(const char *text)
{
    return character_length((const unsigned char *)text, SIZE_MAX);
}

bool cld_is_utf8(const char *text, size_t length)
{
    for (size_t at = 0, step; at < length; at += step) {
        step = character_length((const unsigned char *)text + at, length - at);
        if (step == 0)
            return false;
    }
    return true;
}

void cld_format_message(char *to, size_t room, const char *format, va_list arguments)
{
    char *text = NULL;
    text = cld_must(vasprintf(&text, format, arguments) < 0 ? NULL : text);
    size_t used = 0;
    for (const char *at = text; *at;) {
        size_t length = cld_utf8_length(at), written = length ? length : strlen("\\xff");
        if (used + written >= room)
            break;
        if (length)
            memcpy(to + used, at, length);
        else
            snprintf(to + used, room - used, "\\x%02x", (unsigned char)*at);
        used += written;
        at += length ? length : 1;
    }
    to[used] = '\0';
    free(text);
}

const char *cld_last_segment(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool cld_parse_number(uint64_t *out, const char *text, uint64_t max)
{
    if (!isdigit((unsigned char)*text))
        return false;
    char *end;
    errno = 0;
    uint64_t value = strtoull(text, &end, 10);
    if (*end || errno || value > max)
        return false;
    *out = value;
    return true;
}

cld_status cld_parse_size(uint64_t *out, const char *text, cld_error *err)
{
    static const char *const units[][3] = {{"", "B", ""},
                                           {"K", "KB", "KiB"},
                                           {"M", "MB", "MiB"},
                                           {"G", "GB", "GiB"},
                                           {"T", "TB", "TiB"}};
    const uint64_t most = UINT64_C(1) << 50;
    char *unit = (char *)text;
    uint64_t number = isdigit((unsigned char)*text) ? strtoull(text, &unit, 10) : UINT64_MAX;
    unit += strspn(unit, " ");
    for (size_t power = 0; power < CLD_COUNT_OF(units); power++) {
        for (size_t i = 0; i < CLD_COUNT_OF(units[0]); i++) {
            if (strcasecmp(unit, units[power][i]) == 0 && number <= most >> 10 * power) {
                *out = number << 10 * power;
                return CLD_OK;
            }
        }
    }
    return cld_fail(err, CLD_INVALID, "\"%s\" is not a size; write one like 512M or 2G", text);
}

uint32_t cld_hash(const char *text, size_t length)
{
    uint64_t hash = length;
    for (size_t at = 0; at < length; at += 8) {
        uint64_t word = 0;
        if (length - at >= 8)
            memcpy(&word, text + at, 8);
        else
            memcpy(&word, text + at, length - at);
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return (uint32_t)((hash * UINT64_C(0x9e3779b97f4a7c15)) >> 32);
}

enum {
    LONGEST_WORD = 64
};

static size_t edit_distance(const char *a, const char *b)
{
    size_t row[LONGEST_WORD + 1], length = strnlen(b, LONGEST_WORD);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; a[i] && i < LONGEST_WORD; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            bool same = tolower((unsigned char)a[i]) == tolower((unsigned char)b[j - 1]);
            size_t replaced = diagonal + !same, skipped = CLD_MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = CLD_MIN(replaced, skipped);
        }
    }
    return row[length];
}

const char *cld_nearest_word(const char *word, const char *const *candidates)
{
    const char *nearest = NULL;
    size_t best = strlen(word) / 2 + 2;
    for (; *candidates; candidates++) {
        size_t distance = edit_distance(word, *candidates);
        if (distance < best) {
            best = distance;
            nearest = *candidates;
        }
    }
    return nearest;
}

void cld_percent_encode(cld_buffer *out, const char *text, const char *keep)
{
    for (; *text; text++) {
        unsigned char byte = (unsigned char)*text;
        if (isalnum(byte) || strchr("-._~", byte) || strchr(keep, byte))
            cld_buffer_append(out, text, 1);
        else
            cld_buffer_printf(out, "%%%02X", byte);
    }
}

bool cld_percent_decode(char *text)
{
    char *from = strchr(text, '%'), *to = from;
    if (!from)
        return true;
    while (*from) {
        if (*from != '%') {
            *to++ = *from++;
            continue;
        }
        if (!isxdigit((unsigned char)from[1]) || !isxdigit((unsigned char)from[2]))
            return false;
        char byte = (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16);
        if (byte == '\0')
            return false;
        *to++ = byte;
        from += 3;
    }
    *to = '\0';
    return true;
}

static bool is_surrogate(const unsigned char *bytes, unsigned first_second_byte)
{
    return bytes[0] == 0xed && (bytes[1] & 0xf0) == first_second_byte && (bytes[2] & 0xc0) == 0x80;
}

void cld_join_surrogates(char *text)
{
    unsigned char *from = (unsigned char *)strchr(text, '\xed'), *to = from;
    if (!from)
        return;
    while (*from) {
        if (!is_surrogate(from, 0xa0) || !is_surrogate(from + 3, 0xb0)) {
            *to++ = *from++;
            continue;
        }
        unsigned high = (from[1] & 0x0fU) << 6 | (from[2] & 0x3fU);
        unsigned low = (from[4] & 0x0fU) << 6 | (from[5] & 0x3fU);
        unsigned point = 0x10000 + (high << 10 | low);
        *to++ = (unsigned char)(0xf0 | point >> 18);
        for (int shift = 12; shift >= 0; shift -= 6)
            *to++ = (unsigned char)(0x80 | (point >> shift & 0x3f));
        from += 6;
    }
    *to = '\0';
}

char *cld_copy_trimmed(const char *text)
{
    static const char blanks[] = " \t\r\n";
    text = text ? text + strspn(text, blanks) : "";
    size_t length = strlen(text);
    while (length > 0 && strchr(blanks, text[length - 1]))
        length--;
    return length ? cld_must(strndup(text, length)) : NULL;
}
