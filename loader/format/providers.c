#include "loader/format/providers.h"

#include <string.h>

const char *cld_next_provider(char **rest)
{
    for (char *line; (line = strsep(rest, "\r\n"));) {
        line += strspn(line, " \t");
        size_t length = strcspn(line, "#");
        while (length > 0 && strchr(" \t", line[length - 1]))
            length--;
        line[length] = '\0';
        if (length)
            return line;
    }
    return NULL;
}
