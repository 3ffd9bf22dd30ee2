#include "loader/format/jvm_options.h"

#include <string.h>

#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

#define NAME_SOURCES "name the jars as sources"
#define NAME_MODULE_PATH "use --module-path, or \"module_path\""
#define NAME_MODULE "use --module, or \"module\""

/* What the rest of the snapshot sets. */
static const struct {
    const char *name;
    const char *cure;
} reserved[] = {
    {"-cp", NAME_SOURCES},
    {"-classpath", NAME_SOURCES},
    {"--class-path", NAME_SOURCES},
    {"-Djava.class.path", NAME_SOURCES},
    {"-jar", "name the jar as the first source"},
    {"--source", "compile the program, and name its classes as a source"},
    {"-p", NAME_MODULE_PATH},
    {"--module-path", NAME_MODULE_PATH},
    {"-m", NAME_MODULE},
    {"--module", NAME_MODULE},
    {"-Dclassd.namespace", "remove it"},
    {"-Dclassd.snapshot", "remove it"},
};

/* Without "=", java takes the next argument for the value. */
static const char *const with_value[] = {
    "--add-exports",          "--add-modules",   "--add-opens",    "--add-reads",
    "--enable-native-access", "--limit-modules", "--patch-module", "--upgrade-module-path",
};

static size_t name_length(const char *option)
{
    return strcspn(option, "= ");
}

static bool is_named(const char *option, const char *name)
{
    return name_length(option) == strlen(name) && cld_starts_with(option, name);
}

static bool takes_value(const char *option)
{
    for (size_t i = 0; i < CLD_COUNT_OF(with_value); i++)
        if (is_named(option, with_value[i]))
            return true;
    return false;
}

static bool lacks_value(const char *option)
{
    return takes_value(option) && option[name_length(option)] != '=';
}

void cld_join_jvm_options(cld_list *options)
{
    cld_list joined = {0};
    for (size_t i = 0; i < options->count; i++) {
        const char *option = options->items[i], *value = NULL;
        int length = (int)name_length(option);
        if (lacks_value(option)) {
            value = option + length + strspn(option + length, " ");
            if (!*value && i + 1 < options->count && options->items[i + 1][0] != '-')
                value = options->items[++i];
        }
        if (value && *value)
            cld_list_adopt(&joined, cld_format("%.*s=%s", length, option, value));
        else
            cld_list_add(&joined, option);
    }
    cld_list_clear(options);
    *options = joined;
}

static cld_status check_option(const char *option, size_t number, cld_error *err)
{
    if (option[0] == '@')
        return cld_fail(
            err, CLD_INVALID,
            "JVM option %zu names a file, which clients do not have; give its options one by one",
            number);
    if (option[0] != '-')
        return cld_fail(err, CLD_INVALID,
                        "JVM option %zu does not begin with \"-\"; each is one argument of java, "
                        "like -Xmx1g or --add-modules=java.sql",
                        number);
    if (!cld_is_utf8(option, strlen(option)))
        return cld_fail(err, CLD_INVALID, "JVM option %zu is not UTF-8", number);
    if (strlen(option) > CLD_MAX_JVM_OPTION_BYTES)
        return cld_fail(err, CLD_TOO_LARGE, "JVM option %zu is longer than the limit of %d bytes",
                        number, CLD_MAX_JVM_OPTION_BYTES);
    for (size_t i = 0; i < CLD_COUNT_OF(reserved); i++)
        if (is_named(option, reserved[i].name))
            return cld_fail(err, CLD_INVALID, "the JVM option %s sets what classd sets; %s",
                            reserved[i].name, reserved[i].cure);
    if (lacks_value(option))
        return cld_fail(err, CLD_INVALID, "the JVM option %.*s needs \"=\" and its value",
                        (int)name_length(option), option);
    /* A value may hold blanks, so only one before the value shows that this is two options. */
    if (option[strcspn(option, "=: ")] == ' ')
        return cld_fail(
            err, CLD_INVALID,
            "JVM option %zu has a blank in its name; give each argument of java on its own",
            number);
    return CLD_OK;
}

cld_status cld_check_jvm_options(const cld_list *options, cld_error *err)
{
    if (options->count > CLD_MAX_JVM_OPTIONS)
        return cld_fail(err, CLD_TOO_LARGE, "more JVM options than the limit of %d",
                        CLD_MAX_JVM_OPTIONS);
    for (size_t i = 0; i < options->count; i++)
        CLD_TRY(check_option(options->items[i], i + 1, err));
    return CLD_OK;
}

cld_status cld_check_agent_options(const char *options, cld_error *err)
{
    if (!cld_is_utf8(options, strlen(options)))
        return cld_fail(err, CLD_INVALID, "an agent's options are not UTF-8");
    if (strlen(options) > CLD_MAX_JVM_OPTION_BYTES)
        return cld_fail(err, CLD_TOO_LARGE,
                        "an agent's options are longer than the limit of %d bytes",
                        CLD_MAX_JVM_OPTION_BYTES);
    return CLD_OK;
}

void cld_jvm_option_values(cld_list *out, const cld_list *options, const char *name,
                           const char *subject)
{
    for (size_t i = 0; i < options->count; i++) {
        const char *option = options->items[i];
        if (!is_named(option, name) || option[strlen(name)] != '=')
            continue;
        const char *value = option + strlen(name) + 1;
        if (!subject)
            cld_list_add_split(out, value, ",");
        else if (cld_starts_with(value, subject) && value[strlen(subject)] == '=')
            cld_list_add_split(out, value + strlen(subject) + 1, ",");
    }
}

size_t cld_jvm_option_public_length(const char *option)
{
    const char *equals = strchr(option, '=');
    return equals && !takes_value(option) ? (size_t)(equals + 1 - option) : strlen(option);
}
