#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <unistd.h>

#include "loader/base/limits.h"
#include "tests/unit/support/process.h"

enum {
    INPUTS_PER_STORE = 500
};

static cld_folder *folder;
static cld_store *store;

static void close_store(void)
{
    cld_store_free(store);
    cld_folder_close(folder);
}

cld_store *shared_store(void)
{
    static unsigned uses;
    if (uses++ % INPUTS_PER_STORE == 0) {
        close_store();
        /* A store syncs what it writes, which on a disk would take most of the time. */
        const char *parent = access("/dev/shm", W_OK) == 0 ? "/dev/shm" : ".";
        cld_error err;
        REQUIRE(cld_folder_open_temporary(&folder, parent, CLD_MIB, &err) == CLD_OK);
        store = cld_store_new(folder, "fuzz");
    }
    return store;
}

__attribute__((constructor)) static void before_main(void)
{
    prepare_process();
    atexit(close_store);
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
