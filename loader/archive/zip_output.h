/*
 * The bytes of a zip archive of stored entries. Snapshot ids depend on every one of them, so they
 * are laid out here: libzip's choice of flags changes from one version to the next.
 */
#ifndef CLD_ARCHIVE_ZIP_OUTPUT_H
#define CLD_ARCHIVE_ZIP_OUTPUT_H

#include <stdint.h>

#include "loader/base/buffer.h"

#define CLD_EARLIEST_ZIP_TIME 318211200 /* 1 February 1980, as reproducible builds use. */

typedef struct {
    const char *name;
    uint32_t modified;
    uint32_t crc;
    uint64_t size;
    uint64_t offset;
} cld_zip_output_entry;

/* Starts zeroed, but for `fd`. */
typedef struct {
    int fd;             /* An empty file; or -1, and the whole archive stays in `pending`. */
    uint64_t flushed;   /* The bytes in the file. */
    cld_buffer pending; /* Those that follow them. */
    cld_buffer directory;
    uint64_t entry_count;
    cld_zip_output_entry entry; /* The one being written. */
} cld_zip_output;

/* `name` is UTF-8, ends in a slash for a directory, and must live until the entry ends. */
void cld_zip_output_begin_entry(cld_zip_output *zip, const char *name, uint32_t modified);
cld_status cld_zip_output_write(cld_zip_output *zip, const void *data, size_t size, cld_error *err);
cld_status cld_zip_output_end_entry(cld_zip_output *zip, cld_error *err);

cld_status cld_zip_output_finish(cld_zip_output *zip, cld_error *err);

/* Leaves the file open. */
void cld_zip_output_clear(cld_zip_output *zip);

#endif
