#include "loader/format/class_path_entry.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"

/* With its colon; 0 when the entry has no scheme. */
static size_t scheme_length(const char *entry)
{
    size_t length = 0;
    if (!isalpha((unsigned char)entry[0]))
        return 0;
    while (isalnum((unsigned char)entry[length]) || (entry[length] && strchr("+-.", entry[length])))
        length++;
    return entry[length] == ':' ? length + 1 : 0;
}

static bool has_scheme(const char *entry, const char *scheme)
{
    return strncasecmp(entry, scheme, strlen(scheme)) == 0;
}

static bool java_can_parse(const char *entry)
{
    static const char *const known[] = {
        "file:", "http:", "https:", "jar:", "ftp:", "jrt:", "jmod:", "mailto:"};
    for (size_t i = 0; i < CLD_COUNT_OF(known); i++)
        if (has_scheme(entry, known[i]))
            return true;
    return scheme_length(entry) == 0;
}

cld_status cld_class_path_split(cld_list *out, const char *header, cld_error *err)
{
    static const char blanks[] = " \t\f";
    for (const char *at = header ? header : ""; *(at += strspn(at, blanks));) {
        size_t length = strcspn(at, blanks);
        cld_list_adopt(out, cld_must(strndup(at, length)));
        if (!java_can_parse(at))
            return cld_fail(err, CLD_CORRUPT,
                            "its Class-Path has \"%.200s\", which is no URL, so a JVM would skip "
                            "the whole jar; use a relative path with /",
                            out->items[out->count - 1]);
        at += length;
    }
    return CLD_OK;
}

char *cld_class_path_url(const char *path)
{
    cld_buffer url = {0};
    cld_percent_encode(&url, path, "/!$&'()*+,:@");
    for (char *escape = url.data; escape && (escape = strchr(escape, '%')); escape += 3) {
        escape[1] = (char)tolower((unsigned char)escape[1]);
        escape[2] = (char)tolower((unsigned char)escape[2]);
    }
    return cld_buffer_take_text(&url);
}

/* `url` ends in a slash. Dot segments are resolved in the text, without asking the disk. */
static void append_relative(cld_buffer *url, const char *relative)
{
    while (*relative) {
        size_t length = strcspn(relative, "/"), with_slash = length + (relative[length] == '/');
        if (length == 2 && cld_starts_with(relative, "..")) {
            const char *slash = memrchr(url->data, '/', url->size - 1);
            url->size = slash ? (size_t)(slash - url->data) + 1 : url->size;
            url->data[url->size] = '\0';
        } else if (length != 1 || relative[0] != '.') {
            cld_buffer_append(url, relative, with_slash);
        }
        relative += with_slash;
    }
}

char *cld_class_path_resolve(const char *base_url, const char *entry)
{
    if (scheme_length(entry) > 0 && !has_scheme(entry, "file:"))
        return NULL;
    entry += scheme_length(entry);
    if (cld_starts_with(entry, "//localhost/"))
        entry += strlen("//localhost");
    else if (cld_starts_with(entry, "///"))
        entry += 2;
    else if (cld_starts_with(entry, "//"))
        return NULL;

    char *path = cld_must(strndup(entry, strcspn(entry, "#")));
    if (path[0] == '/')
        return path;
    cld_buffer url = {0};
    cld_buffer_append(&url, base_url, (size_t)(cld_last_segment(base_url) - base_url));
    append_relative(&url, path);
    free(path);
    return cld_buffer_take_text(&url);
}
