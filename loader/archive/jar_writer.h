/*
 * Makes a jar whose bytes depend only on its entries' names, contents and times: stored, sorted
 * bytewise, with fixed attributes.
 */
#ifndef CLD_ARCHIVE_JAR_WRITER_H
#define CLD_ARCHIVE_JAR_WRITER_H

#include <time.h>

#include "loader/archive/jar.h"

/* A zeroed writer is empty. Of two entries with one name, the later wins. */
typedef struct {
    struct cld_planned_entry *entries;
    size_t count;
    uint64_t content_bytes;
} cld_jar_writer;

/* Contents are read when the jar is written; `jar` and `data` must live until then. */
void cld_jar_writer_add_file(cld_jar_writer *writer, const char *name, const char *path,
                             uint64_t size, time_t modified);
void cld_jar_writer_add_entry(cld_jar_writer *writer, const char *name, const cld_jar *jar,
                              const cld_entry *entry);
void cld_jar_writer_add_data(cld_jar_writer *writer, const char *name, const void *data,
                             size_t size);

/* `name` ends in a slash. */
void cld_jar_writer_add_directory(cld_jar_writer *writer, const char *name);

/* CLD_TOO_LARGE once the jar would be past the limits on archives. */
cld_status cld_jar_writer_check(const cld_jar_writer *writer, cld_error *err);

/* Writes at the start of an empty file. */
cld_status cld_jar_writer_to_file(cld_jar_writer *writer, const char *path, cld_error *err);
cld_status cld_jar_writer_to_bytes(cld_bytes **out, cld_jar_writer *writer, cld_error *err);

void cld_jar_writer_clear(cld_jar_writer *writer);

#endif
