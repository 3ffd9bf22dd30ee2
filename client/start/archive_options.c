#include "client/start/archive_options.h"

#include <ctype.h>

#include "loader/base/buffer.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/jvm_options.h"

/* A JVM exits if its heap has no room for the objects of an AOT cache. */
#define LEAST_HEAP_FOR_AOT (32 * CLD_MIB)

enum effect {
    HARMLESS,
    SHAPES,
    FORBIDS_AOT,
    FORBIDS_ARCHIVE,
};

/*
 * The first prefix that matches counts, and -XX: is matched without its sign. An option that is not
 * here shapes the archive, which is never wrong. Most of -XX: is only tuning, and the JVM itself
 * refuses an archive that does not suit one of those.
 */
static const struct rule {
    const char *prefix;
    enum effect effect;
} rules[] = {
    /* The user's own archive, or none. Beside an AOT flag some of these stop the JVM. */
    {"-Xshare", FORBIDS_ARCHIVE},
    {"-XX:AOT", FORBIDS_ARCHIVE},
    {"-XX:ArchiveRelocationMode", HARMLESS},
    {"-XX:Archive", FORBIDS_ARCHIVE},
    {"-XX:AutoCreateSharedArchive", FORBIDS_ARCHIVE},
    {"-XX:DumpLoadedClassList", FORBIDS_ARCHIVE},
    {"-XX:DumpSharedSpaces", FORBIDS_ARCHIVE},
    {"-XX:DynamicDumpSharedSpaces", FORBIDS_ARCHIVE},
    {"-XX:ExtraSharedClassListFile", FORBIDS_ARCHIVE},
    {"-XX:RecordDynamicDumpInfo", FORBIDS_ARCHIVE},
    {"-XX:RequireSharedSpaces", FORBIDS_ARCHIVE},
    {"-XX:Shared", FORBIDS_ARCHIVE},
    {"-XX:UseSharedSpaces", FORBIDS_ARCHIVE},

    /* Options that cannot be seen from here. */
    {"@", FORBIDS_ARCHIVE},
    {"-XX:Flags", FORBIDS_ARCHIVE},
    {"-XX:VMOptionsFile", FORBIDS_ARCHIVE},

    /* Classes come from elsewhere, or in another way, than when the archive was made. */
    {"-p", FORBIDS_ARCHIVE},
    {"-cp", FORBIDS_ARCHIVE},
    {"-classpath", FORBIDS_ARCHIVE},
    {"--class-path", FORBIDS_ARCHIVE},
    {"--module-path", FORBIDS_ARCHIVE},
    {"--limit-modules", FORBIDS_ARCHIVE},
    {"--patch-module", FORBIDS_ARCHIVE},
    {"--upgrade-module-path", FORBIDS_ARCHIVE},
    {"-Xbootclasspath", FORBIDS_ARCHIVE},
    {"-XXaltjvm", FORBIDS_ARCHIVE},
    {"-Djava.class.path", FORBIDS_ARCHIVE},
    {"-Djava.home=", FORBIDS_ARCHIVE},
    {"-Djava.system.class.loader", FORBIDS_ARCHIVE},
    {"-Djdk.module.", FORBIDS_ARCHIVE},
    {"-Djdk.net.URLClassPath.", FORBIDS_ARCHIVE},
    {"-Djdk.util.jar.", FORBIDS_ARCHIVE},
    {"-Djava.security.manager=disallow", HARMLESS},
    {"-Djava.security.manager", FORBIDS_ARCHIVE},
    {"-agentlib", FORBIDS_ARCHIVE},
    {"-agentpath", FORBIDS_ARCHIVE},
    {"-Xrun", FORBIDS_ARCHIVE},

    /* They add a module, or set what an AOT cache has already initialised. */
    {"-javaagent", FORBIDS_AOT},
    {"-Dcom.sun.management", FORBIDS_AOT},
    {"-XX:ManagementServer", FORBIDS_AOT},
    {"-XX:FlightRecorder", FORBIDS_AOT},
    {"-XX:StartFlightRecording", FORBIDS_AOT},
    {"-XX:EnableJVMCI", FORBIDS_AOT},
    {"-XX:UseJVMCI", FORBIDS_AOT},
    {"-XX:UseGraalJIT", FORBIDS_AOT},
    {"-XX:AutoBoxCacheMax", FORBIDS_AOT},
    {"-Djava.lang.", FORBIDS_AOT},
    {"-Djdk.invoke.", FORBIDS_AOT},
    {"-esa", FORBIDS_AOT},
    {"-enablesystemassertions", FORBIDS_AOT},

    {"-XX:CompactStrings", SHAPES},
    {"-XX:ObjectAlignmentInBytes", SHAPES},
    {"-XX:UseCompactObjectHeaders", SHAPES},
    {"-XX:UseCompressedClassPointers", SHAPES},

    {"-XX:", HARMLESS},
    {"-D", HARMLESS},
    {"-Xm", HARMLESS},
    {"-Xss", HARMLESS},
    {"-Xlog", HARMLESS},
    {"-Xrs", HARMLESS},
    {"-Xint", HARMLESS},
    {"-Xcheck:", HARMLESS},
    {"-XshowSettings", HARMLESS},
    {"-verbose", HARMLESS},
    {"-showversion", HARMLESS},
    {"-server", HARMLESS},
    {"-ea", HARMLESS},
    {"-da", HARMLESS},
    {"-enableassertions", HARMLESS},
    {"-disableassertions", HARMLESS},
    {"", SHAPES},
};

void options_add_from_variable(cld_list *out, const char *text)
{
    cld_buffer word = {0};
    char quote = '\0';
    for (const char *at = text; at && *at; at++) {
        if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = quote ? '\0' : *at;
        else if (quote || !isspace((unsigned char)*at))
            cld_buffer_append(&word, at, 1);
        else if (word.size > 0)
            cld_list_adopt(out, cld_buffer_take_text(&word));
    }
    if (word.size > 0)
        cld_list_adopt(out, cld_buffer_take_text(&word));
}

static const struct rule *rule_for(const char *option)
{
    bool has_sign = cld_starts_with(option, "-XX:+") || cld_starts_with(option, "-XX:-");
    char *plain = has_sign ? cld_format("-XX:%s", option + strlen("-XX:+")) : cld_copy_text(option);
    const struct rule *rule = rules;
    while (!cld_starts_with(plain, rule->prefix))
        rule++;
    free(plain);
    return rule;
}

/* The tags come before the output, whose name may have any word in it. */
static bool asks_for_archive_log(const char *option)
{
    if (!cld_starts_with(option, "-Xlog:"))
        return false;
    const char *tags = option + strlen("-Xlog:");
    size_t length = strcspn(tags, ":");
    return memmem(tags, length, "cds", 3) || memmem(tags, length, "aot", 3);
}

static void judge_heap(struct option_verdict *verdict, struct heap heap)
{
    if (heap.is_zgc)
        cld_list_add(&verdict->shaping, "-XX:+UseZGC");
    else if (heap.has_wide_references)
        cld_list_add(&verdict->shaping, "-XX:-UseCompressedOops");
    if (heap.most > 0 && heap.most < LEAST_HEAP_FOR_AOT)
        verdict->forbids_aot = "-Xmx";
}

struct option_verdict options_judge(const cld_list *options, struct platform platform)
{
    cld_list joined = {0};
    cld_list_add_all(&joined, options);
    cld_join_jvm_options(&joined);

    struct option_verdict verdict = {0};
    const char *last_of_rule[CLD_COUNT_OF(rules)] = {0};
    for (size_t i = 0; i < joined.count; i++) {
        const char *option = joined.items[i];
        const struct rule *rule = rule_for(option);
        verdict.logs_archives |= asks_for_archive_log(option);
        if (rule->effect == FORBIDS_ARCHIVE && !verdict.forbids_archive)
            verdict.forbids_archive = rule->prefix;
        else if (rule->effect == FORBIDS_AOT)
            verdict.forbids_aot = rule->prefix;
        else if (rule->effect == SHAPES && *rule->prefix)
            last_of_rule[rule - rules] = option;
        else if (rule->effect == SHAPES)
            cld_list_add(&verdict.shaping, option);
    }
    for (size_t i = 0; i < CLD_COUNT_OF(rules); i++)
        if (last_of_rule[i])
            cld_list_add(&verdict.shaping, last_of_rule[i]);
    judge_heap(&verdict, heap_foresee(&joined, platform));
    cld_list_sort_unique(&verdict.shaping);
    cld_list_clear(&joined);
    return verdict;
}
