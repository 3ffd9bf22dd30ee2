/* What the parts of the class-file parser share. */
#ifndef CLD_FORMAT_CLASS_READER_H
#define CLD_FORMAT_CLASS_READER_H

#include "loader/base/cursor.h"
#include "loader/format/class_file.h"

/* The first fault is kept and reading goes on harmlessly, so that callers check once. */
typedef struct {
    cld_class_file *file;
    const char *fault;
    size_t stored; /* Bytes of the file's storage that are in use. */
    size_t bootstraps_needed;
    uint16_t offset;                /* Of the instruction at hand. */
    uint8_t caught;                 /* What the try blocks around it catch. */
    struct cld_module_info *module; /* NULL unless a module's descriptor is wanted. */
    size_t copied;                  /* Bytes of names in it. */
} cld_class_reader;

static inline uint16_t cld_u2(cld_cursor *cursor)
{
    return (uint16_t)cld_cursor_big_endian(cursor, 2);
}

static inline bool cld_require(cld_class_reader *reader, bool condition, const char *fault)
{
    if (!condition && !reader->fault)
        reader->fault = fault;
    return condition;
}

static inline bool cld_can_go_on(const cld_class_reader *reader, const cld_cursor *cursor)
{
    return !reader->fault && !cursor->overrun;
}

static inline cld_tag cld_tag_at(const cld_class_file *file, size_t constant)
{
    return constant < file->constant_count ? file->constants[constant].tag : 0;
}

/* class_file.c. As cld_class_file_parse, into the reader's file. */
cld_status cld_read_class_file(cld_class_reader *reader, const void *data, size_t size,
                               bool with_code, cld_error *err);

/* Its name is "" after a fault. */
cld_cursor cld_read_attribute(const char **name, cld_class_reader *reader, cld_cursor *cursor);

/* module_info.c. Passes over an attribute that is not a module's. */
void cld_read_module_attribute(cld_class_reader *reader, const char *name, cld_cursor *attribute);

/* class_constants.c. Copies the texts into the file's storage. */
void cld_read_constants(cld_class_reader *reader, cld_cursor *cursor);

/* The text of a constant that must have this tag; "" after a fault. */
const char *cld_expect_text(cld_class_reader *reader, size_t constant, cld_tag tag);

/* class_code.c. Both append to the file's uses. */
void cld_read_code(cld_code *out, cld_class_reader *reader, cld_cursor attribute);
void cld_use_loadable(cld_class_reader *reader, uint16_t constant);

#endif
