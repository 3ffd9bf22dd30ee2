#include "tests/fuzz/fuzz.h"

#include <stdio.h>

#include "tests/unit/support/process.h"

__attribute__((constructor)) static void before_main(void)
{
    prepare_process();
}

void fail_requirement(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, condition);
    abort();
}

char *text_of(const uint8_t *data, size_t size)
{
    return cld_must(strndup(size ? (const char *)data : "", size));
}

bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}
