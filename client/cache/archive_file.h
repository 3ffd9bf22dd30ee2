/*
 * A start-up archive in the cache. Beside it lies a note, PATH.crc, of its checksum and of the
 * digest that it was fetched by.
 */
#ifndef CLIENT_CACHE_ARCHIVE_FILE_H
#define CLIENT_CACHE_ARCHIVE_FILE_H

#include "client/fetch/hosts.h"
#include "loader/format/archive_list.h"

/* With NULL for `listed`, it may be any that was fetched to that path. */
bool archive_file_is_whole(const char *path, const cld_listed_archive *listed);

/* Tries once. The file appears only if what came has the listed digest. */
cld_status archive_file_fetch(const char *path, const cld_listed_archive *listed,
                              struct hosts *hosts, cld_error *err);

void archive_file_remove(const char *path);

#endif
