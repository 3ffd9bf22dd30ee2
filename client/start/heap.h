/* The heap that a JVM will choose, as far as a start-up archive depends on it. */
#ifndef CLIENT_START_HEAP_H
#define CLIENT_START_HEAP_H

#include <stdint.h>

#include "loader/base/list.h"

/* What a JVM goes by, besides its options. */
struct platform {
    unsigned release;
    uint64_t memory;
};

struct heap {
    uint64_t most; /* 0 where no option sets it. */
    bool is_zgc;
    bool has_wide_references;
};

/* `options` are in the order in which the JVM reads them. */
struct heap heap_foresee(const cld_list *options, struct platform platform);

/* The machine's, or less by this process's control groups. /proc and /sys lie in `root`. */
uint64_t heap_memory_of_machine(const char *root);

#endif
