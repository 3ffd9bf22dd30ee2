#include "loader/report/details.h"

#include <string.h>

#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/check/class_table.h"
#include "loader/format/descriptor.h"

#define MAX_TABLE_BYTES (32 * CLD_MIB)

enum subject {
    CLASS = 1,
    FIELD = 2,
    METHOD = 4
};

static json_t *modifiers_of(unsigned access, enum subject subject)
{
    static const struct {
        unsigned flag, subjects;
        const char *word;
    } modifiers[] = {
        {CLD_ACC_PUBLIC, CLASS | FIELD | METHOD, "public"},
        {CLD_ACC_PROTECTED, FIELD | METHOD, "protected"},
        {CLD_ACC_PRIVATE, FIELD | METHOD, "private"},
        {CLD_ACC_ABSTRACT, CLASS | METHOD, "abstract"},
        {CLD_ACC_STATIC, FIELD | METHOD, "static"},
        {CLD_ACC_FINAL, CLASS | FIELD | METHOD, "final"},
        {0x80, FIELD, "transient"},
        {0x40, FIELD, "volatile"},
        {0x20, METHOD, "synchronized"},
        {CLD_ACC_NATIVE, METHOD, "native"},
        {CLD_ACC_SYNTHETIC, CLASS | FIELD | METHOD, "synthetic"},
        {CLD_ACC_INTERFACE, CLASS, "interface"},
        {CLD_ACC_ANNOTATION, CLASS, "annotation"},
        {CLD_ACC_ENUM, CLASS, "enum"},
    };
    json_t *words = json_array();
    for (size_t i = 0; i < CLD_COUNT_OF(modifiers); i++)
        if (access & modifiers[i].flag && modifiers[i].subjects & subject)
            json_array_append_new(words, json_string(modifiers[i].word));
    return words;
}

static json_t *take_text(char *text)
{
    json_t *json = cld_json_from_text(text);
    free(text);
    return json;
}

static json_t *members_to_json(const cld_class_file *file, size_t first, size_t count,
                               enum subject subject)
{
    json_t *members = json_array();
    for (size_t i = first; i < first + count; i++) {
        const cld_member *member = &file->members[i];
        json_array_append_new(
            members,
            json_pack("{s:o, s:o, s:o, s:o}", "name", cld_json_from_text(member->name),
                      "descriptor", cld_json_from_text(member->descriptor), "signature",
                      take_text(cld_describe_member(NULL, member->name, member->descriptor)),
                      "modifiers", modifiers_of(member->access, subject)));
    }
    return members;
}

static void add_classes_of(cld_list *names, const char *descriptor)
{
    for (char *name; (name = cld_descriptor_next_class(&descriptor));)
        cld_list_adopt(names, name);
}

static void gather_references(cld_list *names, const cld_class_file *file)
{
    for (size_t i = 1; i < file->constant_count; i++) {
        const char *name =
            file->constants[i].tag == CLD_TAG_CLASS ? cld_constant_text(file, i) : NULL;
        if (name && *name == '[')
            add_classes_of(names, name);
        else if (name)
            cld_list_add(names, name);
        if (file->constants[i].tag == CLD_TAG_NAME_AND_TYPE)
            add_classes_of(names, cld_constant_text(file, file->constants[i].second));
    }
    for (size_t i = 0; i < file->member_count; i++)
        add_classes_of(names, file->members[i].descriptor);
    cld_list_sort_unique(names);
}

static json_t *place_to_json(const char *name, const cld_class *type)
{
    const cld_source *source = type ? type->source : NULL;
    const char *origin = type ? type->origin : NULL;
    return json_pack("{s:o, s:b, s:s?, s:o, s:s*, s:b}", "name", take_text(cld_dotted(name)),
                     "found", type != NULL, "loader",
                     type && type->loader ? type->loader->spec->name : NULL, "source",
                     cld_json_from_text(source ? source->spec->name : origin), "source_label",
                     source ? source->label : NULL, "jdk", type && type->is_jdk);
}

static json_t *class_to_json(cld_class_table *table, const cld_class *type,
                             const cld_class_file *file)
{
    json_t *interfaces = json_array(), *references = json_array();
    for (size_t i = 0; i < file->interface_count; i++)
        json_array_append_new(interfaces, take_text(cld_dotted(file->interfaces[i])));
    cld_list names = {0};
    gather_references(&names, file);
    for (size_t i = 0; i < names.count; i++)
        if (strcmp(names.items[i], file->name) != 0)
            json_array_append_new(
                references, place_to_json(names.items[i], cld_class_table_find(table, type->loader,
                                                                               names.items[i])));
    cld_list_clear(&names);

    json_t *report = place_to_json(file->name, type);
    json_object_update_new(
        report,
        json_pack("{s:{s:i, s:i, s:i}, s:o, s:o, s:o, s:o, s:o, s:o}", "version", "major",
                  file->major, "minor", file->minor, "java", file->major - CLD_MAJOR_OFFSET,
                  "modifiers", modifiers_of(file->access, CLASS), "super",
                  file->super ? take_text(cld_dotted(file->super)) : json_null(), "interfaces",
                  interfaces, "fields", members_to_json(file, 0, file->field_count, FIELD),
                  "methods", members_to_json(file, file->field_count, file->method_count, METHOD),
                  "references", references));
    return report;
}

static cld_status describe(json_t **report, cld_class_table *table, const cld_loader *loader,
                           const char *binary_name, cld_error *err)
{
    char *name = cld_internal_name(binary_name);
    const cld_class *type = cld_class_table_find(table, loader, name);
    free(name);
    if (!type || (!type->source && !table->has_jdk))
        return cld_fail(err, CLD_NOT_FOUND, "%s cannot find %s; explain says why",
                        loader->spec->name, binary_name);
    if (type->fault)
        return cld_fail(err, CLD_CONFLICT, "%s in %s cannot be read: %s", binary_name, type->origin,
                        type->fault);
    cld_class_file file;
    cld_bytes *bytes;
    cld_status status = cld_class_table_read(&file, &bytes, table, type, err);
    if (status == CLD_OK)
        *report = class_to_json(table, type, &file);
    cld_class_file_clear(&file);
    cld_bytes_release(&bytes);
    if (status != CLD_OK || !cld_arena_is_full(&table->arena))
        return status;
    json_decref(*report);
    return cld_fail(err, CLD_TOO_LARGE, "the classes that %s refers to are too large to read",
                    binary_name);
}

cld_status cld_class_details(json_t **report, const cld_loader *loader, const char *binary_name,
                             unsigned java, const char *jdk_home, cld_error *err)
{
    cld_class_table table;
    cld_status status =
        cld_class_table_open(&table, loader->snapshot, jdk_home, java, MAX_TABLE_BYTES, err);
    /* For an unknown version it is the copy that explain names, whatever the JDK at hand. */
    table.java = java;
    if (status == CLD_OK)
        status = describe(report, &table, loader, binary_name, err);
    cld_class_table_close(&table);
    return status;
}
