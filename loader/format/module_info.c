#include "loader/format/module_info.h"

#include <ctype.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/class_reader.h"

enum {
    IS_OPEN = 0x20,
    IS_TRANSITIVE = 0x20,
    IS_STATIC = 0x40,
};

/* Many entries may name one long constant, and each gets a copy. */
enum {
    MAX_COPIED_BYTES = 16 << 20
};

static char *read_name(cld_class_reader *reader, cld_cursor *cursor, cld_tag tag)
{
    const char *name = cld_expect_text(reader, cld_u2(cursor), tag);
    reader->copied += strlen(name) + sizeof name;
    cld_require(reader, reader->copied <= MAX_COPIED_BYTES, "its names take more than 16 MiB");
    return cld_copy_text(name);
}

static void read_names(cld_list *out, cld_class_reader *reader, cld_cursor *cursor, cld_tag tag)
{
    for (size_t left = cld_u2(cursor); left > 0 && cld_can_go_on(reader, cursor); left--)
        cld_list_adopt(out, read_name(reader, cursor, tag));
}

static void read_exports(cld_module_info *info, cld_class_reader *reader, cld_cursor *cursor,
                         bool only_opens)
{
    for (size_t left = cld_u2(cursor); left > 0 && cld_can_go_on(reader, cursor); left--) {
        cld_directive export = {.name = read_name(reader, cursor, CLD_TAG_PACKAGE),
                                .only_opens = only_opens};
        cld_u2(cursor); /* Its flags. */
        read_names(&export.list, reader, cursor, CLD_TAG_MODULE);
        *CLD_PUSH(info->exports, info->export_count) = export;
    }
}

static void read_module(cld_module_info *info, cld_class_reader *reader, cld_cursor *cursor)
{
    info->name = read_name(reader, cursor, CLD_TAG_MODULE);
    info->is_open = cld_u2(cursor) & IS_OPEN;
    cld_u2(cursor); /* Its version. */
    for (size_t left = cld_u2(cursor); left > 0 && cld_can_go_on(reader, cursor); left--) {
        char *module = read_name(reader, cursor, CLD_TAG_MODULE);
        unsigned flags = cld_u2(cursor);
        cld_u2(cursor); /* The version that it was compiled against. */
        *CLD_PUSH(info->requirements, info->requirement_count) =
            (cld_requirement){module, flags & IS_TRANSITIVE, flags & IS_STATIC};
    }
    read_exports(info, reader, cursor, false);
    read_exports(info, reader, cursor, true);
    read_names(&info->uses, reader, cursor, CLD_TAG_CLASS);
    for (size_t left = cld_u2(cursor); left > 0 && cld_can_go_on(reader, cursor); left--) {
        cld_directive service = {.name = read_name(reader, cursor, CLD_TAG_CLASS)};
        read_names(&service.list, reader, cursor, CLD_TAG_CLASS);
        *CLD_PUSH(info->services, info->service_count) = service;
    }
}

void cld_read_module_attribute(cld_class_reader *reader, const char *name, cld_cursor *attribute)
{
    cld_module_info *info = reader->module;
    if (strcmp(name, "Module") == 0) {
        if (cld_require(reader, !info->name, "it describes two modules"))
            read_module(info, reader, attribute);
    } else if (strcmp(name, "ModuleMainClass") == 0) {
        if (cld_require(reader, !info->main_class, "it has two main classes"))
            info->main_class = read_name(reader, attribute, CLD_TAG_CLASS);
    } else if (strcmp(name, "ModulePackages") == 0) {
        read_names(&info->packages, reader, attribute, CLD_TAG_PACKAGE);
    }
}

cld_status cld_module_info_parse(cld_module_info *out, const void *data, size_t size,
                                 cld_error *err)
{
    *out = (cld_module_info){0};
    cld_class_file file;
    cld_status status = cld_read_class_file(&(cld_class_reader){.file = &file, .module = out}, data,
                                            size, false, err);
    cld_class_file_clear(&file);
    if (status == CLD_OK && !out->name)
        status = cld_fail(err, CLD_CORRUPT, "it describes no module");
    if (status == CLD_OK)
        cld_list_sort_unique(&out->packages);
    else
        cld_module_info_clear(out);
    return status;
}

static void free_directives(cld_directive *directives, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free(directives[i].name);
        cld_list_clear(&directives[i].list);
    }
    free(directives);
}

void cld_module_info_clear(cld_module_info *info)
{
    for (size_t i = 0; i < info->requirement_count; i++)
        free(info->requirements[i].module);
    free(info->requirements);
    free_directives(info->exports, info->export_count);
    free_directives(info->services, info->service_count);
    cld_list_clear(&info->uses);
    cld_list_clear(&info->packages);
    free(info->name);
    free(info->main_class);
    *info = (cld_module_info){0};
}

/* A dash and digits, and then a dot: that of ".jar" will do. */
static bool begins_version(const char *text)
{
    size_t digits = *text == '-' ? strspn(text + 1, "0123456789") : 0;
    return digits > 0 && text[1 + digits] == '.';
}

char *cld_automatic_module_name(const char *file_name)
{
    size_t length = strlen(file_name) - (cld_ends_with(file_name, ".jar") ? strlen(".jar") : 0);
    char *name = cld_alloc(length + 1), *end = name;
    for (size_t i = 0; i < length && !begins_version(file_name + i); i++) {
        if (!isalnum((unsigned char)file_name[i]))
            continue;
        if (end > name && !isalnum((unsigned char)file_name[i - 1]))
            *end++ = '.';
        *end++ = file_name[i];
    }
    *end = '\0';
    return name;
}

static bool is_keyword(const char *word, size_t length)
{
    static const char keywords[] =
        " _ abstract assert boolean break byte case catch char class const continue default do"
        " double else enum extends false final finally float for goto if implements import"
        " instanceof int interface long native new null package private protected public return"
        " short static strictfp super switch synchronized this throw throws transient true try"
        " void volatile while ";
    for (const char *at = keywords; (at = memmem(at, strlen(at), word, length)); at++)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

/* Whatever is beyond ASCII is taken for a letter. */
static bool is_in_identifier(unsigned char byte)
{
    return isalnum(byte) || byte == '_' || byte == '$' || byte >= 0x80;
}

bool cld_is_qualified_name(const char *name, char separator)
{
    for (;; name++) {
        const char *part = name;
        while (is_in_identifier((unsigned char)*name))
            name++;
        if (name == part || isdigit((unsigned char)*part) ||
            is_keyword(part, (size_t)(name - part)))
            return false;
        if (*name != separator)
            return !*name;
    }
}
