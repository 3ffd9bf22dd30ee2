/*
 * A libzip handle that opens on demand. An open handle costs a descriptor and about 350 bytes per
 * entry, and is not thread-safe, so each has a lock and a pool bounds how many stay open.
 */
#ifndef CLD_ARCHIVE_HANDLE_H
#define CLD_ARCHIVE_HANDLE_H

#include <stdbool.h>
#include <zip.h>

#include "loader/format/archive_span.h"

typedef struct cld_handle cld_handle;
typedef struct cld_handle_pool cld_handle_pool;

/*
 * The capacity is lowered to an eighth of the descriptors that the process may have. Open handles
 * have at most `entries` in all, not counting those that would otherwise be opened over and over.
 */
cld_handle_pool *cld_handle_pool_new(size_t capacity, size_t entries);
size_t cld_handle_pool_capacity(const cld_handle_pool *pool);
void cld_handle_pool_free(cld_handle_pool *pool);

/* Closes the handles that nobody has used since the previous call. */
void cld_handle_pool_trim(cld_handle_pool *pool);

cld_handle *cld_handle_new(cld_handle_pool *pool, const char *path, cld_archive_span span);
void cld_handle_free(cld_handle *handle);

/* Keeps the archive open, so that its zip_t stays the same, until the matching unpin. */
cld_status cld_handle_pin(cld_handle *handle, cld_error *err);
void cld_handle_unpin(cld_handle *handle);

/* Only while pinned. Every libzip call on the archive or its files goes between these two. */
zip_t *cld_handle_lock(cld_handle *handle);
void cld_handle_unlock(cld_handle *handle);

/* A hint, stale as soon as it is given. Never waits. */
bool cld_handle_is_open(const cld_handle *handle);

/* Translates libzip's error. */
cld_status cld_fail_zip(cld_error *err, zip_error_t *cause);

#endif
