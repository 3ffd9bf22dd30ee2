/* The input is a module's descriptor; and, up to its first NUL, the name of a jar. */
#include "loader/format/class_file.h"
#include "loader/format/module_info.h"
#include "tests/fuzz/fuzz.h"

enum {
    NAMES = 4,
    SLOTS_PER_NAME = 4, /* Its text, and then it as a class, a module and a package. */
    AS_CLASS = 2,
    AS_MODULE,
    AS_PACKAGE,
};

static const char *const names[NAMES] = {"Module", "shop", "com/acme", "java.base"};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cld_module_info info;
    cld_error err;
    cld_status status = cld_module_info_parse(&info, data, size, &err);
    REQUIRE(status == CLD_OK ? info.name != NULL
                             : status == CLD_CORRUPT && !info.name && !info.exports);
    cld_module_info_clear(&info);

    char *text = text_of(data, size), *name = cld_automatic_module_name(text);
    REQUIRE(strlen(name) <= strlen(text) && *name != '.' && !strstr(name, ".."));
    REQUIRE(!cld_is_qualified_name(text, '.') || (*text && !strchr(text, '/')));
    free(name);
    free(text);
    return 0;
}

static void put(cld_buffer *out, size_t value, size_t bytes)
{
    while (bytes-- > 0)
        cld_buffer_append(out, &(uint8_t){(uint8_t)(value >> 8 * bytes)}, 1);
}

static void put_constants(cld_buffer *out)
{
    static const cld_tag tags[] = {CLD_TAG_CLASS, CLD_TAG_MODULE, CLD_TAG_PACKAGE};
    put(out, 1 + NAMES * SLOTS_PER_NAME, 2);
    for (size_t i = 0; i < NAMES; i++) {
        put(out, CLD_TAG_UTF8, 1);
        put(out, strlen(names[i]), 2);
        cld_buffer_append_text(out, names[i]);
        for (size_t j = 0; j < CLD_COUNT_OF(tags); j++) {
            put(out, tags[j], 1);
            put(out, 1 + i * SLOTS_PER_NAME, 2);
        }
    }
}

static void put_name(cld_buffer *out, size_t name, size_t role)
{
    put(out, name % NAMES * SLOTS_PER_NAME + role, 2);
}

static void put_names(cld_buffer *out, size_t count, size_t role)
{
    put(out, count, 2);
    for (size_t i = 0; i < count; i++)
        put_name(out, i, role);
}

struct counts {
    size_t requirements, exports, opens, uses, services;
};

/* The entry at each position has the name there, and a list of that length. */
static void put_directives(cld_buffer *out, size_t count, size_t role, size_t listed_role)
{
    put(out, count, 2);
    for (size_t i = 0; i < count; i++) {
        put_name(out, i, role);
        put(out, 0, role == AS_PACKAGE ? 2 : 0);
        put_names(out, i, listed_role);
    }
}

static void put_module(cld_buffer *out, struct counts counts)
{
    put_name(out, 1, AS_MODULE);
    put(out, 0, 4);
    put(out, counts.requirements, 2);
    for (size_t i = 0; i < counts.requirements; i++) {
        put_name(out, i, AS_MODULE);
        put(out, i * 0x20, 2); /* Plain, transitive, static, and both. */
        put(out, 0, 2);
    }
    put_directives(out, counts.exports, AS_PACKAGE, AS_MODULE);
    put_directives(out, counts.opens, AS_PACKAGE, AS_MODULE);
    put_names(out, counts.uses, AS_CLASS);
    put_directives(out, counts.services, AS_CLASS, AS_CLASS);
}

static void require_read_back(const cld_buffer *file, struct counts counts)
{
    cld_module_info info;
    cld_error err;
    REQUIRE(cld_module_info_parse(&info, file->data, file->size, &err) == CLD_OK);
    REQUIRE(same_text(info.name, "shop") && info.requirement_count == counts.requirements);
    REQUIRE(info.export_count == counts.exports + counts.opens);
    REQUIRE(info.uses.count == counts.uses && info.service_count == counts.services);
    for (size_t i = 0; i < info.requirement_count; i++)
        REQUIRE(same_text(info.requirements[i].module, names[i % NAMES]) &&
                info.requirements[i].is_transitive == (i % 2 == 1) &&
                info.requirements[i].is_static == (i >= 2));
    for (size_t i = 0; i < info.export_count; i++)
        REQUIRE(info.exports[i].only_opens == (i >= counts.exports));
    for (size_t i = 0; i < info.service_count; i++)
        REQUIRE(same_text(info.services[i].name, names[i % NAMES]) &&
                info.services[i].list.count == i);
    cld_module_info_clear(&info);
}

void generate_input(cld_buffer *out, struct dice *dice)
{
    struct counts counts;
    counts.requirements = roll(dice, NAMES + 1);
    counts.exports = roll(dice, NAMES + 1);
    counts.opens = roll(dice, NAMES + 1);
    counts.uses = roll(dice, NAMES + 1);
    counts.services = roll(dice, NAMES + 1);
    cld_buffer module = {0};
    put_module(&module, counts);

    put(out, 0xCAFEBABE, 4);
    put(out, 9 + CLD_MAJOR_OFFSET, 4);
    put_constants(out);
    put(out, CLD_ACC_MODULE, 2);
    put_name(out, 1, AS_CLASS);
    put(out, 0, 8); /* No superclass, interfaces, fields or methods. */
    put(out, 1, 2);
    put_name(out, 0, 1);
    put(out, module.size, 4);
    cld_buffer_append(out, module.data, module.size);
    cld_buffer_clear(&module);
    require_read_back(out, counts);
}
