#include "loader/report/shadows.h"

#include "loader/base/memory.h"
#include "loader/base/text.h"

static bool matters(const cld_entry *entry)
{
    return !cld_entry_is_directory(entry) && !cld_starts_with(entry->name, "META-INF/") &&
           !cld_ends_with(entry->name, "module-info.class");
}

static void count_shadow(json_t *by_winner, const cld_source *winner, const char *name)
{
    char *key = cld_format("%s/%s", winner->loader->spec->name, cld_source_label(winner));
    if (!json_object_get(by_winner, key))
        json_object_set_new(by_winner, key,
                            json_pack("{s:s, s:s, s:s*, s:i, s:s}", "loader",
                                      winner->loader->spec->name, "source", winner->spec->name,
                                      "source_label", winner->label, "names", 0, "example", name));
    json_t *names = json_object_get(json_object_get(by_winner, key), "names");
    json_integer_set(names, json_integer_value(names) + 1);
    free(key);
}

json_t *cld_shadows_over(const cld_source *source)
{
    json_t *by_winner = json_object(), *shadows = json_array(), *shadow;
    for (size_t i = 0; i < source->jar->entry_count; i++) {
        const cld_entry *entry = &source->jar->entries[i];
        cld_hit hit;
        cld_trace trace = {0};
        if (matters(entry) &&
            cld_resolve(&hit, source->loader, &(cld_query){.name = entry->name}, &trace) &&
            hit.winner.source != source)
            count_shadow(by_winner, hit.winner.source, entry->name);
        cld_trace_clear(&trace);
    }
    const char *key;
    json_object_foreach (by_winner, key, shadow)
        json_array_append(shadows, shadow);
    json_decref(by_winner);
    return shadows;
}
