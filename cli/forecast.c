#include "cli/forecast.h"

#include <inttypes.h>

#include "cli/command.h"
#include "cli/findings.h"
#include "client/download.h"
#include "loader/pack/build.h"

static cld_status apply_patch(cld_description *description, const struct proposal *proposal,
                              cld_error *err)
{
    CLD_TRY(cld_description_patch(description, proposal->loader, proposal->body, err));
    return cld_description_settle(description, err);
}

static cld_status fetch_base(struct forecast *forecast, struct remote *remote, cld_error *err)
{
    cld_status status = release_fetch(&forecast->base, remote, err);
    forecast->is_new_ref = status == CLD_NOT_FOUND;
    struct remote current = remote_at(remote, NULL);
    if (forecast->is_new_ref && cld_pin_in(remote->selector))
        status = release_fetch(&forecast->base, &current, err);
    snprintf(forecast->revision, sizeof forecast->revision, "%" PRIu64, forecast->base.revision);
    return status == CLD_NOT_FOUND ? CLD_OK : status;
}

cld_status forecast_open(struct forecast *out, struct remote *remote,
                         const struct proposal *proposal, cld_error *err)
{
    *out = (struct forecast){.proposal = proposal};
    if (!proposal->loader)
        return CLD_OK;
    CLD_TRY(fetch_base(out, remote, err));
    cld_description result = out->base.description;
    out->base.description = (cld_description){0};
    cld_status status = apply_patch(&result, proposal, err);
    if (status == CLD_OK) {
        out->text = cld_description_render(&result);
        out->has_jdk = cld_loader_spec_jdk_count(&result.loaders[CLD_BOOTSTRAP]) > 0;
    }
    cld_description_clear(&result);
    return status;
}

void forecast_clear(struct forecast *forecast)
{
    release_clear(&forecast->base);
    cld_bytes_release(&forecast->text);
}

void forecast_set_condition(struct call *call, const struct forecast *forecast)
{
    if (*forecast->base.id.hex)
        call->if_match = forecast->is_new_ref ? forecast->revision : forecast->base.id.hex;
    else
        call->only_creates = forecast->is_new_ref;
}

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

cld_status forecast_check(const struct forecast *forecast, struct remote *remote,
                          const cld_check_options *options, cld_error *err)
{
    const struct proposal *proposal = forecast->proposal;
    if (!proposal->loader)
        return pass(proposal->local, options, err);
    cld_description result = {0};
    cld_snapshot *snapshot = NULL;
    struct remote plain = remote_at(remote, NULL);
    cld_status status =
        cld_description_parse(&result, forecast->text->data, forecast->text->size, err);
    if (status == CLD_OK)
        status = download_and_build(&snapshot, &result, &plain, proposal->local->store, err);
    if (status == CLD_OK)
        status = pass(snapshot, options, err);
    cld_snapshot_release(&snapshot);
    cld_description_clear(&result);
    return status;
}

/* Otherwise a server could have its own jar signed, by putting it into the base. */
static cld_status check_inheritance(const struct forecast *forecast, const cld_description *result,
                                    const struct signer *signer, cld_error *err)
{
    cld_description alone = {0};
    bool keeps_nothing = apply_patch(&alone, forecast->proposal, err) == CLD_OK &&
                         cld_description_equal(&alone, result);
    cld_description_clear(&alone);
    if (keeps_nothing || signer_check(signer, &forecast->base, err) == CLD_OK)
        return CLD_OK;
    return cld_fail(err, CLD_CONFLICT,
                    "this publish keeps loaders or settings of snapshot %.12s, which this key has "
                    "not signed; sign that one first, name its signer's key with --trust, or "
                    "publish the whole hierarchy with --config",
                    forecast->base.id.hex);
}

static bool has_startup_list(const cld_description *description)
{
    for (size_t i = 0; i < description->loader_count; i++)
        if (description->loaders[i].startup.list.size > 0)
            return true;
    return false;
}

/* An id covers the start-up packs, and only for those must the jars be here. */
static cld_status build_for_id(cld_digest *id, cld_description *description, struct remote *remote,
                               cld_store *store, cld_error *err)
{
    struct remote plain = remote_at(remote, NULL);
    cld_snapshot *snapshot = NULL;
    CLD_TRY(download_needs(store, &plain, description, err));
    CLD_TRY(cld_snapshot_build(&snapshot, description, store, err));
    *id = snapshot->id;
    cld_snapshot_release(&snapshot);
    return CLD_OK;
}

cld_status forecast_sign(json_t **signature, const struct forecast *forecast, struct remote *remote,
                         const struct signer *signer, cld_error *err)
{
    const struct proposal *proposal = forecast->proposal;
    cld_statement statement = {.ns = remote->ns, .snapshot = proposal->local->id};
    if (proposal->loader) {
        cld_description result = {0};
        cld_status status =
            cld_description_parse(&result, forecast->text->data, forecast->text->size, err);
        if (status == CLD_OK)
            status = check_inheritance(forecast, &result, signer, err);
        statement.snapshot = cld_digest_of(forecast->text->data, forecast->text->size);
        if (status == CLD_OK && has_startup_list(&result))
            status =
                build_for_id(&statement.snapshot, &result, remote, proposal->local->store, err);
        cld_description_clear(&result);
        CLD_TRY(status);
    }
    *signature = cld_signature_make(signer->key, &statement);
    return CLD_OK;
}
