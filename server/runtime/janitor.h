/* A temporary data folder, and the process that removes it even if this one is killed. */
#ifndef SERVER_RUNTIME_JANITOR_H
#define SERVER_RUNTIME_JANITOR_H

#include <sys/types.h>

#include "loader/store/folder.h"

/* In TMPDIR. This forks, so call it before starting any thread. */
cld_status temporary_folder_open(cld_folder **out, pid_t *janitor, uint64_t cache_budget,
                                 cld_error *err);

/* After the folder has been closed. Accepts 0. */
void janitor_wait(pid_t janitor);

#endif
