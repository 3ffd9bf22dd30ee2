/* A file on its way into a store. It has no name there until it is whole. */
#ifndef CLD_STORE_DRAFT_H
#define CLD_STORE_DRAFT_H

#include "loader/base/digest.h"
#include "loader/store/folder.h"

/* A zeroed draft may be discarded. */
typedef struct {
    char *path;
    int fd;
    uint64_t size;
    cld_digest digest; /* Set by cld_draft_finish. */
} cld_draft;

cld_status cld_draft_open(cld_draft *out, const cld_folder *folder, cld_error *err);

/* These refuse to grow the draft past CLD_MAX_ARCHIVE_BYTES. */
cld_status cld_draft_write(cld_draft *draft, const void *data, size_t size, cld_error *err);
cld_status cld_draft_copy_file(cld_draft *draft, const char *path, cld_error *err);
cld_status cld_check_archive_size(uint64_t size, cld_error *err);

/* Empties it, for another try. */
cld_status cld_draft_rewind(cld_draft *draft, cld_error *err);

/* Hashes what is at `path` now, even if a library put it there by renaming. */
cld_status cld_draft_finish(cld_draft *draft, cld_error *err);

/* Renames the draft to `path`, having synced it if `durably`. */
cld_status cld_draft_install(cld_draft *draft, const char *path, bool durably, cld_error *err);

/* Removes the file, unless it was installed. */
void cld_draft_discard(cld_draft *draft);

#endif
