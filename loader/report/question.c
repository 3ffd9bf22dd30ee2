#include "loader/report/question.h"

#include <string.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/names.h"
#include "loader/format/printed_name.h"
#include "loader/report/explain.h"

/* `class_name` is NULL for the resource that the text names. */
static json_t *explain_as(const char *class_name, const cld_loader *loader,
                          const cld_question *question)
{
    cld_query query = question->query;
    char *resource = class_name ? cld_class_resource(class_name) : cld_copy_text(query.name);
    query.name = resource;
    json_t *report = cld_explain(loader, &query, class_name, question->jdk);
    free(resource);
    return report;
}

static int worth_of(const json_t *report)
{
    if (json_is_true(json_object_get(report, "found")))
        return 2;
    return json_array_size(json_object_get(report, "near")) > 0;
}

void cld_add_failure(json_t *report, const char *text)
{
    cld_printed_failure failure = cld_failure_printed_in(text);
    /* With nothing but its name, the error's own class is what was asked for. */
    if (failure.error && strpbrk(text, " \n"))
        json_object_set_new(report, "failure",
                            json_pack("{s:s, s:o, s:o, s:o, s:o, s:o}", "error", failure.error,
                                      "class", cld_json_from_text(failure.class_name), "member",
                                      cld_json_from_text(failure.member), "parameters",
                                      cld_json_from_text(failure.parameters), "caller",
                                      cld_json_from_text(failure.caller), "java",
                                      failure.java ? json_integer(failure.java) : json_null()));
    cld_printed_failure_clear(&failure);
}

/* "log4j2.xml" could be a class and "com/acme/Cart" a resource, so each reading is tried. */
json_t *cld_answer(const cld_loader *loader, const cld_question *question)
{
    const char *text = question->query.name;
    char *printed = question->kind == CLD_ASKS_FOR_RESOURCE ? NULL : cld_class_named_in(text);
    bool is_path = (strchr(text, '/') || cld_ends_with(text, ".class")) &&
                   !(printed && strpbrk(text, " \n;(!"));
    const char *readings[3];
    size_t count = 0;
    if (question->kind == CLD_ASKS_FOR_RESOURCE ||
        (question->kind == CLD_ASKS_FOR_EITHER && is_path))
        readings[count++] = NULL;
    if (printed)
        readings[count++] = printed;
    if (question->kind != CLD_ASKS_FOR_RESOURCE && !(printed && strcmp(printed, text) == 0))
        readings[count++] = text;
    if (question->kind == CLD_ASKS_FOR_EITHER && !is_path)
        readings[count++] = NULL;

    json_t *best = explain_as(readings[0], loader, question);
    for (size_t i = 1; i < count && worth_of(best) < 2; i++) {
        json_t *report = explain_as(readings[i], loader, question);
        bool is_better = worth_of(report) > worth_of(best);
        json_decref(is_better ? best : report);
        best = is_better ? report : best;
    }
    if (question->kind != CLD_ASKS_FOR_RESOURCE)
        cld_add_failure(best, text);
    free(printed);
    return best;
}
