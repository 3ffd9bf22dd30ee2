/* An ordered list that owns its strings. A zeroed list is empty. */
#ifndef CLD_BASE_LIST_H
#define CLD_BASE_LIST_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char **items;
    size_t count;
} cld_list;

void cld_list_add(cld_list *list, const char *text);
void cld_list_adopt(cld_list *list, char *text);
void cld_list_add_all(cld_list *list, const cld_list *others);
/* But for those in the sorted `excepted`. */
void cld_list_add_all_but(cld_list *list, const cld_list *others, const cld_list *excepted);
/* Adds the parts of `text` between any of the `separators`, but for the empty ones. */
void cld_list_add_split(cld_list *list, const char *text, const char *separators);

bool cld_list_contains(const cld_list *list, const char *text);

/* Bytewise, whatever the locale, and without repeats. */
void cld_list_sort_unique(cld_list *list);
bool cld_sorted_list_contains(const cld_list *list, const char *text);

void cld_list_clear(cld_list *list);

#endif
