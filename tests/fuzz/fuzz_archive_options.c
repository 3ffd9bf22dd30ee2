#include "client/start/archive_options.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "tests/fuzz/fuzz.h"

static const struct platform platform = {.release = 17, .memory = UINT64_C(8) << 30};

static bool same_words(const cld_list *a, const cld_list *b)
{
    for (size_t i = 0; i < a->count && a->count == b->count; i++)
        if (!same_text(a->items[i], b->items[i]))
            return false;
    return a->count == b->count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = text_of(data, size);
    cld_list options = {0}, tuned = {0};
    options_add_from_variable(&options, text);
    for (size_t i = 0; i < options.count; i++)
        REQUIRE(*options.items[i]);
    struct option_verdict verdict = options_judge(&options, platform);

    /* The options that shape an archive are those that its making gets, so none may rule it out. */
    for (size_t i = 0; i < verdict.shaping.count; i++) {
        const char *option = verdict.shaping.items[i];
        REQUIRE(!cld_starts_with(option, "-Xshare") && !cld_starts_with(option, "-D"));
    }

    cld_list_add_split(&tuned, "-Xss1m -Dshop.port=80 -XX:+UseSerialGC", " ");
    cld_list_add_all(&tuned, &options);
    struct option_verdict after_tuning = options_judge(&tuned, platform);
    REQUIRE(same_text(after_tuning.forbids_archive, verdict.forbids_archive));
    REQUIRE(same_text(after_tuning.forbids_aot, verdict.forbids_aot));
    REQUIRE(same_words(&after_tuning.shaping, &verdict.shaping));

    cld_list_clear(&after_tuning.shaping);
    cld_list_clear(&verdict.shaping);
    cld_list_clear(&tuned);
    cld_list_clear(&options);
    free(text);
    return 0;
}

/* Quotes may begin and end anywhere in a word. */
static void write_word(cld_buffer *out, const char *word, struct dice *dice)
{
    static const char *const quotes[] = {"\"", "'"}, *const gaps[] = {" ", "\t", " \n", "\r\n"};
    int plain = (int)roll(dice, strcspn(word, " ") + 1);
    const char *quote = word[plain] ? PICK(dice, quotes) : "";
    cld_buffer_printf(out, "%.*s%s%s%s%s", plain, word, quote, word + plain, quote,
                      PICK(dice, gaps));
}

void generate_input(cld_buffer *out, struct dice *dice)
{
    static const struct sample {
        const char *option;
        bool forbids_archive, forbids_aot, shapes;
    } samples[] = {
        {.option = "-Xmx2g"},
        {.option = "-Dgreeting=good day"},
        {.option = "-Djava.security.manager=disallow"},
        {.option = "-XX:MaxRAMPercentage=75"},
        {.option = "-Djava.security.manager=allow", .forbids_archive = true},
        {.option = "-XX:+AutoCreateSharedArchive", .forbids_archive = true},
        {.option = "-agentlib:jdwp=server=y", .forbids_archive = true},
        {.option = "-javaagent:/my agents/a.jar", .forbids_aot = true},
        {.option = "--add-opens=java.base/java.lang=ALL-UNNAMED", .shapes = true},
        {.option = "-XX:+UseCompactObjectHeaders", .shapes = true},
        {.option = "-XX:+UseZGC", .shapes = true},
    };
    cld_list written = {0}, shaping = {0}, read = {0};
    bool forbids_archive = false, forbids_aot = false;
    for (size_t left = 1 + roll(dice, 5); left > 0; left--) {
        const struct sample *sample = &PICK(dice, samples);
        write_word(out, sample->option, dice);
        cld_list_add(&written, sample->option);
        forbids_archive |= sample->forbids_archive;
        forbids_aot |= sample->forbids_aot;
        if (sample->shapes)
            cld_list_add(&shaping, sample->option);
    }
    cld_list_sort_unique(&shaping);

    options_add_from_variable(&read, out->data);
    REQUIRE(same_words(&read, &written));
    struct option_verdict verdict = options_judge(&read, platform);
    REQUIRE((verdict.forbids_archive != NULL) == forbids_archive);
    REQUIRE((verdict.forbids_aot != NULL) == forbids_aot);
    REQUIRE(same_words(&verdict.shaping, &shaping));

    cld_list_clear(&verdict.shaping);
    cld_list_clear(&read);
    cld_list_clear(&shaping);
    cld_list_clear(&written);
}
