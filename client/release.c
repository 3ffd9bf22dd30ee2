#include "client/release.h"

#include <strings.h>

#include "client/download.h"
#include "loader/base/memory.h"
#include "loader/format/names.h"

static size_t count_signers(const json_t *signed_thing)
{
    return json_array_size(json_object_get(signed_thing, "signed_by"));
}

static cld_status read_status(struct release *release, const json_t *status, cld_error *err)
{
    if (!cld_digest_parse(&release->id, cld_json_text_at(status, "snapshot")))
        return cld_fail(err, CLD_IO, "that is not classd's answer; check the URL");
    release->revision = (uint64_t)json_integer_value(json_object_get(status, "revision"));
    const json_t *archives = json_object_get(status, "archives");
    release->signatures_made = count_signers(status);
    for (size_t i = 0; i < json_array_size(archives); i++)
        release->signatures_made += count_signers(json_array_get(archives, i));
    return cld_archive_list_from_json(&release->archives, archives, err);
}

/* The id that was typed is all that a signer has to go by, so the server is held to it. */
static cld_status check_answer(const struct remote *remote, const char *wanted,
                               const cld_digest *given, cld_error *err)
{
    if (strncasecmp(wanted, given->hex, strlen(wanted)) == 0)
        return CLD_OK;
    return cld_fail(err, CLD_CORRUPT, "%s was asked for snapshot %.12s, and gave %.12s",
                    remote->server, wanted, given->hex);
}

static cld_status fetch_by_id(struct release *release, const struct remote *remote, cld_error *err)
{
    if (remote->selector && !cld_pin_in(remote->selector))
        CLD_TRY(check_answer(remote, remote->selector, &release->id, err));
    struct remote by_id = remote_at(remote, release->id.hex);
    cld_digest described;
    CLD_TRY(download_description(&release->description, &described, &by_id, err));
    CLD_TRY(check_answer(remote, release->id.hex, &described, err));
    json_t *answer = NULL;
    if (release->signatures_made > 0)
        CLD_TRY(remote_call(&answer, &by_id,
                            &(struct call){.path = "/_signatures", .is_view = true}, err));
    json_array_extend(release->signatures, json_object_get(answer, "signatures"));
    json_decref(answer);
    return CLD_OK;
}

cld_status release_fetch(struct release *out, struct remote *remote, cld_error *err)
{
    json_t *answer = NULL;
    CLD_TRY(remote_call(&answer, remote, &(struct call){0}, err));
    *out = (struct release){.ns = remote->ns, .signatures = json_array()};
    cld_status status = read_status(out, answer, err);
    json_decref(answer);
    if (status == CLD_OK)
        status = fetch_by_id(out, remote, err);
    if (status != CLD_OK)
        release_clear(out);
    return status;
}

void release_clear(struct release *release)
{
    cld_description_clear(&release->description);
    json_decref(release->signatures);
    *release = (struct release){0};
}
