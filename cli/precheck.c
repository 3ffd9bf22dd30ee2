#include "cli/precheck.h"

#include "cli/command.h"
#include "cli/findings.h"
#include "client/download.h"

static cld_status pass(const cld_snapshot *snapshot, const cld_check_options *options,
                       cld_error *err)
{
    json_t *report = NULL;
    CLD_TRY(cld_check(&report, snapshot, options, err));
    json_t *findings = json_object_get(report, "findings");
    size_t errors = (size_t)number_at(report, "errors");
    while (json_array_size(findings) > errors)
        json_array_remove(findings, json_array_size(findings) - 1);
    print_findings(stderr, findings, false);
    json_decref(report);
    if (errors == 0)
        return CLD_OK;
    return cld_fail(err, CLD_CONFLICT,
                    "the check against %s found %zu error%s, so nothing is published",
                    options->jdk_home, errors, errors == 1 ? "" : "s");
}

static bool has_jdk(const cld_description *description)
{
    return cld_loader_spec_jdk_count(&description->loaders[CLD_BOOTSTRAP]) > 0;
}

static cld_status check_patched(struct precheck *out, struct remote *remote,
                                const struct proposal *proposal, const cld_check_options *options,
                                cld_error *err)
{
    cld_description description = {0};
    cld_snapshot *snapshot = NULL;
    cld_status status = download_description(&description, &out->base, remote, err);
    if (status == CLD_OK || status == CLD_NOT_FOUND)
        status = cld_description_patch(&description, proposal->loader, proposal->body, err);
    if (status == CLD_OK)
        status = cld_description_settle(&description, err);
    out->is_done = status == CLD_OK && !has_jdk(&description);
    if (out->is_done)
        status = download_and_build(&snapshot, &description, remote, proposal->local->store, err);
    if (snapshot)
        status = pass(snapshot, options, err);
    cld_snapshot_release(&snapshot);
    cld_description_clear(&description);
    return status;
}

cld_status precheck(struct precheck *out, struct remote *remote, const struct proposal *proposal,
                    const cld_check_options *options, cld_error *err)
{
    *out = (struct precheck){0};
    if (!options->jdk_home || !remote_lacks_jdk(remote))
        return CLD_OK;
    if (proposal->loader)
        return check_patched(out, remote, proposal, options, err);
    out->is_done = true;
    return pass(proposal->local, options, err);
}
