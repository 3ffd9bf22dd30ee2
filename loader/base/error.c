#include "loader/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "loader/base/text.h"

static cld_status status_of_errno(int code)
{
    switch (code) {
    case ENOENT:
    case ENOTDIR:
        return CLD_NOT_FOUND;
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
        return CLD_NO_SPACE;
    case EMFILE:
    case ENFILE:
        return CLD_STARVED;
    default:
        return CLD_IO;
    }
}

cld_status cld_error_set(cld_error *err, cld_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    cld_format_message(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    return err->status = status;
}

cld_status cld_error_set_errno(cld_error *err, const char *format, ...)
{
    int code = errno;
    va_list arguments;
    va_start(arguments, format);
    cld_format_message(err->message, sizeof err->message, format, arguments);
    va_end(arguments);

    char text[128];
    return cld_error_set(err, status_of_errno(code), "%s: %s", err->message,
                         strerror_r(code, text, sizeof text));
}

cld_status cld_error_prefix(cld_error *err, const char *format, ...)
{
    cld_error cause = *err;
    va_list arguments;
    va_start(arguments, format);
    cld_format_message(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    return cld_error_set(err, cause.status, "%s: %s", err->message, cause.message);
}
