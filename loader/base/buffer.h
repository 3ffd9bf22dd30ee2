/* Bytes under construction. A zeroed buffer is empty; once written to, it ends in a NUL. */
#ifndef CLD_BASE_BUFFER_H
#define CLD_BASE_BUFFER_H

#include "loader/base/bytes.h"
#include "loader/base/error.h"

typedef struct {
    char *data;
    size_t size;
    size_t capacity;
} cld_buffer;

void cld_buffer_append(cld_buffer *buffer, const void *data, size_t size);
void cld_buffer_append_text(cld_buffer *buffer, const char *text);
void cld_buffer_printf(cld_buffer *buffer, const char *format, ...) CLD_PRINTF(2, 3);

/* Each of these leaves the buffer empty. */
char *cld_buffer_take_text(cld_buffer *buffer);
cld_bytes *cld_buffer_take_bytes(cld_buffer *buffer);
void cld_buffer_clear(cld_buffer *buffer);

#endif
