#include "client/start/arguments.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/cache/part.h"
#include "loader/base/file.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/jvm_options.h"

static char *joined(const char *tree, const cld_list *paths)
{
    cld_buffer text = {0};
    for (size_t i = 0; i < paths->count; i++)
        cld_buffer_printf(&text, "%s%s/%s", i ? ":" : "", tree, paths->items[i]);
    return cld_buffer_take_text(&text);
}

/* Lends the first of the names that is among the options, with or without a value; or NULL. */
static const char *find_option(const cld_list *options, const char *const *names)
{
    for (; *names; names++)
        for (size_t i = 0; i < options->count; i++)
            if (cld_starts_with(options->items[i], *names) &&
                strcspn(options->items[i], "=") == strlen(*names))
                return *names;
    return NULL;
}

static bool awaits_value(const char *option)
{
    return strcmp(option, "-p") == 0 || (cld_starts_with(option, "--") && !strchr(option, '='));
}

cld_status arguments_check_user_options(const cld_list *options, cld_error *err)
{
    const char *rival = find_option(
        options, (const char *const[]){"-cp", "-classpath", "--class-path", "-Djava.class.path",
                                       "-jar", "-m", "--module", "--source", NULL});
    if (rival)
        return cld_fail(err, CLD_INVALID,
                        "-J%s would replace the snapshot; publish the jars, or use --main", rival);
    for (size_t i = 0; i < options->count; i++) {
        char first = options->items[i][0];
        if (first != '-' && first != '@' && !(i > 0 && awaits_value(options->items[i - 1])))
            return cld_fail(err, CLD_INVALID, "-J needs an option of java, as in -J-Xmx2g");
    }
    return CLD_OK;
}

/* Without a root, java would resolve nothing on the module path. */
static void add_modules(cld_list *out, const cld_list *options, const struct arguments *arguments,
                        const char *module)
{
    const struct plan *plan = arguments->plan;
    if (module && plan->main_class)
        cld_list_adopt(out, cld_format("--add-modules=%.*s", (int)strcspn(module, "/"), module));
    if (plan->module_path.count == 0)
        return;
    if (!module && !find_option(options, (const char *const[]){"--add-modules", NULL}))
        cld_list_add(out, "--add-modules=ALL-MODULE-PATH");
    cld_list_add(out, "-p");
    cld_list_adopt(out, joined(arguments->tree, &plan->module_path));
}

static void add_start(cld_list *out, const struct arguments *arguments, const char *module)
{
    const struct plan *plan = arguments->plan;
    if (plan->jar) {
        cld_list_add(out, "-jar");
        cld_list_adopt(out, cld_path_join(arguments->tree, plan->jar));
        return;
    }
    /* Without -cp, CLASSPATH would count. An empty one means the working folder, except with -m. */
    cld_list_add(out, "-cp");
    cld_list_adopt(out, plan->class_path.count == 0 && plan->main_class
                            ? cld_path_join(arguments->tree, "nothing")
                            : joined(arguments->tree, &plan->class_path));
    if (!plan->main_class)
        cld_list_add(out, "-m");
    cld_list_add(out, plan->main_class ? plan->main_class : module);
}

cld_status arguments_add(cld_list *out, cld_list *program, const struct arguments *arguments,
                         cld_error *err)
{
    const struct plan *plan = arguments->plan;
    const char *separator = strpbrk(arguments->tree, plan->agents.count ? ":=" : ":");
    if (separator)
        return cld_fail(err, CLD_INVALID,
                        "java would split the path %s at its \"%c\"; name another --cache",
                        arguments->tree, *separator);
    if (plan->module_path.count > 0 &&
        find_option(arguments->user_options, (const char *const[]){"-p", "--module-path", NULL}))
        return cld_fail(err, CLD_INVALID,
                        "java takes one module path, and the snapshot has its own; publish your "
                        "modules with it, or use -J--upgrade-module-path");

    for (size_t i = 0; i < arguments->lineage->loader_count; i++)
        cld_list_add_all(out, &arguments->lineage->loaders[i].jvm_options);
    cld_list_adopt(out, cld_format("-Dclassd.namespace=%s", arguments->ns));
    cld_list_adopt(out, cld_format("-Dclassd.snapshot=%s", arguments->snapshot->hex));
    for (size_t i = 0; i < plan->boot_class_path.count; i++)
        cld_list_adopt(out, cld_format("-Xbootclasspath/a:%s/%s", arguments->tree,
                                       plan->boot_class_path.items[i]));
    for (size_t i = 0; i < plan->agents.count; i++)
        cld_list_adopt(out, cld_format("-javaagent:%s/%s", arguments->tree, plan->agents.items[i]));
    cld_list_add_all(out, arguments->user_options);

    const char *module = cld_description_find(arguments->lineage, arguments->loader)->module;
    add_modules(program, out, arguments, module);
    add_start(program, arguments, module);
    return CLD_OK;
}

static bool needs_quotes(const char *word)
{
    for (const char *at = word; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("_./:=+-", *at))
            return true;
    return !*word;
}

static void append_for_java(cld_buffer *out, const char *word)
{
    static const char special[] = "\\\"\n\r", escaped[] = "\\\"nr";
    const char *quote = needs_quotes(word) ? "\"" : "";
    cld_buffer_append_text(out, quote);
    for (const char *at = word; *at; at++) {
        const char *found = strchr(special, *at);
        cld_buffer_printf(out, found ? "\\%c" : "%c", found ? escaped[found - special] : *at);
    }
    cld_buffer_printf(out, "%s\n", quote);
}

static cld_status write_through(const char *path, const cld_buffer *text, cld_error *err)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (fd < 0)
        return cld_fail_errno(err, "cannot write %s", path);
    cld_status status = cld_file_write_all(fd, text->data, text->size, err);
    close(fd);
    return status == CLD_OK ? CLD_OK : cld_fail_in(err, "%s", path);
}

cld_status arguments_write_file(const char *path, const cld_list *words, cld_error *err)
{
    cld_buffer text = {0};
    for (size_t i = 0; i < words->count; i++)
        append_for_java(&text, words->items[i]);
    char *folder = cld_path_directory(path);
    struct stat file;
    cld_status status;
    if (stat(folder, &file) != 0)
        status = cld_fail_errno(err, "cannot write %s", path);
    else if (lstat(path, &file) == 0 && !S_ISREG(file.st_mode))
        status = write_through(path, &text, err);
    else
        status = put_file(path, text.data, text.size, err);
    free(folder);
    cld_buffer_clear(&text);
    return status;
}

static size_t public_length(const char *word)
{
    return word[0] == '-' && !cld_starts_with(word, "-Dclassd.")
               ? cld_jvm_option_public_length(word)
               : strlen(word);
}

char *arguments_describe(const cld_list *words)
{
    cld_buffer text = {0};
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i], *quote = needs_quotes(word) ? "'" : "";
        size_t length = public_length(word);
        cld_buffer_printf(&text, "%s%s", i ? " " : "", quote);
        for (const char *at = word; at < word + length; at++)
            cld_buffer_printf(&text, *at == '\'' ? "'\\%c'" : "%c", *at);
        cld_buffer_printf(&text, "%s%s", word[length] ? "***" : "", quote);
    }
    return cld_buffer_take_text(&text);
}
