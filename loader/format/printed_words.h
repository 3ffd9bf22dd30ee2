/* Names in the words of a JVM's messages. Each result is for the caller to free, or is NULL. */
#ifndef CLD_FORMAT_PRINTED_WORDS_H
#define CLD_FORMAT_PRINTED_WORDS_H

#include <stddef.h>

/* The words of a line, or of an error's message. None is empty. */
typedef struct {
    char *const *items;
    size_t count;
} cld_words;

char *cld_class_in_word(const char *word);
char *cld_class_by_wording(cld_words words);

/* With a method, it sets `parameters` to the like of "(int, java.lang.String)", or to NULL. */
char *cld_method_by_wording(char **parameters, cld_words words);
char *cld_field_by_wording(cld_words words);

#endif
