#include "loader/base/json.h"

#include <string.h>

#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

static const char *syntax_advice(const json_error_t *problem)
{
    if (json_error_code(problem) == json_error_premature_end_of_input)
        return "it is empty or cut short, or a bracket is not closed";
    if (strstr(problem->text, "escape"))
        return "write paths with / in place of \\";
    if (json_error_code(problem) == json_error_duplicate_key)
        return "keep one of the two";
    return "JSON needs double quotes and allows neither comments nor a trailing comma";
}

/* Every value but the outermost follows an opening bracket or a comma. */
static size_t most_values(const char *text, size_t size)
{
    size_t count = 1;
    bool in_string = false;
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '"')
            in_string = !in_string;
        else if (in_string)
            i += text[i] == '\\';
        else
            count += text[i] == ',' || text[i] == '[' || text[i] == '{';
    }
    return count;
}

cld_status cld_json_parse(json_t **out, const char *text, size_t size, const char *label,
                          cld_error *err)
{
    if (text && most_values(text, size) > CLD_MAX_JSON_VALUES)
        return cld_fail(err, CLD_TOO_LARGE, "%s: more JSON values than the limit of %d", label,
                        CLD_MAX_JSON_VALUES);
    json_error_t problem;
    json_t *value = json_loadb(text ? text : "", size, JSON_REJECT_DUPLICATES, &problem);
    if (value) {
        *out = value;
        return CLD_OK;
    }
    /* The quoted token may be an option, whose value may be a secret. */
    int shown = (int)strcspn(problem.text, "=");
    return cld_fail(err, CLD_INVALID, "%s:%d:%d: %.*s%s; %s", label, problem.line, problem.column,
                    shown, problem.text, problem.text[shown] ? "=...'" : "",
                    syntax_advice(&problem));
}

cld_bytes *cld_json_canonical(const json_t *value)
{
    char *text = cld_must(json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS));
    cld_bytes *bytes = cld_bytes_copy(text, strlen(text));
    free(text);
    return bytes;
}

static cld_status fail_unknown_key(const char *key, const char *const *known, cld_error *err)
{
    const char *nearest = cld_nearest_word(key, known);
    if (nearest)
        return cld_fail(err, CLD_INVALID, "unknown key \"%s\"; did you mean \"%s\"?", key, nearest);
    cld_buffer choices = {0};
    for (const char *const *choice = known; *choice; choice++)
        cld_buffer_printf(&choices, "%s%s", choice == known ? "" : ", ", *choice);
    cld_fail(err, CLD_INVALID, "unknown key \"%s\"; the keys here are %s", key, choices.data);
    cld_buffer_clear(&choices);
    return CLD_INVALID;
}

cld_status cld_json_expect_keys(json_t *object, const char *const *known, cld_error *err)
{
    if (!json_is_object(object))
        return cld_fail(err, CLD_INVALID, "must be an object, like { \"%s\": ... }", known[0]);
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        const char *const *match = known;
        while (*match && strcmp(*match, key) != 0)
            match++;
        if (!*match)
            return fail_unknown_key(key, known, err);
    }
    return CLD_OK;
}

static json_t *present(const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

cld_status cld_json_read_text(const char **out, const json_t *object, const char *key,
                              cld_error *err)
{
    const json_t *value = present(object, key);
    if (!value)
        return CLD_OK;
    if (json_string_length(value) == 0)
        return cld_fail(err, CLD_INVALID, "\"%s\" must be a string in quotes, and not empty", key);
    *out = json_string_value(value);
    return CLD_OK;
}

cld_status cld_json_read_flag(bool *out, const json_t *object, const char *key, cld_error *err)
{
    const json_t *value = present(object, key);
    if (!value)
        return CLD_OK;
    if (!json_is_boolean(value))
        return cld_fail(err, CLD_INVALID, "\"%s\" must be true or false, without quotes", key);
    *out = json_is_true(value);
    return CLD_OK;
}

cld_status cld_json_read_list(cld_list *out, const json_t *object, const char *key, cld_error *err)
{
    const json_t *value = present(object, key);
    size_t count = json_is_array(value) ? json_array_size(value) : value != NULL;
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_is_array(value) ? json_array_get(value, i) : value;
        if (json_string_length(item) == 0)
            return cld_fail(err, CLD_INVALID,
                            "\"%s\" must be a list of strings, none empty, like [\"a\", \"b\"]",
                            key);
        cld_list_add(out, json_string_value(item));
    }
    return CLD_OK;
}

const char *cld_json_text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

json_t *cld_json_from_text(const char *text)
{
    json_t *value = text ? json_string(text) : json_null();
    if (value)
        return value;
    cld_buffer escaped = {0};
    cld_percent_encode(&escaped, text, CLD_PRINTABLE_PUNCTUATION);
    value = json_string(escaped.data);
    cld_buffer_clear(&escaped);
    return value;
}

json_t *cld_json_from_list(const cld_list *list)
{
    json_t *array = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(array, cld_json_from_text(list->items[i]));
    return array;
}
