#include "loader/base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void *cld_must(void *allocated)
{
    if (!allocated)
        abort();
    return allocated;
}

void *cld_alloc(size_t size)
{
    return cld_must(malloc(size ? size : 1));
}

void *cld_alloc_zeroed(size_t count, size_t size)
{
    return cld_must(calloc(count ? count : 1, size));
}

char *cld_format(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return cld_must(length < 0 ? NULL : text);
}

char *cld_copy_text(const char *text)
{
    return text ? cld_must(strdup(text)) : NULL;
}

void *cld_grow(void *items, size_t count, size_t size)
{
    if ((count & (count - 1)) == 0)
        items = cld_must(reallocarray(items, count ? 2 * count : 1, size));
    memset((char *)items + count * size, 0, size);
    return items;
}
