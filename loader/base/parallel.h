/* Tasks that do not depend on each other, spread over threads that last only for the call. */
#ifndef CLD_BASE_PARALLEL_H
#define CLD_BASE_PARALLEL_H

#include <stddef.h>

#include "loader/base/error.h"

/* Those that this process may run on. */
size_t cld_cores(void);

typedef cld_status cld_task(void *context, size_t index, cld_error *err);

/*
 * Takes each index below `count`, on the caller's thread and up to `threads` - 1 others. After a
 * failure no further task is begun, and the error is that of the lowest index that failed.
 */
cld_status cld_parallel(size_t count, size_t threads, cld_task *task, void *context,
                        cld_error *err);

#endif
