#include "loader/base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "loader/base/memory.h"

void cld_buffer_append(cld_buffer *buffer, const void *data, size_t size)
{
    if (size >= buffer->capacity - buffer->size) {
        buffer->capacity = CLD_MAX(2 * buffer->capacity, buffer->size + size + 64);
        buffer->data = cld_must(realloc(buffer->data, buffer->capacity));
    }
    if (size)
        memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
}

void cld_buffer_append_text(cld_buffer *buffer, const char *text)
{
    cld_buffer_append(buffer, text, strlen(text));
}

void cld_buffer_printf(cld_buffer *buffer, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    cld_buffer_append(buffer, cld_must(length < 0 ? NULL : text), (size_t)length);
    free(text);
}

char *cld_buffer_take_text(cld_buffer *buffer)
{
    char *text = buffer->data ? buffer->data : cld_copy_text("");
    *buffer = (cld_buffer){0};
    return text;
}

cld_bytes *cld_buffer_take_bytes(cld_buffer *buffer)
{
    cld_bytes *bytes = cld_bytes_copy(buffer->data, buffer->size);
    cld_buffer_clear(buffer);
    return bytes;
}

void cld_buffer_clear(cld_buffer *buffer)
{
    free(buffer->data);
    *buffer = (cld_buffer){0};
}
