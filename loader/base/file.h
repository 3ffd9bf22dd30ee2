/* Whole-file and whole-tree operations. */
#ifndef CLD_BASE_FILE_H
#define CLD_BASE_FILE_H

#include <stdint.h>

#include "loader/base/bytes.h"
#include "loader/base/error.h"
#include "loader/base/list.h"

cld_status cld_file_read(cld_bytes **out, const char *path, uint64_t max_size, cld_error *err);

/* Reads a file that a person saved. The result is UTF-8, without a byte-order mark. */
cld_status cld_file_read_text(cld_bytes **out, const char *path, cld_error *err);

cld_status cld_file_write_all(int fd, const void *data, size_t size, cld_error *err);

/* Appends so many bytes, from `offset` in one file, at the position of another. */
cld_status cld_file_copy(int to, int from, uint64_t offset, uint64_t size, cld_error *err);

/* False too if either cannot be read. */
bool cld_files_are_equal(int first, int second);

/* Makes a file's bytes, or a directory's names, survive a power cut. */
cld_status cld_file_sync(const char *path, cld_error *err);

/* Adds the names in a directory, sorted bytewise, without "." and "..". */
cld_status cld_directory_list(cld_list *out, const char *path, cld_error *err);

/* Creates the missing parents too. */
cld_status cld_directory_make(const char *path, bool durably, cld_error *err);

/* The same, for folders that other users may read as far as the umask allows. */
cld_status cld_directory_make_shared(const char *path, cld_error *err);

/* Removes what it can, and follows no symlink. */
void cld_tree_remove(const char *path);

/* `path` itself when it is absolute or `directory` is NULL. The caller frees the result. */
char *cld_path_join(const char *directory, const char *path);
char *cld_path_directory(const char *path);

/* Of two real paths. A folder is inside itself. */
bool cld_path_is_inside(const char *path, const char *folder);

#endif
