#include "loader/format/printed_words.h"

#include <ctype.h>
#include <string.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/descriptor.h"

static void cut_at(char *text, const char *marker)
{
    char *at = strstr(text, marker);
    if (at)
        *at = '\0';
}

static void cut_suffix(char *text, const char *suffix)
{
    if (cld_ends_with(text, suffix))
        text[strlen(text) - strlen(suffix)] = '\0';
}

static char *after_last(char *text, char separator)
{
    char *at = strrchr(text, separator);
    return at ? at + 1 : text;
}

static bool is_binary_name(const char *name)
{
    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        if (!isalnum(*at) && *at < 0x80 && !strchr("._$-", *at))
            return false;
    return *name && *name != '.' && !cld_ends_with(name, ".") && !strstr(name, "..") &&
           !cld_ends_with(name, ".class");
}

/* From a/B, La/B;, [La.B;, a.B[], a.B@1b6d3586, a lambda's class, or a URL in a jar. */
char *cld_class_in_word(const char *word)
{
    char *copy = cld_copy_text(word), *name = after_last(copy, '!');
    name += strspn(name, "[/");
    if (*name == 'L' && strchr(name, ';'))
        name++;
    name[strcspn(name, ";[<@:)]")] = '\0';
    cut_at(name, "$$Lambda");
    cut_suffix(name, ".");
    cut_suffix(name, ".class");
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '.';
    char *result = is_binary_name(name) ? cld_copy_text(name) : NULL;
    free(copy);
    return result;
}

/* From a.B.field, a.B.method(int), or a frame's loader/module@1.0/a.B.method(B.java:7). */
static char *owner_in_word(const char *word)
{
    char *copy = cld_copy_text(word);
    cut_at(copy, "(");
    char *dot = strrchr(copy, '.'), *result = NULL;
    if (dot) {
        *dot = '\0';
        cut_at(copy, "$$Lambda");
        cut_at(copy, "/0x"); /* A hidden class. */
        result = cld_class_in_word(after_last(copy, '/'));
    }
    free(copy);
    return result;
}

static bool is_any(const char *word, const char *const *choices)
{
    for (; *choices; choices++)
        if (strcmp(word, *choices) == 0)
            return true;
    return false;
}

static char *class_after(cld_words words, const char *const *markers, char *(*read)(const char *))
{
    char *name = NULL;
    for (size_t i = 1; !name && i < words.count; i++)
        if (is_any(words.items[i - 1], markers) && !is_any(words.items[i], markers))
            name = read(words.items[i]);
    return name;
}

/* A message that names several classes is about the one that lacks or hides something. */
char *cld_class_by_wording(cld_words words)
{
    static const char *const providers[] = {"Provider", NULL};
    static const char *const fields[] = {"field", NULL};
    static const char *const targets[] = {"class", "interface", NULL};
    static const char *const subjects[] = {"class", "Class",   "interface", "Interface",
                                           "Type",  "[Loaded", NULL};
    char *name = class_after(words, providers, cld_class_in_word);
    for (size_t i = 0; !name && i < words.count; i++) {
        if (strchr(words.items[i], '('))
            name = owner_in_word(words.items[i]);
        else if (strcmp(words.items[i], "access") == 0 && i + 2 < words.count)
            name = class_after((cld_words){words.items + i + 1, 2}, targets, cld_class_in_word);
        else if (i > 0 && strcmp(words.items[i], "source:") == 0)
            name = cld_class_in_word(words.items[i - 1]);
    }
    /* Newer JVMs quote a field with its type, and name its class before. */
    bool is_of_field = false;
    for (size_t i = 0; i < words.count; i++)
        is_of_field |=
            strcmp(words.items[i], "access") == 0 || strcmp(words.items[i], "Expected") == 0;
    if (!name && is_of_field)
        name = class_after(words, fields, owner_in_word);
    return name ? name : class_after(words, subjects, cld_class_in_word);
}

/* From "a.B.c(int," and "long)", or from Java 8's "a.B.c(IJ)V". NULL if the list does not end. */
static char *parameters_in(cld_words words)
{
    const char *start = strchr(words.items[0], '('), *end = strchr(start, ')');
    if (end && end[1] && strchr("VZBCSIJFDL[", end[1])) {
        char *signature = cld_describe_member(NULL, "", start);
        char *parameters = cld_copy_text(strchr(signature, '('));
        free(signature);
        return parameters;
    }
    cld_buffer list = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = i ? words.items[i] : start;
        cld_buffer_printf(&list, "%s%.*s", i ? ", " : "", (int)strcspn(word, ")"), word);
        if (strchr(word, ')')) {
            cld_buffer_append_text(&list, ")");
            return cld_buffer_take_text(&list);
        }
    }
    cld_buffer_clear(&list);
    return NULL;
}

static char *member_in_word(const char *word)
{
    char *copy = cld_copy_text(word);
    cut_at(copy, "(");
    char *member = cld_copy_trimmed(after_last(copy, '.'));
    free(copy);
    return member;
}

char *cld_method_by_wording(char **parameters, cld_words words)
{
    for (size_t i = 0; i < words.count; i++)
        if (strchr(words.items[i] + 1, '(') && *words.items[i] != '(') {
            *parameters = parameters_in((cld_words){words.items + i, words.count - i});
            return member_in_word(words.items[i]);
        }
    return NULL;
}

char *cld_field_by_wording(cld_words words)
{
    for (size_t i = 1; i + 1 < words.count; i++)
        if (strcmp(words.items[i], "field") == 0) {
            bool has_type = strcmp(words.items[i - 1], "member") == 0 && i + 2 < words.count;
            return member_in_word(words.items[i + 1 + has_type]);
        }
    return NULL;
}
