/*
 * A start-up archive in the cache. Beside it lies a note, PATH.crc, of its checksum and of the
 * digest that it was fetched by.
 */
#ifndef CLIENT_CACHE_ARCHIVE_FILE_H
#define CLIENT_CACHE_ARCHIVE_FILE_H

#include "client/fetch/hosts.h"
#include "loader/format/archive_list.h"

/* The digest that it was fetched by. This reads only the note, and is false if there is none. */
bool archive_file_digest(cld_digest *out, const char *path);

/* Whether it was fetched by that digest, and is still as it came. */
bool archive_file_is_whole(const char *path, const cld_digest *digest);

/* Tries once. The file appears only if what came has the listed digest. */
cld_status archive_file_fetch(const char *path, const cld_listed_archive *listed,
                              struct hosts *hosts, cld_error *err);

void archive_file_remove(const char *path);

#endif
