#include "cli/findings.h"

#include <string.h>

#include "cli/command.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "server/runtime/installed_jdk.h"
#include "server/runtime/log.h"

enum {
    WARNINGS_SHOWN = 10,
    CALLERS_SHOWN = 10,
};

cld_status check_options_read(cld_check_options *out, const struct check_arguments *arguments,
                              cld_error *err)
{
    uint64_t java = 0;
    if (arguments->java && !cld_parse_number(&java, arguments->java, CLD_MAX_JAVA))
        return cld_fail(err, CLD_INVALID, "--java takes a major version, like 17");
    *out = (cld_check_options){.main_class = arguments->main_class,
                               .java = (unsigned)java,
                               .jdk_home = installed_jdk_home()};
    for (size_t i = 0; i < arguments->ignore.count; i++)
        cld_list_add_split(&out->ignore, arguments->ignore.items[i], ",");
    return CLD_OK;
}

void check_options_clear(cld_check_options *options)
{
    free((char *)options->jdk_home);
    cld_list_clear(&options->ignore);
}

static void append_argument(cld_buffer *path, const char *start, const char *value)
{
    if (value) {
        cld_buffer_append_text(path, start);
        cld_percent_encode(path, value, "");
    }
}

void append_check_query(cld_buffer *path, const struct check_arguments *arguments)
{
    append_argument(path, "&main=", arguments->main_class);
    append_argument(path, "&java=", arguments->java);
    for (size_t i = 0; i < arguments->ignore.count; i++)
        append_argument(path, i ? "," : "&ignore=", arguments->ignore.items[i]);
}

static bool is_error(const json_t *finding)
{
    return strcmp(text_at(finding, "severity"), "error") == 0;
}

const char *source_label_at(const json_t *place)
{
    return text_at(place, json_object_get(place, "source_label") ? "source_label" : "source");
}

/* But for the one in "from", which has a line already. */
static void print_other_callers(FILE *stream, const json_t *finding, bool all)
{
    size_t i, others = 0;
    const json_t *caller;
    json_array_foreach (json_object_get(finding, "callers"), i, caller) {
        char *name = cld_format("%s", json_is_string(caller) ? json_string_value(caller) : "");
        char *mark = strchr(name, '#');
        if (mark)
            *mark = '.';
        if (strcmp(name, text_at(finding, "from")) != 0 && (++others <= CALLERS_SHOWN || all))
            print_line(stream, "  also in %s", name);
        free(name);
    }
    if (!all && others > CALLERS_SHOWN)
        print_line(stream, "  and in %zu more, which --all shows", others - CALLERS_SHOWN);
    if (json_is_true(json_object_get(finding, "more_callers")))
        print_line(stream, "  and in more, past the limit of what a check lists");
}

static void print_finding(FILE *stream, const json_t *finding, bool all)
{
    const char *error = text_at(finding, "error"), *source = source_label_at(finding);
    const char *from = text_at(finding, "from"), *reach = text_at(finding, "reach");
    if (!all && !is_error(finding)) {
        print_line(stream, "warning: %s: %s [%s]", source, text_at(finding, "message"),
                   text_at(finding, "kind"));
        return;
    }
    print_line(stream, "%s: %s%s%s [%s]", text_at(finding, "severity"), error, *error ? ": " : "",
               text_at(finding, "message"), text_at(finding, "kind"));
    cld_buffer place = {0};
    if (*source)
        cld_buffer_printf(&place, "  in %s%s%s (%s)", from, *from ? ", from " : "", source,
                          text_at(finding, "loader"));
    if (*source && number_at(finding, "count") > 1)
        cld_buffer_printf(&place, ", and %lld more like it", number_at(finding, "count") - 1);
    if (strcmp(reach, "unreached") == 0 || strcmp(reach, "guarded") == 0)
        cld_buffer_printf(&place, "; %s",
                          *reach == 'u' ? "no known call leads there"
                                        : "the code expects this to fail");
    if (place.data)
        print_line(stream, "%s", place.data);
    cld_buffer_clear(&place);
    print_other_callers(stream, finding, all);
    print_line(stream, "  cure: %s", text_at(finding, "cure"));
}

void print_findings(FILE *stream, const json_t *findings, bool all)
{
    size_t i, warnings = 0;
    const json_t *finding;
    json_array_foreach (findings, i, finding) {
        if (is_error(finding) || all || ++warnings <= WARNINGS_SHOWN)
            print_finding(stream, finding, all);
    }
    if (warnings > WARNINGS_SHOWN)
        print_line(stream, "%zu more warnings; --all shows them, with their cures",
                   warnings - WARNINGS_SHOWN);
}
