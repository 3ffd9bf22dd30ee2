#include "loader/format/printed_name.h"

#include <ctype.h>
#include <string.h>

#include "loader/base/list.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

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
static char *class_in_word(const char *word)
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
        result = class_in_word(after_last(copy, '/'));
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

/* The words of a line, or of an error's message. */
struct words {
    char *const *items;
    size_t count;
};

static char *class_after(struct words words, const char *const *markers,
                         char *(*read)(const char *))
{
    char *name = NULL;
    for (size_t i = 1; !name && i < words.count; i++)
        if (is_any(words.items[i - 1], markers) && !is_any(words.items[i], markers))
            name = read(words.items[i]);
    return name;
}

/* A message that names several classes is about the one that lacks or hides something. */
static char *class_by_wording(struct words words)
{
    static const char *const providers[] = {"Provider", NULL};
    static const char *const fields[] = {"field", NULL};
    static const char *const targets[] = {"class", "interface", NULL};
    static const char *const subjects[] = {"class", "Class",   "interface", "Interface",
                                           "Type",  "[Loaded", NULL};
    char *name = class_after(words, providers, class_in_word);
    for (size_t i = 0; !name && i < words.count; i++) {
        struct words rest = {words.items + i + 1, words.count - i - 1};
        if (strchr(words.items[i], '('))
            name = owner_in_word(words.items[i]);
        else if (strcmp(words.items[i], "access") == 0 && rest.count > 0 &&
                 is_any(rest.items[0], targets))
            name = class_after(rest, targets, class_in_word);
        else if (i > 0 && strcmp(words.items[i], "source:") == 0)
            name = class_in_word(words.items[i - 1]);
    }
    /* Newer JVMs quote a field with its type, and name its class before. */
    bool is_of_field = false;
    for (size_t i = 0; i < words.count; i++)
        is_of_field |=
            strcmp(words.items[i], "access") == 0 || strcmp(words.items[i], "Expected") == 0;
    if (!name && is_of_field)
        name = class_after(words, fields, owner_in_word);
    return name ? name : class_after(words, subjects, class_in_word);
}

/* How much a line says about what went wrong, from the least to the most. */
enum weight {
    IS_JDK_FRAME,
    IS_THE_ERROR, /* The class of the error itself. */
    IS_MENTIONED,
    IS_CULPRIT, /* By a detail of the error: an initializer that failed, or the verifier's reason.
                 */
    IS_IN_MESSAGE,
    IS_MISSING,
};

struct candidate {
    char *name; /* May be NULL. */
    enum weight weight;
};

/* The bare word is the java command's own, and its cause follows on the next line. */
static bool introduces_message(const char *word)
{
    return (cld_ends_with(word, "Error:") && strcmp(word, "Error:") != 0) ||
           cld_ends_with(word, "Exception:");
}

static struct candidate class_in_error(const char *error, struct words message)
{
    char *name = class_by_wording(message);
    bool is_missing = strstr(error, "NoClassDefFound") || strstr(error, "ClassNotFound");
    /* These messages begin with the class. */
    if (!name && message.count > 0 && (is_missing || strpbrk(message.items[0], "./")))
        name = class_in_word(message.items[0]);
    if (name)
        return (struct candidate){name, is_missing ? IS_MISSING : IS_IN_MESSAGE};
    return (struct candidate){class_in_word(error), IS_THE_ERROR};
}

static enum weight weight_of_mention(const char *name, struct words line, bool failed_to_initialize)
{
    if (cld_starts_with(name, "java.") || cld_starts_with(name, "jdk.") ||
        cld_starts_with(name, "sun."))
        return IS_JDK_FRAME;
    bool is_culprit = strcmp(line.items[0], "Type") == 0 ||
                      (failed_to_initialize && line.count > 1 && strstr(line.items[1], "<clinit>"));
    return is_culprit ? IS_CULPRIT : IS_MENTIONED;
}

static struct candidate class_in_line(struct words line, bool failed_to_initialize)
{
    size_t start = line.count;
    while (start > 0 && !introduces_message(line.items[start - 1]))
        start--;
    if (start > 0)
        return class_in_error(line.items[start - 1],
                              (struct words){line.items + start, line.count - start});
    char *name = class_by_wording(line);
    if (name)
        return (struct candidate){name, weight_of_mention(name, line, failed_to_initialize)};
    /* An error without a message ends its line. */
    const char *last = line.items[line.count - 1];
    if (line.count == 1 || cld_ends_with(last, "Error") || cld_ends_with(last, "Exception"))
        name = class_in_word(last);
    return (struct candidate){name, IS_THE_ERROR};
}

char *cld_class_named_in(const char *text)
{
    bool failed_to_initialize = strstr(text, "ExceptionInInitializerError") != NULL;
    cld_list lines = {0}, words = {0};
    cld_list_add_split(&lines, text, "\r\n");
    struct candidate best = {0};
    for (size_t i = 0; i < lines.count; i++, cld_list_clear(&words)) {
        cld_list_add_split(&words, lines.items[i], " \t,'\"`");
        if (words.count == 0)
            continue;
        struct candidate found =
            class_in_line((struct words){words.items, words.count}, failed_to_initialize);
        bool is_better = found.name && (!best.name || found.weight > best.weight);
        free(is_better ? best.name : found.name);
        best = is_better ? found : best;
    }
    cld_list_clear(&lines);
    return best.name;
}
