#include "cli/api_command.h"
#include "cli/key_flags.h"
#include "loader/base/memory.h"

static cld_status attach(json_t **report, struct remote *remote, struct call *call,
                         const struct signer *signer, const struct release *release, cld_error *err)
{
    if (signer->insists)
        CLD_TRY(signer_check(signer, release, err));
    json_t *body = json_pack("{s:[]}", "signatures");
    sign_release(json_object_get(body, "signatures"), signer, release, remote->ns);
    char *path = cld_format("/snapshots/%s/signatures", release->id.hex);
    struct remote plain = remote_at(remote, NULL);
    call->method = "POST";
    call->path = path;
    call->body = body;
    cld_status status = remote_call(report, &plain, call, err);
    free(path);
    json_decref(body);
    return status;
}

static cld_status make(json_t **report, struct remote *remote, struct call *call,
                       const struct api_arguments *arguments, cld_error *err)
{
    struct signer signer;
    struct release release = {0};
    cld_status status = key_flags_read(&signer, arguments->own, err);
    if (status == CLD_OK && !signer.key)
        status = cld_fail(err, CLD_INVALID, "give a private key with --sign; classd key makes one");
    if (status == CLD_OK)
        status = release_fetch(&release, remote, err);
    if (status == CLD_OK)
        status = attach(report, remote, call, &signer, &release, err);
    release_clear(&release);
    signer_clear(&signer);
    return status;
}

static int run(const struct command *command, int argc, char **argv)
{
    struct key_flags keys = {0};
    const struct command_option options[] = {RESIGN_OPTIONS(keys), {0}};
    const struct api_command form = {
        .options = options, .own = &keys, .make = make, .print = print_snapshot_id};
    int status = run_api_command(command, &form, argc, argv);
    cld_list_clear(&keys.trust);
    return status;
}

const struct command sign_command = {
    "sign",
    "[OPTION]... URL[@ID | @PIN] --sign KEY",
    "Sign a snapshot that is on a server, and print its id.\n"
    "The key stays here. Without an id the server says which snapshot is meant, so give the\n"
    "whole id of the one that you have tested.",
    run,
};
