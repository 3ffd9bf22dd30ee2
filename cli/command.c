#include "cli/command.h"

#include <assert.h>
#include <getopt.h>
#include <stdarg.h>
#include <string.h>

#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "server/runtime/log.h"

enum {
    MAX_OPTIONS = 30,
    FIRST_OPTION = 256, /* getopt_long's results for ours, beyond every letter. */
};

static void print_help(const struct command *command, const struct command_option *options)
{
    printf("Usage: classd %s %s\n\n%s\n\n", command->name, command->synopsis, command->summary);
    for (const struct command_option *option = options; option->name; option++) {
        char *form = cld_format(option->is_letter ? "-%s%s" : "--%s %s", option->name,
                                option->argument ? option->argument : "");
        printf("  %-24s %s\n", form, option->help);
        free(form);
    }
}

static int refuse_unknown(const struct command *command, const char *const *names, const char *word)
{
    /* Only up to "=", since a value may be a secret. */
    char *option = cld_must(strndup(word, strcspn(word, "=")));
    const char *nearest = cld_nearest_word(option + strspn(option, "-"), names);
    if (nearest)
        command_wrong_use(command, "cannot use %s; did you mean --%s?", option, nearest);
    else
        command_wrong_use(command, "unknown option %s", option);
    free(option);
    return EXIT_WRONG_USE;
}

static bool is_listed(const char *name, const char *const *names)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

static void parse(cld_list *words, const struct command *command,
                  const struct command_option *options, bool only_leading, int argc, char **argv)
{
    struct option known[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    const char *names[MAX_OPTIONS + 1] = {0};
    char letters[sizeof "+:hJ:"];
    const struct command_option *lettered = NULL; /* No command has more than one. */
    for (int i = 0, count = 0; options[i].name; i++) {
        assert(i < MAX_OPTIONS);
        if (options[i].is_letter) {
            lettered = &options[i];
            continue;
        }
        names[count++] = options[i].name;
        known[count] =
            (struct option){options[i].name, options[i].argument ? required_argument : no_argument,
                            NULL, FIRST_OPTION + i};
    }
    snprintf(letters, sizeof letters, "%s:h%.1s%s", only_leading ? "+" : "",
             lettered ? lettered->name : "", lettered ? ":" : "");
    for (int found; (found = getopt_long(argc, argv, letters, known, NULL)) != -1;) {
        if (lettered && found == lettered->name[0])
            found = FIRST_OPTION + (int)(lettered - options);
        if (found == 'h') {
            print_help(command, options);
            exit(EXIT_FINE);
        }
        if (found == ':')
            exit(command_wrong_use(command, "%s needs a value", argv[optind - 1]));
        if (found < FIRST_OPTION && optopt > 0 && optopt < FIRST_OPTION)
            exit(command_wrong_use(command, "unknown option -%c; options begin with --%s", optopt,
                                   lettered ? ", and those for java with -J, as in -J-Xmx2g" : ""));
        if (found < FIRST_OPTION)
            exit(refuse_unknown(command, names, argv[optind - 1]));
        const struct command_option *option = &options[found - FIRST_OPTION];
        /* As when a script's variable is empty. "--data=--x" still names such a folder. */
        if (option->argument && optarg == argv[optind - 1] && cld_starts_with(optarg, "--") &&
            (!option->takes_options || is_listed(optarg + 2, names)))
            exit(command_wrong_use(command, "--%s needs a value", option->name));
        if (option->value)
            *option->value = optarg;
        else if (option->values)
            cld_list_add(option->values, optarg);
        else
            *option->is_set = true;
    }
    for (int i = optind; i < argc; i++)
        cld_list_add(words, argv[i]);
}

void command_parse(cld_list *words, const struct command *command,
                   const struct command_option *options, int argc, char **argv)
{
    parse(words, command, options, false, argc, argv);
}

void command_parse_leading(cld_list *words, const struct command *command,
                           const struct command_option *options, int argc, char **argv)
{
    parse(words, command, options, true, argc, argv);
}

int command_wrong_use(const struct command *command, const char *format, ...)
{
    char text[1200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    log_line("classd", "%s", text);
    fprintf(stderr, "Usage: classd %s %s\nSee: classd %s --help\n", command->name,
            command->synopsis, command->name);
    return EXIT_WRONG_USE;
}

int command_failed(const cld_error *err)
{
    log_line("classd", "%s", err->message);
    return EXIT_FAILED;
}

void print_json(const json_t *json)
{
    json_dumpf(json, stdout, JSON_INDENT(2));
    putchar('\n');
}

const char *text_at(const json_t *object, const char *key)
{
    const char *text = cld_json_text_at(object, key);
    return text ? text : "";
}

long long number_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}
