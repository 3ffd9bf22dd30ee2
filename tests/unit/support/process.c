#include "tests/unit/support/process.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

#include "loader/base/list.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

void prepare_process(void)
{
    setenv("TZ", "UTC0", 1);
    tzset();

    cld_list names = {0};
    for (char **variable = environ; *variable; variable++)
        if (cld_starts_with(*variable, "CLASSD_"))
            cld_list_adopt(&names, cld_must(strndup(*variable, strcspn(*variable, "="))));
    for (size_t i = 0; i < names.count; i++)
        unsetenv(names.items[i]);
    cld_list_clear(&names);
}
