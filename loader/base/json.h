/* Reading JSON objects strictly, with errors that name the key and the cure. */
#ifndef CLD_BASE_JSON_H
#define CLD_BASE_JSON_H

#include <jansson.h>
#include <stdbool.h>

#include "loader/base/bytes.h"
#include "loader/base/error.h"
#include "loader/base/list.h"

/* Refuses repeated keys. The error begins "label:line:column". */
cld_status cld_json_parse(json_t **out, const char *text, size_t size, const char *label,
                          cld_error *err);

/* Compact, with sorted keys: equal values give equal bytes. */
cld_bytes *cld_json_canonical(const json_t *value);

/* Requires an object with no key outside `known`, which ends in NULL. */
cld_status cld_json_expect_keys(json_t *object, const char *const *known, cld_error *err);

/* An absent or null key leaves the output as it was. Text is borrowed from `object`. */
cld_status cld_json_read_text(const char **out, const json_t *object, const char *key,
                              cld_error *err);
cld_status cld_json_read_flag(bool *out, const json_t *object, const char *key, cld_error *err);

/* Takes a list of strings, or a single string for a list of one. */
cld_status cld_json_read_list(cld_list *out, const json_t *object, const char *key, cld_error *err);

/* Borrowed; NULL when the key is absent or holds something else. */
const char *cld_json_text_at(const json_t *object, const char *key);

/* Never fails: NULL becomes null, and text that is not UTF-8 is percent-encoded. */
json_t *cld_json_from_text(const char *text);
json_t *cld_json_from_list(const cld_list *list);

#endif
