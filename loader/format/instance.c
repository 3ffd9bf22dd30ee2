#include "loader/format/instance.h"

#include <ctype.h>
#include <string.h>

#include "loader/base/text.h"

cld_status cld_check_instance_name(const char *name, cld_error *err)
{
    size_t length = strlen(name);
    bool is_sound = length > 0 && length <= CLD_MAX_INSTANCE_BYTES && cld_is_utf8(name, length);
    for (size_t i = 0; is_sound && i < length; i++)
        is_sound = !iscntrl((unsigned char)name[i]);
    if (is_sound)
        return CLD_OK;
    return cld_fail(err, CLD_INVALID,
                    "an instance's name is UTF-8 text of 1 to %d bytes, without control characters",
                    CLD_MAX_INSTANCE_BYTES);
}
