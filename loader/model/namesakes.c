#include "loader/model/namesakes.h"

#include <string.h>

#include "loader/base/memory.h"

static int by_name_and_place(const void *left, const void *right)
{
    const cld_source *a = *(cld_source *const *)left, *b = *(cld_source *const *)right;
    int order = strcmp(a->spec->name, b->spec->name);
    if (order == 0)
        order = (a->loader > b->loader) - (a->loader < b->loader);
    return order ? order : (a > b) - (a < b);
}

/* These have one name, and are in order. */
static void label(cld_source *const *sources, size_t count)
{
    for (size_t i = 0, number = 1; i < count; i++) {
        bool has_next = i + 1 < count && sources[i + 1]->loader == sources[i]->loader;
        if (number > 1 || has_next)
            sources[i]->label = cld_format("%s #%zu", sources[i]->spec->name, number);
        sources[i]->has_namesake_elsewhere = sources[0]->loader != sources[count - 1]->loader;
        number = has_next ? number + 1 : 1;
    }
}

void cld_label_namesakes(cld_snapshot *snapshot)
{
    cld_source **sources = NULL;
    size_t count = 0;
    for (size_t i = 0; i < snapshot->loader_count; i++) {
        const cld_loader *loader = &snapshot->loaders[i];
        for (size_t j = loader->jdk_count; j < loader->source_count; j++)
            *CLD_PUSH(sources, count) = &loader->sources[j];
    }
    if (count)
        qsort(sources, count, sizeof(cld_source *), by_name_and_place);
    for (size_t first = 0, end; first < count; first = end) {
        const char *name = sources[first]->spec->name;
        for (end = first + 1; end < count && strcmp(sources[end]->spec->name, name) == 0;)
            end++;
        label(sources + first, end - first);
    }
    free(sources);
}
