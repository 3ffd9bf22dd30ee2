#include <string.h>

#include "cli/command.h"
#include "cli/findings.h"
#include "cli/local.h"
#include "client/remote.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/format/printed_name.h"
#include "loader/report/question.h"
#include "server/runtime/installed_jdk.h"
#include "server/runtime/log.h"

enum {
    MAX_SENT_BYTES = 2048
};

/* Whom to ask: a server, or a snapshot built here. */
struct oracle {
    struct remote remote;
    struct local local;
    const char *loader;
    uint64_t java;
};

static cld_status ask_server(json_t **out, struct oracle *oracle, const char *name, cld_error *err)
{
    cld_buffer path = {0};
    cld_buffer_append_text(&path, "/loaders/");
    cld_percent_encode(&path, oracle->loader, ";=%");
    if (oracle->java)
        cld_buffer_printf(&path, ";java=%u", (unsigned)oracle->java);
    cld_buffer_append_text(&path, "/explain?q=");
    cld_percent_encode(&path, name, "/");
    cld_status status = remote_call(out, &oracle->remote, &(struct call){.path = path.data}, err);
    cld_buffer_clear(&path);
    return status;
}

/* A stack trace can be longer than a request may be. */
static cld_status ask_server_briefly(json_t **out, struct oracle *oracle, const char *text,
                                     cld_error *err)
{
    char *name = strlen(text) > MAX_SENT_BYTES ? cld_class_named_in(text) : NULL;
    cld_status status = ask_server(out, oracle, name ? name : text, err);
    if (status == CLD_OK && name)
        cld_add_failure(*out, text);
    free(name);
    return status;
}

static cld_status ask(json_t **out, struct oracle *oracle, const char *name, cld_error *err)
{
    if (!oracle->local.snapshot)
        return ask_server_briefly(out, oracle, name, err);
    const cld_loader *loader;
    CLD_TRY(cld_snapshot_require_loader(&loader, oracle->local.snapshot, oracle->loader, err));
    char *jdk_home = installed_jdk_home();
    cld_platform *jdk = NULL;
    cld_error check_reports_it;
    if (jdk_home)
        cld_platform_open(&jdk, jdk_home, cld_store_folder(loader->snapshot->store)->cache,
                          &check_reports_it);
    cld_query query = {.name = name, .java = (unsigned)oracle->java};
    *out = cld_answer(loader, &(cld_question){query, CLD_ASKS_FOR_EITHER, jdk});
    cld_platform_close(jdk);
    free(jdk_home);
    return CLD_OK;
}

static bool is_set(const json_t *report, const char *key)
{
    return json_is_true(json_object_get(report, key));
}

static void print_steps(const json_t *report)
{
    size_t i, width = 0;
    const json_t *steps = json_object_get(report, "steps"), *step;
    json_array_foreach (steps, i, step)
        width = CLD_MAX(width, strlen(text_at(step, "loader")));
    print_line(stdout, "%s", "");
    json_array_foreach (steps, i, step)
        print_line(stdout, "  %-*s  %s", (int)width, text_at(step, "loader"),
                   text_at(step, "detail"));
}

static void print_report(const json_t *report)
{
    if (is_set(report, "found"))
        print_line(stdout, "%s comes from %s%s in %s, as %s", text_at(report, "name"),
                   is_set(report, "jdk") ? "the JDK's " : "", source_label_at(report),
                   text_at(report, "loader"), text_at(report, "entry"));
    else
        print_line(stdout, "%s is not found by %s, which looked for %s", text_at(report, "name"),
                   text_at(report, "asked"), text_at(report, "resource"));
    print_steps(report);

    size_t i;
    const json_t *item;
    json_array_foreach (json_object_get(report, "shadowed"), i, item) {
        if (i == 0)
            puts(is_set(report, "joined") ? "\nJoined to it in the class view:" : "\nShadowed:");
        print_line(stdout, "  %s in %s: %s", source_label_at(item), text_at(item, "loader"),
                   is_set(item, "identical") ? "identical bytes" : "different bytes");
    }
    json_array_foreach (json_object_get(report, "near"), i, item) {
        if (i == 0)
            puts("\nNear matches:");
        print_line(stdout, "  %s from %s in %s: %s", text_at(item, "resource"),
                   source_label_at(item), text_at(item, "loader"), text_at(item, "detail"));
    }
    if (is_set(report, "versioned") && !json_is_integer(json_object_get(report, "java")))
        puts("\nThe answer depends on the Java version; choose one with --java N.");
}

struct arguments {
    const char *name;
    struct bare_loader bare;
    const char *file;
    const char *ns;
    const char *java;
    bool as_json;
};

static cld_status consult(struct oracle *oracle, const struct arguments *arguments, cld_error *err)
{
    const cld_list *target = &arguments->bare.sources;
    if (target->count == 1 && is_url(target->items[0]))
        CLD_TRY(remote_open_namespace(&oracle->remote, target->items[0], err));
    else
        CLD_TRY(local_open(&oracle->local, &arguments->bare, arguments->file, arguments->ns, err));
    oracle->loader = arguments->bare.name ? arguments->bare.name : oracle->remote.loader;
    if (!oracle->loader)
        oracle->loader = "app";
    return CLD_OK;
}

static int explain(const struct command *command, const struct arguments *arguments)
{
    struct oracle oracle = {0};
    if (!*arguments->name)
        return command_wrong_use(command, "give a name, and then sources, a URL or --config FILE");
    const char *misuse = target_misuse(&arguments->bare, arguments->file, arguments->ns);
    if (misuse)
        return command_wrong_use(command, "%s", misuse);
    if (arguments->java && !cld_parse_number(&oracle.java, arguments->java, CLD_MAX_JAVA))
        return command_wrong_use(command, "--java takes a major version, like 17");

    json_t *report = NULL;
    cld_error err;
    int status;
    if (consult(&oracle, arguments, &err) != CLD_OK ||
        ask(&report, &oracle, arguments->name, &err) != CLD_OK) {
        status = command_failed(&err);
    } else {
        (arguments->as_json ? print_json : print_report)(report);
        status = is_set(report, "found") ? EXIT_FINE : EXIT_FAILED;
    }
    json_decref(report);
    remote_close(&oracle.remote);
    local_close(&oracle.local);
    return status;
}

static int run(const struct command *command, int argc, char **argv)
{
    struct arguments arguments = {.name = ""};
    const struct command_option options[] = {
        {"config", "FILE", "take the hierarchy from this file", .value = &arguments.file},
        {"namespace", "NAME", "if the file has several", .value = &arguments.ns},
        {"loader", "NAME", "the loader to ask; default app", .value = &arguments.bare.name},
        START_OPTIONS(arguments.bare),
        {"java", "N", "pick multi-release entries for Java N", .value = &arguments.java},
        {"json", NULL, "report as JSON", .is_set = &arguments.as_json},
        {0},
    };
    cld_list words = {0};
    command_parse(&words, command, options, argc, argv);
    if (words.count > 0)
        arguments.name = words.items[0];
    for (size_t i = 1; i < words.count; i++)
        cld_list_add(&arguments.bare.sources, words.items[i]);
    int status = explain(command, &arguments);
    bare_loader_clear(&arguments.bare);
    cld_list_clear(&words);
    return status;
}

const struct command explain_command = {
    "explain",
    "[OPTION]... NAME (SOURCE... | URL | --config FILE)",
    "Show how a class or resource resolves, or why it does not.\n"
    "NAME is like com.acme.Cart or META-INF/LICENSE, or is a line of a JVM's error or\n"
    "stack trace. URL is like http://host:8083/ns/shop/app.",
    run,
};
