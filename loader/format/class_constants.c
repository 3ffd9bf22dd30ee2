/* The constant pool. */
#include <string.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/class_reader.h"

/* With its NUL, a text takes less room in the storage than it does in the file. */
static void read_text(cld_class_reader *reader, cld_constant *constant, cld_cursor *cursor)
{
    size_t length = cld_u2(cursor);
    const uint8_t *bytes = cld_cursor_take(cursor, length);
    if (!bytes || !cld_require(reader, !memchr(bytes, 0, length), "a constant's text has a NUL"))
        return;
    constant->text = (uint32_t)reader->stored;
    reader->stored += length + 1;
    char *text = memcpy(reader->file->storage + constant->text, bytes, length);
    text[length] = '\0';
    cld_join_surrogates(text);
}

/* Returns the number of slots that the constant takes. */
static size_t read_constant(cld_class_reader *reader, cld_constant *constant, cld_cursor *cursor)
{
    constant->tag = (uint8_t)cld_cursor_big_endian(cursor, 1);
    switch (constant->tag) {
    case CLD_TAG_UTF8:
        read_text(reader, constant, cursor);
        break;
    case CLD_TAG_LONG:
    case CLD_TAG_DOUBLE:
        cld_cursor_take(cursor, 8);
        return 2;
    case CLD_TAG_CLASS:
    case CLD_TAG_STRING:
    case CLD_TAG_METHOD_TYPE:
    case CLD_TAG_MODULE:
    case CLD_TAG_PACKAGE:
        constant->first = cld_u2(cursor);
        break;
    case CLD_TAG_INTEGER:
    case CLD_TAG_FLOAT:
    case CLD_TAG_FIELD:
    case CLD_TAG_METHOD:
    case CLD_TAG_INTERFACE_METHOD:
    case CLD_TAG_NAME_AND_TYPE:
    case CLD_TAG_DYNAMIC:
    case CLD_TAG_INVOKE_DYNAMIC:
    case CLD_TAG_METHOD_HANDLE:
        constant->first =
            cld_cursor_big_endian(cursor, constant->tag == CLD_TAG_METHOD_HANDLE ? 1 : 2);
        constant->second = cld_u2(cursor);
        break;
    default:
        cld_require(reader, cursor->overrun, "a constant is of an unknown kind");
    }
    return 1;
}

static bool is_well_formed(const cld_class_file *file, const cld_constant *constant)
{
    cld_tag first = cld_tag_at(file, constant->first), second = cld_tag_at(file, constant->second);
    switch (constant->tag) {
    case CLD_TAG_CLASS:
    case CLD_TAG_STRING:
    case CLD_TAG_METHOD_TYPE:
    case CLD_TAG_MODULE:
    case CLD_TAG_PACKAGE:
        return first == CLD_TAG_UTF8;
    case CLD_TAG_FIELD:
    case CLD_TAG_METHOD:
    case CLD_TAG_INTERFACE_METHOD:
        return first == CLD_TAG_CLASS && second == CLD_TAG_NAME_AND_TYPE;
    case CLD_TAG_NAME_AND_TYPE:
        return first == CLD_TAG_UTF8 && second == CLD_TAG_UTF8;
    case CLD_TAG_DYNAMIC:
    case CLD_TAG_INVOKE_DYNAMIC:
        return second == CLD_TAG_NAME_AND_TYPE;
    case CLD_TAG_METHOD_HANDLE:
        return constant->first >= CLD_USE_GET_FIELD && constant->first <= CLD_USE_INTERFACE &&
               second >= CLD_TAG_FIELD && second <= CLD_TAG_INTERFACE_METHOD;
    default:
        return true;
    }
}

void cld_read_constants(cld_class_reader *reader, cld_cursor *cursor)
{
    cld_class_file *file = reader->file;
    size_t count = cld_u2(cursor);
    /* No constant is shorter than three bytes, so a false count claims no memory. */
    if (!cld_require(reader, count <= cursor->size / 3, "it ends inside its constants"))
        return;
    file->constants = cld_alloc_zeroed(count, sizeof *file->constants);
    file->constant_count = count;
    file->storage = cld_alloc(cursor->size);
    for (size_t i = 1; i < count && !reader->fault && !cursor->overrun;)
        i += read_constant(reader, &file->constants[i], cursor);
    file->storage = cld_must(realloc(file->storage, reader->stored + 1));
    cld_require(reader, !cursor->overrun, "it ends inside its constants");
    for (size_t i = 1; i < count && !reader->fault; i++)
        cld_require(reader, is_well_formed(file, &file->constants[i]),
                    "a constant refers to one of the wrong kind");
}

const char *cld_constant_text(const cld_class_file *file, size_t constant)
{
    if (file->constants[constant].tag != CLD_TAG_UTF8)
        constant = file->constants[constant].first;
    return file->storage + file->constants[constant].text;
}

const char *cld_expect_text(cld_class_reader *reader, size_t constant, cld_tag tag)
{
    cld_require(reader, cld_tag_at(reader->file, constant) == tag,
                "a name is not where it is said to be");
    return reader->fault ? "" : cld_constant_text(reader->file, constant);
}

cld_member_reference cld_constant_member(const cld_class_file *file, size_t constant)
{
    const cld_constant *reference = &file->constants[constant];
    const cld_constant *signature = &file->constants[reference->second];
    return (cld_member_reference){
        reference->tag == CLD_TAG_INVOKE_DYNAMIC ? "" : cld_constant_text(file, reference->first),
        cld_constant_text(file, signature->first), cld_constant_text(file, signature->second),
        reference->tag == CLD_TAG_INTERFACE_METHOD};
}
