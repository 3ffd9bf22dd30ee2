#include "loader/format/printed_name.h"

#include <string.h>

#include "loader/base/list.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/class_file.h"
#include "loader/format/logged_text.h"
#include "loader/format/printed_words.h"

/* How much a line says about what went wrong, from the least to the most. */
enum weight {
    IS_JDK_FRAME,
    IS_THE_ERROR, /* The class of the error itself. */
    IS_MENTIONED,
    IS_CULPRIT, /* By a detail: an initializer that failed, or the verifier's reason. */
    IS_IN_MESSAGE,
};

/* Likewise, for the failures to load or link. */
enum rank {
    NO_FAILURE,
    ECHOES, /* It repeats an earlier failure. */
    WRAPS,  /* Its cause, if it has one, says more. */
    MAY_BE_EXPECTED,
    BREAKS_LINK,
    LACKS_CLASS,
};

static const struct failure_kind {
    const char *error;
    enum rank rank;
    bool begins_with_class;
} failure_kinds[] = {
    {"NoClassDefFoundError", LACKS_CLASS, true},
    {"ClassNotFoundException", MAY_BE_EXPECTED, true},
    {"UnsupportedClassVersionError", BREAKS_LINK, true},
    {"ClassCircularityError", BREAKS_LINK, true},
    {"NoSuchMethodError", BREAKS_LINK, false},
    {"NoSuchFieldError", BREAKS_LINK, false},
    {"AbstractMethodError", BREAKS_LINK, false},
    {"IncompatibleClassChangeError", BREAKS_LINK, false},
    {"IllegalAccessError", BREAKS_LINK, false},
    {"InstantiationError", BREAKS_LINK, false},
    {"VerifyError", BREAKS_LINK, false},
    {"ClassFormatError", BREAKS_LINK, false},
    {"LinkageError", WRAPS, false},
    {"ServiceConfigurationError", WRAPS, false},
};

/* What "NoClassDefFoundError: Could not initialize class" stands for. */
static const struct failure_kind failed_initializer = {"ExceptionInInitializerError", ECHOES,
                                                       false};

struct reader {
    bool failed_to_initialize;
    char *name; /* The best so far, for a text without a failure. */
    enum weight weight;
    cld_printed_failure failure;
    enum rank rank;
    bool is_in_failure; /* No other error has begun since it did. */
};

/* Takes over the name, which may be NULL. */
static void offer(struct reader *reader, char *name, enum weight weight)
{
    if (name && (!reader->name || weight > reader->weight)) {
        free(reader->name);
        reader->name = name;
        reader->weight = weight;
    } else {
        free(name);
    }
}

static const struct failure_kind *kind_of(const char *error, cld_words message)
{
    const char *dot = strrchr(error, '.'), *simple = dot ? dot + 1 : error;
    size_t length = strcspn(simple, ":");
    for (const struct failure_kind *kind = failure_kinds;
         kind < failure_kinds + CLD_COUNT_OF(failure_kinds); kind++)
        if (strlen(kind->error) == length && strncmp(kind->error, simple, length) == 0)
            return kind->rank == LACKS_CLASS && message.count > 1 &&
                           strcmp(message.items[0], "Could") == 0
                       ? &failed_initializer
                       : kind;
    return NULL;
}

static char *class_in_message(const struct failure_kind *kind, cld_words message)
{
    if (message.count == 0)
        return NULL;
    if (kind && kind->begins_with_class) {
        /* "Preview features are not enabled for a/B" */
        bool is_preview = message.count > 6 && strcmp(message.items[1], "features") == 0;
        return cld_class_in_word(message.items[is_preview ? 6 : 0]);
    }
    char *name = cld_class_by_wording(message);
    return !name && strpbrk(message.items[0], "./") ? cld_class_in_word(message.items[0]) : name;
}

/* From "only recognizes class file versions up to 52.0". */
static unsigned java_in(cld_words message)
{
    for (size_t i = 0; i + 3 < message.count; i++) {
        if (strcmp(message.items[i], "versions") != 0 || strcmp(message.items[i + 1], "up") != 0)
            continue;
        unsigned long major = strtoul(message.items[i + 3], NULL, 10);
        if (major > CLD_MAJOR_OFFSET && major <= UINT8_MAX)
            return (unsigned)(major - CLD_MAJOR_OFFSET);
    }
    return 0;
}

static cld_printed_failure failure_in(const struct failure_kind *kind, cld_words message)
{
    cld_printed_failure failure = {.error = kind->error,
                                   .class_name = class_in_message(kind, message),
                                   .java = java_in(message)};
    if (kind->begins_with_class || kind->rank != BREAKS_LINK)
        return failure;
    failure.member = cld_method_by_wording(&failure.parameters, message);
    if (!failure.member)
        failure.member = cld_field_by_wording(message);
    /* Before Java 21, the field's name is the whole message. */
    if (!failure.member && message.count > 0 && strcmp(kind->error, "NoSuchFieldError") == 0)
        failure.member = cld_copy_text(message.items[0]);
    return failure;
}

static bool is_same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool is_same_failure(const cld_printed_failure *a, const cld_printed_failure *b)
{
    return is_same_text(a->error, b->error) && is_same_text(a->class_name, b->class_name) &&
           is_same_text(a->member, b->member) && is_same_text(a->parameters, b->parameters);
}

static void read_failure(struct reader *reader, const struct failure_kind *kind, cld_words message,
                         bool is_cause)
{
    cld_printed_failure failure = failure_in(kind, message);
    /* A wrapper's message often quotes its cause, but only the cause has the caller's frame. */
    reader->is_in_failure =
        kind->rank > reader->rank || (is_cause && is_same_failure(&failure, &reader->failure));
    cld_printed_failure_clear(reader->is_in_failure ? &reader->failure : &failure);
    if (reader->is_in_failure) {
        reader->failure = failure;
        reader->rank = kind->rank;
    }
}

static void read_error(struct reader *reader, const char *error, cld_words message, bool is_cause)
{
    const struct failure_kind *kind = kind_of(error, message);
    reader->is_in_failure = false;
    if (kind)
        read_failure(reader, kind, message, is_cause);
    offer(reader, class_in_message(kind, message), IS_IN_MESSAGE);
    offer(reader, cld_class_in_word(error), IS_THE_ERROR);
}

static bool is_frame(cld_words line)
{
    return line.count > 1 && strcmp(line.items[0], "at") == 0 && strchr(line.items[1], '(');
}

static bool is_of_jdk(const char *name)
{
    return cld_starts_with(name, "java.") || cld_starts_with(name, "jdk.") ||
           cld_starts_with(name, "sun.");
}

/* Takes over the name. */
static void read_mention(struct reader *reader, char *name, cld_words line)
{
    if (is_of_jdk(name)) {
        offer(reader, name, IS_JDK_FRAME);
        return;
    }
    bool is_reason = strcmp(line.items[0], "Type") == 0;
    char **detail = is_reason ? &reader->failure.class_name : &reader->failure.caller;
    if (reader->is_in_failure && (is_reason || is_frame(line)) && !*detail)
        *detail = cld_copy_text(name);
    bool is_initializer =
        reader->failed_to_initialize && line.count > 1 && strstr(line.items[1], "<clinit>");
    offer(reader, name, is_reason || is_initializer ? IS_CULPRIT : IS_MENTIONED);
}

/* The bare word is the java command's own, and its cause follows on the next line. */
static bool introduces_message(const char *word)
{
    return (cld_ends_with(word, "Error:") && strcmp(word, "Error:") != 0) ||
           cld_ends_with(word, "Exception:");
}

static void read_line(struct reader *reader, cld_words line)
{
    size_t start = line.count;
    while (start > 0 && !introduces_message(line.items[start - 1]))
        start--;
    const char *last = line.items[line.count - 1];
    bool is_cause = strcmp(line.items[0], "Caused") == 0;
    char *name = start == 0 ? cld_class_by_wording(line) : NULL;
    if (start > 0)
        read_error(reader, line.items[start - 1],
                   (cld_words){line.items + start, line.count - start}, is_cause);
    else if (name)
        read_mention(reader, name, line);
    else if (cld_ends_with(last, "Error") || cld_ends_with(last, "Exception"))
        read_error(reader, last, (cld_words){0}, is_cause); /* It has no message. */
}

/* A log may put a prefix before each line of a stack trace, or make one line of them all. */
static void read_joined_lines(struct reader *reader, const cld_list *words)
{
    if (words->count == 1)
        offer(reader, cld_class_in_word(words->items[0]), IS_THE_ERROR);
    for (size_t start = 0, end = 1; end <= words->count; end++) {
        cld_words rest = {words->items + end, words->count - end};
        if (rest.count == 0 || is_frame(rest) || strcmp(rest.items[0], "Caused") == 0) {
            read_line(reader, (cld_words){words->items + start, end - start});
            start = end;
        }
    }
}

static struct reader read_text(const char *text)
{
    char *plain = cld_text_before_logging(text);
    struct reader reader = {.failed_to_initialize =
                                strstr(plain, "ExceptionInInitializerError") != NULL};
    cld_list lines = {0}, words = {0};
    cld_list_add_split(&lines, plain, "\r\n");
    for (size_t i = 0; i < lines.count; i++, cld_list_clear(&words)) {
        cld_list_add_split(&words, lines.items[i], " \t,'\"`");
        read_joined_lines(&reader, &words);
    }
    cld_list_clear(&lines);
    free(plain);
    return reader;
}

char *cld_class_named_in(const char *text)
{
    struct reader reader = read_text(text);
    const char *blamed =
        reader.failure.class_name ? reader.failure.class_name : reader.failure.caller;
    char *name = cld_copy_text(blamed ? blamed : reader.name);
    free(reader.name);
    cld_printed_failure_clear(&reader.failure);
    return name;
}

cld_printed_failure cld_failure_printed_in(const char *text)
{
    struct reader reader = read_text(text);
    free(reader.name);
    return reader.failure;
}

void cld_printed_failure_clear(cld_printed_failure *failure)
{
    free(failure->class_name);
    free(failure->member);
    free(failure->parameters);
    free(failure->caller);
    *failure = (cld_printed_failure){0};
}
