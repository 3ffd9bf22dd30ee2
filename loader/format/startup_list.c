#include "loader/format/startup_list.h"

#include <jansson.h>
#include <string.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"

static char *trimmed(char *line)
{
    line += strspn(line, " \t");
    for (size_t length = strlen(line); length > 0 && strchr(" \t", line[length - 1]);)
        line[--length] = '\0';
    return line;
}

cld_status cld_startup_list_parse(cld_list *names, const char *text, size_t size, cld_error *err)
{
    if (memchr(text, '\0', size) || !cld_is_utf8(text, size))
        return cld_fail(err, CLD_INVALID, "a start-up list is UTF-8 text, one name to a line");
    char *copy = cld_must(strndup(text, size)), *rest = copy;
    json_t *seen = json_object();
    for (char *line; (line = strsep(&rest, "\r\n"));) {
        const char *name = trimmed(line);
        if (*name && *name != '#' && !json_object_get(seen, name)) {
            json_object_set_new(seen, name, json_null());
            cld_list_add(names, name);
        }
    }
    json_decref(seen);
    free(copy);
    if (names->count == 0)
        return cld_fail(err, CLD_INVALID,
                        "the start-up list is empty; make one with the launcher's --record");
    return CLD_OK;
}

cld_bytes *cld_startup_list_render(const cld_list *names)
{
    cld_buffer text = {0};
    for (size_t i = 0; i < names->count; i++)
        cld_buffer_printf(&text, "%s\n", names->items[i]);
    return cld_buffer_take_bytes(&text);
}
