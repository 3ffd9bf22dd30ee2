#include "cli/maintenance.h"

#include "client/remote.h"
#include "loader/base/memory.h"
#include "server/namespace/sync.h"
#include "server/runtime/log.h"

static void add_report(json_t *reports, const char *name, json_t *report, const cld_error *err)
{
    if (!report)
        report = json_pack("{s:b, s:o}", "ok", false, "error", cld_json_from_text(err->message));
    json_object_set_new(report, "name", cld_json_from_text(name));
    json_array_append_new(reports, report);
}

static cld_status list_remote(cld_list *names, struct remote *remote, cld_error *err)
{
    if (remote->ns) {
        cld_list_add(names, remote->ns);
        return CLD_OK;
    }
    if (!remote->token)
        return cld_fail(err, CLD_INVALID, "this needs a token that can publish; set CLASSD_TOKEN");
    json_t *list = NULL;
    CLD_TRY(remote_call(&list, remote, &(struct call){0}, err));
    static const char *const kinds[] = {"namespaces", "staged", "retired", "unreadable"};
    cld_status status = CLD_OK;
    for (size_t i = 0; status == CLD_OK && i < CLD_COUNT_OF(kinds); i++)
        status = cld_json_read_list(names, list, kinds[i], err);
    json_decref(list);
    return status;
}

static cld_status do_remote(json_t *reports, const char *url, const struct maintenance *maintenance,
                            cld_error *err)
{
    struct remote remote = {0};
    CLD_TRY(remote_open(&remote, url, err));
    cld_list names = {0};
    cld_status status = list_remote(&names, &remote, err);
    char *path =
        cld_format("%s%s", maintenance->remote_path, maintenance->dry_run ? "?dry_run=true" : "");
    for (size_t i = 0; status == CLD_OK && i < names.count; i++) {
        json_t *report = NULL;
        free(remote.ns);
        remote.ns = cld_copy_text(names.items[i]);
        remote_call(&report, &remote, &(struct call){.method = "POST", .path = path}, err);
        add_report(reports, names.items[i], report, err);
    }
    free(path);
    cld_list_clear(&names);
    remote_close(&remote);
    return status;
}

static cld_status do_folder(json_t *reports, const struct settings *settings,
                            const struct maintenance *maintenance, cld_error *err)
{
    if (settings->store)
        return cld_fail(err, CLD_INVALID,
                        "a bucket is looked after through its replicas; give the URL of one");
    if (!settings->data)
        return cld_fail(err, CLD_INVALID,
                        "give a URL, --data DIR, or a --config FILE with \"data\"");
    if (!cld_is_data_folder(settings->data))
        return cld_fail(err, CLD_NOT_FOUND, "%s is not a data folder of classd", settings->data);
    cld_folder *folder = NULL;
    if (cld_folder_open(&folder, settings->data, 0, err) == CLD_CONFLICT)
        return cld_fail(err, CLD_CONFLICT, "another classd is using %s; give its URL instead",
                        settings->data);
    if (!folder)
        return cld_failed(err->status);

    cld_list names = {0};
    cld_status status = cld_folder_list(&names, folder, err);
    for (size_t i = 0; i < names.count; i++) {
        json_t *report = NULL;
        struct namespace *ns = namespace_new(folder, NULL, names.items[i]);
        sync_restore(ns, err); /* What fails here fails again, and is reported, below. */
        maintenance->at_rest(&report, ns, maintenance, settings, err);
        add_report(reports, ns->name, report, err);
        namespace_free(ns);
    }
    cld_list_clear(&names);
    cld_folder_close(folder);
    return status;
}

static cld_status do_all(json_t *reports, const struct maintenance *maintenance, cld_error *err)
{
    const struct invocation *invocation = &maintenance->invocation;
    bool has_local_options = invocation->file != NULL;
    for (size_t i = 0; i < SETTING_COUNT; i++)
        has_local_options |= invocation->flags[i] != NULL;
    if (invocation->bare.sources.count > 1 || (invocation->bare.sources.count && has_local_options))
        return cld_fail(err, CLD_INVALID,
                        "give one URL, whose server has its own settings; or none");
    if (invocation->bare.sources.count && !is_url(invocation->bare.sources.items[0]))
        return cld_fail(err, CLD_INVALID,
                        "a URL begins with http:// or https://; for a folder, write --data DIR");
    if (invocation->bare.sources.count)
        return do_remote(reports, invocation->bare.sources.items[0], maintenance, err);

    struct config config;
    CLD_TRY(config_load(&config, invocation, err));
    cld_status status = do_folder(reports, &config.settings, maintenance, err);
    config_clear(&config);
    return status;
}

static int print_reports(json_t *reports, const struct maintenance *maintenance)
{
    int status = EXIT_FINE;
    size_t i;
    json_t *report;
    json_array_foreach (reports, i, report) {
        if (json_is_false(json_object_get(report, "ok")))
            status = EXIT_FAILED;
        if (json_object_get(report, "error"))
            log_line("classd", "%s: %s", text_at(report, "name"), text_at(report, "error"));
        else if (!maintenance->as_json)
            maintenance->print(report);
    }
    json_t *whole = json_pack("{s:O}", "namespaces", reports);
    if (maintenance->as_json)
        print_json(whole);
    else if (json_array_size(reports) == 0)
        puts("No namespaces.");
    json_decref(whole);
    return status;
}

int run_maintenance(const struct command *command, struct maintenance *maintenance,
                    const struct command_option *options, int argc, char **argv)
{
    command_parse(&maintenance->invocation.bare.sources, command, options, argc, argv);
    json_t *reports = json_array();
    cld_error err;
    cld_status outcome = do_all(reports, maintenance, &err);
    int status;
    if (outcome == CLD_OK)
        status = print_reports(reports, maintenance);
    else if (outcome == CLD_INVALID && !maintenance->invocation.file)
        status = command_wrong_use(command, "%s", err.message);
    else
        status = command_failed(&err);
    json_decref(reports);
    cld_list_clear(&maintenance->invocation.bare.sources);
    return status;
}
