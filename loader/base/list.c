#include "loader/base/list.h"

#include <string.h>

#include "loader/base/memory.h"

void cld_list_add(cld_list *list, const char *text)
{
    cld_list_adopt(list, cld_copy_text(text));
}

void cld_list_adopt(cld_list *list, char *text)
{
    *CLD_PUSH(list->items, list->count) = text;
}

void cld_list_add_all(cld_list *list, const cld_list *others)
{
    for (size_t i = 0; i < others->count; i++)
        cld_list_add(list, others->items[i]);
}

void cld_list_add_all_but(cld_list *list, const cld_list *others, const cld_list *excepted)
{
    for (size_t i = 0; i < others->count; i++)
        if (!cld_sorted_list_contains(excepted, others->items[i]))
            cld_list_add(list, others->items[i]);
}

void cld_list_add_split(cld_list *list, const char *text, const char *separators)
{
    for (size_t length; *(text += strspn(text, separators)); text += length) {
        length = strcspn(text, separators);
        cld_list_adopt(list, cld_must(strndup(text, length)));
    }
}

bool cld_list_contains(const cld_list *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return true;
    return false;
}

static int compare_items(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void cld_list_sort_unique(cld_list *list)
{
    if (list->count == 0)
        return;
    qsort(list->items, list->count, sizeof *list->items, compare_items);
    size_t kept = 1;
    for (size_t i = 1; i < list->count; i++) {
        if (strcmp(list->items[i], list->items[kept - 1]) == 0)
            free(list->items[i]);
        else
            list->items[kept++] = list->items[i];
    }
    list->count = kept;
}

bool cld_sorted_list_contains(const cld_list *list, const char *text)
{
    return list->count &&
           bsearch(&text, list->items, list->count, sizeof *list->items, compare_items);
}

void cld_list_clear(cld_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (cld_list){0};
}
