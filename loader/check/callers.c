#include "loader/check/callers.h"

#include <string.h>

#include "loader/base/memory.h"
#include "loader/format/descriptor.h"

enum {
    MAX_IN_FINDING = 1000,
    /* A class path with many optional dependencies must not use up the room of its errors. */
    MAX_IN_CHECK_FOR_WARNINGS = 50000,
    MAX_IN_CHECK = 100000,
    MAX_NAME_BYTES = 512,
};

/* As Javadoc writes it, since with a dot a method could not be told from a class. */
static json_t *name_of(const cld_class *type, const cld_member *method)
{
    char *dotted = cld_dotted(type->name);
    char *text = cld_format("%s%s%s", dotted, method ? "#" : "", method ? method->name : "");
    json_t *name = cld_json_from_text(text);
    free(text);
    free(dotted);
    return name;
}

/* Only the end of the list can be of the same class. */
static bool is_listed(const json_t *list, const json_t *name)
{
    const char *text = json_string_value(name);
    size_t class_length = strcspn(text, "#");
    for (size_t i = json_array_size(list); i-- > 0;) {
        const char *other = json_string_value(json_array_get(list, i));
        if (strncmp(other, text, class_length) != 0)
            return false;
        if (strcmp(other, text) == 0)
            return true;
    }
    return false;
}

static bool has_room(const cld_callers *callers, const json_t *list, bool is_error,
                     const json_t *name)
{
    return json_array_size(list) == 0 ||
           (json_array_size(list) < MAX_IN_FINDING && json_string_length(name) <= MAX_NAME_BYTES &&
            callers->listed < (is_error ? MAX_IN_CHECK : MAX_IN_CHECK_FOR_WARNINGS));
}

void cld_callers_add(cld_callers *callers, json_t *finding, bool is_error, const cld_class *type,
                     const cld_member *method)
{
    if (method && !*method->name)
        method = NULL; /* It stands for the class's bootstrap methods. */
    bool is_last = type == callers->last_class && method == callers->last_method;
    json_t *name = is_last ? json_incref(callers->last_name) : name_of(type, method);
    json_t *list = json_object_get(finding, "callers");
    bool is_new = !is_listed(list, name);
    if (is_new && has_room(callers, list, is_error, name)) {
        json_array_append(list, name);
        *callers = (cld_callers){callers->listed + 1, type, method, name};
    } else if (is_new) {
        json_object_set_new(finding, "more_callers", json_true());
    }
    json_decref(name);
}
