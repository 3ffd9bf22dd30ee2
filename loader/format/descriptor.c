#include "loader/format/descriptor.h"

#include <string.h>

#include "loader/base/memory.h"

char *cld_descriptor_next_class(const char **descriptor)
{
    const char *start = strchr(*descriptor, 'L'), *end = start ? strchr(start, ';') : NULL;
    if (!end)
        return NULL;
    *descriptor = end + 1;
    return cld_must(strndup(start + 1, (size_t)(end - start - 1)));
}

static void append_dotted(cld_buffer *out, const char *name, size_t length)
{
    cld_buffer_append(out, name, length);
    for (char *at = out->data + out->size - length; (at = strchr(at, '/'));)
        *at = '.';
}

char *cld_dotted(const char *name)
{
    cld_buffer dotted = {0};
    append_dotted(&dotted, name, strlen(name));
    return cld_buffer_take_text(&dotted);
}

char *cld_internal_name(const char *binary_name)
{
    char *name = cld_copy_text(binary_name);
    for (char *dot = name; (dot = strchr(dot, '.'));)
        *dot = '/';
    return name;
}

/* Returns what follows the type. */
static const char *append_type(cld_buffer *out, const char *type)
{
    static const char letters[] = "BCDFIJSZV";
    static const char *const words[] = {"byte", "char",  "double",  "float", "int",
                                        "long", "short", "boolean", "void"};
    size_t dimensions = strspn(type, "[");
    type += dimensions;
    if (*type == 'L') {
        size_t length = strcspn(type + 1, ";");
        append_dotted(out, type + 1, length);
        type += 1 + length;
    } else if (*type && strchr(letters, *type)) {
        cld_buffer_append_text(out, words[strchr(letters, *type) - letters]);
    }
    while (dimensions-- > 0)
        cld_buffer_append_text(out, "[]");
    return *type ? type + 1 : type;
}

char *cld_describe_member(const char *owner, const char *name, const char *descriptor)
{
    cld_buffer parameters = {0}, text = {0};
    if (*descriptor == '(') {
        cld_buffer_append_text(&parameters, "(");
        for (const char *first = ++descriptor; *descriptor && *descriptor != ')';) {
            cld_buffer_append_text(&parameters, descriptor == first ? "" : ", ");
            descriptor = append_type(&parameters, descriptor);
        }
        cld_buffer_append_text(&parameters, ")");
        descriptor += *descriptor == ')';
    }
    append_type(&text, descriptor);
    cld_buffer_append_text(&text, " ");
    if (owner) {
        append_dotted(&text, owner, strlen(owner));
        cld_buffer_append_text(&text, ".");
    }
    cld_buffer_printf(&text, "%s%s", name, parameters.data ? parameters.data : "");
    cld_buffer_clear(&parameters);
    return cld_buffer_take_text(&text);
}

size_t cld_package_length(const char *name)
{
    const char *slash = strrchr(name, '/');
    return slash ? (size_t)(slash - name) : 0;
}

char *cld_package_of(const char *name)
{
    return cld_must(strndup(name, cld_package_length(name)));
}
