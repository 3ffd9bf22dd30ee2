#include "server/http/target.h"

#include <ctype.h>
#include <string.h>

#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/model/index.h"

enum {
    MAX_PLACEHOLDERS = 4
};

struct capture {
    const char *placeholder; /* In the pattern, at its brace. */
    size_t start;
    size_t length;
};

/* The number of captures, or -1 if the path does not match. */
static int match(struct capture captures[], const char *pattern, const char *path)
{
    int count = 0;
    size_t at = 0;
    while (*pattern) {
        if (*pattern != '{') {
            if (*pattern++ != path[at++])
                return -1;
            continue;
        }
        const char *after = strchr(pattern, '}') + 1;
        size_t length = strlen(path + at);
        if (after[-2] != '.') {
            size_t segment = strcspn(path + at, "/"), suffix = strcspn(after, "/");
            /* No loader begins with an underscore, which leaves "_jars" and its like free. */
            if (segment <= suffix || (path[at] == '_' && cld_starts_with(pattern, "{loader}")))
                return -1;
            length = segment - suffix;
        }
        captures[count++] = (struct capture){pattern, at, length};
        at += length;
        pattern = after;
    }
    return path[at] == '\0' ? count : -1;
}

bool target_matches(const char *pattern, const char *path)
{
    struct capture captures[MAX_PLACEHOLDERS];
    return match(captures, pattern, path) >= 0;
}

static cld_status bind_loader(struct target *target, char *text, cld_error *err)
{
    target->loader = strsep(&text, ";");
    for (const char *option; (option = strsep(&text, ";"));) {
        uint64_t java;
        if (strcmp(option, "own") == 0)
            target->own = true;
        else if (strcmp(option, "java=1.8") == 0)
            target->java = 8;
        else if (cld_starts_with(option, "java=") &&
                 cld_parse_number(&java, option + strlen("java="), CLD_MAX_JAVA) && java > 0)
            target->java = (unsigned)java;
        else
            return cld_fail(err, CLD_INVALID,
                            "a loader takes ;own and ;java=N, like ;java=17, but not ;%.80s",
                            option);
    }
    return CLD_OK;
}

static cld_status bind_one(struct target *target, const char *placeholder, char *text,
                           cld_error *err)
{
    if (!cld_percent_decode(text))
        return cld_fail(err, CLD_INVALID, "the path has a malformed percent escape, or %%00");
    if (cld_starts_with(placeholder, "{loader}"))
        return bind_loader(target, text, err);
    if (cld_starts_with(placeholder, "{ns}")) {
        target->ns = strsep(&text, "@");
        target->selector = text;
    } else if (cld_starts_with(placeholder, "{sha256}")) {
        target->sha256 = text;
    } else {
        cld_join_surrogates(text);
        target->name = text;
        if (strlen(text) > CLD_MAX_NAME_BYTES)
            return cld_fail(err, CLD_INVALID, "the name is longer than the limit of %d bytes",
                            CLD_MAX_NAME_BYTES);
    }
    return CLD_OK;
}

cld_status target_bind(struct target *out, const char *pattern, char *path, cld_error *err)
{
    struct capture captures[MAX_PLACEHOLDERS];
    int count = match(captures, pattern, path);
    *out = (struct target){0};
    for (int i = 0; i < count; i++) {
        path[captures[i].start + captures[i].length] = '\0';
        CLD_TRY(bind_one(out, captures[i].placeholder, path + captures[i].start, err));
    }
    return CLD_OK;
}

unsigned java_of_user_agent(const char *agent)
{
    /* -Dhttp.agent goes in front, so the JVM's own word is the last. */
    const char *space = agent ? strrchr(agent, ' ') : NULL;
    const char *word = space ? space + 1 : agent;
    if (!word || !cld_starts_with(word, "Java/"))
        return 0;
    const char *version = word + strlen("Java/");
    if (cld_starts_with(version, "1."))
        version += 2;
    unsigned long major = isdigit((unsigned char)*version) ? strtoul(version, NULL, 10) : 0;
    return (unsigned)CLD_MIN(major, (unsigned long)CLD_MAX_JAVA);
}
