#include "client/start/fit.h"

#include <ctype.h>

#include "client/start/java.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

#define FORMAT "v1" /* Another way to name or to make an archive takes another. */

enum {
    HASH_DIGITS = 12,
    FIELD_LENGTH = 1 + HASH_DIGITS,
    SUFFIX_LENGTH = sizeof ".jsa" - 1,
};

/* A JVM reads the last of these after its command line, and the others before it. */
const char *const java_option_variables[] = {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS",
                                             "_JAVA_OPTIONS", NULL};

bool fit_is_plain_path(const char *path)
{
    for (; *path; path++)
        if (!isalnum((unsigned char)*path) && !strchr("/._-+@,~$&()!' ", *path))
            return false;
    return true;
}

static struct option_verdict judge(const struct circumstances *circumstances, unsigned release)
{
    cld_list options = {0};
    options_add_from_variable(&options, getenv(java_option_variables[0]));
    options_add_from_variable(&options, getenv(java_option_variables[1]));
    for (size_t i = 0; i < circumstances->lineage->loader_count; i++) {
        const cld_loader_spec *loader = &circumstances->lineage->loaders[i];
        cld_list_add_all(&options, &loader->jvm_options);
        if (cld_loader_spec_first(loader, CLD_AGENT))
            cld_list_add(&options, "-javaagent:");
    }
    cld_list_add_all(&options, circumstances->user_options);
    options_add_from_variable(&options, getenv(java_option_variables[2]));
    struct option_verdict verdict =
        options_judge(&options, (struct platform){release, heap_memory_of_machine("")});
    cld_list_clear(&options);
    return verdict;
}

static cld_digest digest_of_words(const char *const *words, size_t count)
{
    cld_hasher *hasher = cld_hasher_new();
    for (size_t i = 0; i < count; i++)
        cld_hasher_add(hasher, words[i], strlen(words[i]) + 1);
    return cld_hasher_finish(&hasher);
}

static char *name_of(const struct jdk *jdk, const struct circumstances *circumstances,
                     const cld_list *shaping, const char *suffix)
{
    const char *place[] = {circumstances->tree, circumstances->asked_main};
    return cld_format(
        FORMAT "-%s-%s-%.*s-%.*s-%.*s%s", jdk->version, jdk->processor, HASH_DIGITS, jdk->build.hex,
        HASH_DIGITS, digest_of_words(place, place[1] ? 2 : 1).hex, HASH_DIGITS,
        digest_of_words((const char *const *)shaping->items, shaping->count).hex, suffix);
}

static char *find_obstacle(const struct jdk *jdk, const struct circumstances *circumstances,
                           const struct option_verdict *verdict)
{
    if (jdk->release == 0)
        return cld_format("%s is not in a JDK with a file \"release\", so its build is unknown; "
                          "if it is a wrapper, name the real one with --java",
                          circumstances->java);
    if (jdk->release < FIRST_JAVA_WITH_CDS)
        return cld_format("archives need Java %d, and this is Java %u", FIRST_JAVA_WITH_CDS,
                          jdk->release);
    if (verdict->forbids_archive)
        return cld_format("an option that begins with %s rules archives out",
                          verdict->forbids_archive);
    if (!fit_is_plain_path(circumstances->tree))
        return cld_copy_text("the cache's path has a character that would change code sources; "
                             "name one in letters and digits with --cache");
    return NULL;
}

void fit_find(struct fit *out, const struct circumstances *circumstances)
{
    struct jdk jdk = java_identify(circumstances->java);
    struct option_verdict verdict = judge(circumstances, jdk.release);
    *out = (struct fit){.obstacle = find_obstacle(&jdk, circumstances, &verdict),
                        .release = jdk.release,
                        .shaping_options = verdict.shaping,
                        .logs_archives = verdict.logs_archives};
    if (out->obstacle)
        return;
    out->names[ARCHIVE_CDS] = name_of(&jdk, circumstances, &verdict.shaping, ".jsa");
    if (jdk.release >= FIRST_JAVA_WITH_AOT && !verdict.forbids_aot)
        out->names[ARCHIVE_AOT] = name_of(&jdk, circumstances, &verdict.shaping, ".aot");
}

void fit_clear(struct fit *fit)
{
    free(fit->obstacle);
    for (size_t kind = 0; kind < ARCHIVE_KIND_COUNT; kind++)
        free(fit->names[kind]);
    cld_list_clear(&fit->shaping_options);
    *fit = (struct fit){0};
}

static bool has_prefix(const cld_archive_list *listed, const char *name, size_t length)
{
    for (size_t i = 0; i < listed->count; i++)
        if (strncmp(listed->items[i].name, name, length) == 0)
            return true;
    return false;
}

const char *fit_explain_miss(const struct fit *fit, const cld_archive_list *listed)
{
    static const char *const causes[] = {
        ("the snapshot has only an AOT cache, which an agent, monitoring or a tiny heap rules out; "
         "train with the same options"),
        "the snapshot's were made with other options for java",
        "the snapshot's were made for another --cache, loader or --main",
    };
    const char *name = fit->names[ARCHIVE_CDS];
    for (size_t fields = 0; fields < CLD_COUNT_OF(causes); fields++)
        if (has_prefix(listed, name, strlen(name) - SUFFIX_LENGTH - fields * FIELD_LENGTH))
            return causes[fields];
    return listed->count ? "the snapshot's were made for another build of the JDK"
                         : "the snapshot has none; classd train makes one";
}
