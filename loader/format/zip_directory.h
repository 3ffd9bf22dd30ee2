/*
 * The records of a zip's directory, read as java.util.zip.ZipFile reads them: to the directory's
 * end whatever its count says, and with names as they are written whatever flags and fields say.
 */
#ifndef CLD_FORMAT_ZIP_DIRECTORY_H
#define CLD_FORMAT_ZIP_DIRECTORY_H

#include "loader/base/cursor.h"
#include "loader/format/archive_span.h"

#define CLD_ZIP_STORED 0
#define CLD_ZIP_DEFLATED 8

/* Those that classd is compared with. Each makes checks of its own, and updates add some. */
typedef enum {
    CLD_JAVA_17,        /* As of 17.0.15. */
    CLD_JAVA_17_RECENT, /* As of 17.0.21. */
    CLD_JAVA_25,
    CLD_JAVA_COUNT
} cld_java;

/* Its cursors are lent for as long as the visit lasts. */
typedef struct {
    cld_cursor whole;
    cld_cursor name;
    cld_cursor extra;
    cld_cursor comment;
    bool is_encrypted;
    unsigned method;
    uint32_t dos_time;
    uint32_t crc;
    uint64_t size;
    uint64_t compressed_size;
    uint64_t offset; /* Of the local header, from the span's start. */

    /*
     * Why that Java would skip the jar for this record's extra field, comment or length; or NULL.
     */
    const char *faults[CLD_JAVA_COUNT];
} cld_zip_record;

/* Stops at the first visit that fails. Needs the same memory for a directory of any size. */
typedef cld_status cld_zip_visit(void *context, const cld_zip_record *record, cld_error *err);
cld_status cld_zip_directory_walk(int fd, const cld_archive_span *span, cld_zip_visit *visit,
                                  void *context, cld_error *err);

/* In seconds since 1970. A DOS time is taken for UTC. */
uint32_t cld_zip_record_time(const cld_zip_record *record);

/* The name in its Unicode Path field, which no JVM reads. Empty if there is none. */
cld_cursor cld_zip_record_unicode_path(const cld_zip_record *record);

#endif
