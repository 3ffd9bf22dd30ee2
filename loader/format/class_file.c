#include "loader/format/class_file.h"

#include <string.h>

#include "loader/base/memory.h"
#include "loader/format/class_reader.h"

#define MAGIC 0xCAFEBABE

cld_cursor cld_read_attribute(const char **name, cld_class_reader *reader, cld_cursor *cursor)
{
    uint16_t constant = cld_u2(cursor);
    uint64_t size = cld_cursor_big_endian(cursor, 4);
    const uint8_t *bytes = cld_cursor_take(cursor, size);
    *name = bytes ? cld_expect_text(reader, constant, CLD_TAG_UTF8) : "";
    return cld_cursor_at(bytes, bytes ? (size_t)size : 0, 0);
}

static void add_member(cld_class_file *file, cld_member member)
{
    member.use_count = (uint32_t)file->use_count - member.first_use;
    *CLD_PUSH(file->members, file->member_count) = member;
}

/* Returns how many there were. */
static size_t read_members(cld_class_reader *reader, cld_cursor *cursor, bool with_code)
{
    cld_class_file *file = reader->file;
    size_t before = file->member_count;
    size_t left = cld_u2(cursor);
    /* No member is shorter than eight bytes, so a false count claims no memory. */
    if (!cld_require(reader, left <= cursor->size / 8, "it is cut short"))
        return 0;
    if (with_code)
        file->codes = cld_alloc_zeroed(before + left, sizeof *file->codes);
    for (; left > 0 && cld_can_go_on(reader, cursor); left--) {
        cld_member member = {.first_use = (uint32_t)file->use_count, .access = cld_u2(cursor)};
        uint16_t name = cld_u2(cursor), descriptor = cld_u2(cursor);
        if (cursor->overrun)
            break;
        member.name = cld_expect_text(reader, name, CLD_TAG_UTF8);
        member.descriptor = cld_expect_text(reader, descriptor, CLD_TAG_UTF8);
        for (size_t count = cld_u2(cursor); count > 0 && cld_can_go_on(reader, cursor); count--) {
            const char *attribute_name;
            cld_cursor attribute = cld_read_attribute(&attribute_name, reader, cursor);
            if (with_code && strcmp(attribute_name, "Code") == 0)
                cld_read_code(&file->codes[file->member_count], reader, attribute);
        }
        add_member(file, member);
    }
    return file->member_count - before;
}

static void read_class_names(const char ***names, size_t *count, cld_class_reader *reader,
                             cld_cursor *cursor)
{
    for (size_t left = cld_u2(cursor); left > 0 && cld_can_go_on(reader, cursor); left--)
        *CLD_PUSH(*names, *count) = cld_expect_text(reader, cld_u2(cursor), CLD_TAG_CLASS);
}

static void read_bootstraps(cld_class_reader *reader, cld_cursor *cursor)
{
    for (size_t left = cld_u2(cursor); left > 0 && cld_can_go_on(reader, cursor); left--) {
        cld_member member = {
            .name = "", .descriptor = "", .first_use = (uint32_t)reader->file->use_count};
        cld_use_loadable(reader, cld_u2(cursor));
        for (size_t count = cld_u2(cursor); count > 0 && cld_can_go_on(reader, cursor); count--)
            cld_use_loadable(reader, cld_u2(cursor));
        add_member(reader->file, member);
    }
}

/* A JVM ignores an attribute that is newer than the file's version. */
static void read_class_attribute(cld_class_reader *reader, cld_cursor *cursor, bool with_code)
{
    cld_class_file *file = reader->file;
    int java = file->major - CLD_MAJOR_OFFSET;
    const char *name;
    cld_cursor attribute = cld_read_attribute(&name, reader, cursor);
    if (with_code && java >= 7 && strcmp(name, "BootstrapMethods") == 0)
        read_bootstraps(reader, &attribute);
    else if (java >= 11 && strcmp(name, "NestHost") == 0)
        file->nest_host = cld_expect_text(reader, cld_u2(&attribute), CLD_TAG_CLASS);
    else if (java >= 11 && strcmp(name, "NestMembers") == 0)
        read_class_names(&file->nest_members, &file->nest_member_count, reader, &attribute);
    else if (java >= 17 && strcmp(name, "PermittedSubclasses") == 0)
        read_class_names(&file->permitted, &file->permitted_count, reader, &attribute);
    else if (file->access & CLD_ACC_MODULE && reader->module)
        cld_read_module_attribute(reader, name, &attribute);
    cld_require(reader, !attribute.overrun, "an attribute is shorter than its content");
}

static void read_class(cld_class_reader *reader, cld_cursor *cursor, bool with_code)
{
    cld_class_file *file = reader->file;
    cld_read_constants(reader, cursor);
    file->access = cld_u2(cursor);
    uint16_t name = cld_u2(cursor), super = cld_u2(cursor);
    if (!cld_require(reader, !cursor->overrun, "it is cut short"))
        return;
    file->name = cld_expect_text(reader, name, CLD_TAG_CLASS);
    file->super = super ? cld_expect_text(reader, super, CLD_TAG_CLASS) : NULL;
    cld_require(reader,
                super || file->access & CLD_ACC_MODULE || !strcmp(file->name, "java/lang/Object"),
                "it has no superclass");
    read_class_names(&file->interfaces, &file->interface_count, reader, cursor);
    file->field_count = read_members(reader, cursor, false);
    file->method_count = read_members(reader, cursor, with_code);
    for (size_t left = cld_u2(cursor); left > 0 && cld_can_go_on(reader, cursor); left--)
        read_class_attribute(reader, cursor, with_code);

    cld_require(reader, !cursor->overrun, "it is cut short");
    cld_require(reader, cursor->offset == cursor->size, "it has bytes beyond its end");
    cld_require(reader,
                file->field_count + file->method_count + reader->bootstraps_needed <=
                    file->member_count,
                "it lacks a bootstrap method that it uses");
}

cld_status cld_read_class_file(cld_class_reader *reader, const void *data, size_t size,
                               bool with_code, cld_error *err)
{
    cld_class_file *out = reader->file;
    *out = (cld_class_file){0};
    cld_cursor cursor = cld_cursor_at(data, size, 0);
    if (cld_cursor_big_endian(&cursor, 4) != MAGIC || size > UINT32_MAX)
        return cld_fail(err, CLD_CORRUPT, "it does not begin as a class file does");
    uint16_t minor = out->minor = cld_u2(&cursor), major = out->major = cld_u2(&cursor);

    read_class(reader, &cursor, with_code);
    if (!reader->fault)
        return CLD_OK;
    cld_class_file_clear(out);
    *out = (cld_class_file){.major = major, .minor = minor};
    return cld_fail(err, CLD_CORRUPT, "%s", reader->fault);
}

cld_status cld_class_file_parse(cld_class_file *out, const void *data, size_t size, bool with_code,
                                cld_error *err)
{
    return cld_read_class_file(&(cld_class_reader){.file = out}, data, size, with_code, err);
}

void cld_class_file_clear(cld_class_file *file)
{
    free(file->interfaces);
    free(file->nest_members);
    free(file->permitted);
    free(file->codes);
    free(file->members);
    free(file->uses);
    free(file->constants);
    free(file->storage);
    *file = (cld_class_file){0};
}
