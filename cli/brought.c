#include "cli/brought.h"

#include "loader/base/json.h"
#include "server/runtime/log.h"

void print_brought(FILE *stream, const cld_loader *loader, int indent)
{
    json_t *by_via = json_object(), *names, *name;
    for (size_t i = 0; i < loader->source_count; i++) {
        const cld_source_spec *source = loader->sources[i].spec;
        if (!source->via || source->nested)
            continue;
        if (!json_object_get(by_via, source->via))
            json_object_set_new(by_via, source->via, json_array());
        json_array_append_new(json_object_get(by_via, source->via), json_string(source->name));
    }
    const char *via;
    json_object_foreach (by_via, via, names) {
        cld_buffer list = {0};
        size_t i;
        json_array_foreach (names, i, name)
            cld_buffer_printf(&list, "%s%s", i ? ", " : "", json_string_value(name));
        print_line(stream, "%*sThe Class-Path of %s brings %s", indent, "", via, list.data);
        cld_buffer_clear(&list);
    }
    json_decref(by_via);
}
