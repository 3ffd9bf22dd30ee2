/* Jars that arrive: as a blob for a publish to come, or as a whole publish. */
#include <string.h>
#include <strings.h>

#include "loader/archive/survey.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "loader/import/upload.h"
#include "loader/report/shadows.h"
#include "server/routes/slips.h"
#include "server/routes/writing.h"

static void refuse_upload(struct request *request, const char *name, const cld_error *err)
{
    const cld_draft *upload = &request->upload;
    if (err->status != CLD_CORRUPT)
        reply_error(request, err);
    else if (upload->path && cld_archive_is_cut_short(upload->fd, upload->size))
        reply_problem(request, MHD_HTTP_BAD_REQUEST,
                      "%s is cut short: it ends before its zip directory; send the whole file",
                      name);
    else
        reply_problem(request, MHD_HTTP_UNSUPPORTED_MEDIA_TYPE, "%s: %s", name, err->message);
}

bool upload_arrived_whole(struct request *request, const char *expected_digest)
{
    cld_draft *upload = &request->upload;
    cld_error err;
    if (expected_digest &&
        (!cld_is_id_prefix(expected_digest) || strlen(expected_digest) != CLD_DIGEST_LENGTH))
        reply_problem(request, MHD_HTTP_BAD_REQUEST, "a SHA-256 is 64 hex digits");
    else if (cld_draft_finish(upload, &err) != CLD_OK)
        reply_error(request, &err);
    else if (expected_digest && strcasecmp(expected_digest, upload->digest.hex) != 0)
        reply_problem(request, MHD_HTTP_UNPROCESSABLE_CONTENT,
                      "the bytes that arrived have the SHA-256 %s, not %.80s; send them again",
                      upload->digest.hex, expected_digest);
    return !request->response;
}

/* Checking is slow, so it comes before any lock. It fails with a reply. */
static cld_jar *open_upload(struct request *request, const char *name)
{
    cld_jar *jar = NULL;
    cld_error err;
    if (cld_upload_open(&jar, request->service->folder, &request->upload, &err) != CLD_OK)
        refuse_upload(request, name, &err);
    return jar;
}

static bool has_type(const struct request *request, const char *type)
{
    const char *header = request_header(request, MHD_HTTP_HEADER_CONTENT_TYPE);
    return header && cld_starts_with(header, type);
}

/* The publish that follows will not read the entries again, so this is the time to speak. */
static void check_jar(cld_list *warnings, struct request *request)
{
    cld_jar *jar = open_upload(request, "the upload");
    const cld_entry *misstated = jar ? cld_survey_misstated(jar) : NULL;
    if (misstated)
        cld_list_adopt(warnings, cld_format(CLD_MISSTATED_ENTRY, misstated->name));
    cld_jar_close(jar);
}

/* Text is a start-up list, which the publish that names it checks. */
static void check_blob(cld_list *warnings, struct request *request)
{
    if (has_type(request, "application/zstd"))
        upload_is_archive(request);
    else if (!has_type(request, "text/plain"))
        check_jar(warnings, request);
}

void put_blob(struct request *request)
{
    struct change change;
    cld_list warnings = {0};
    if (upload_arrived_whole(request, request->target.sha256))
        check_blob(&warnings, request);
    if (!request->response && prepare_change(&change, request)) {
        cld_error err;
        if (receive_blob(&change, &request->upload, &err) != CLD_OK)
            reply_error(request, &err);
        else
            reply_json(request, MHD_HTTP_CREATED,
                       json_pack("{s:s, s:I, s:o}", "sha256", request->upload.digest.hex, "size",
                                 (json_int_t)request->upload.size, "warnings",
                                 cld_json_from_list(&warnings)));
    }
    cld_list_clear(&warnings);
}

static json_t *shadows_over(const cld_loader *loader, const char *name)
{
    size_t place = 0;
    cld_error ignored;
    if (cld_loader_spec_find_source(&place, loader->spec, name, &ignored) != CLD_OK)
        return json_array();
    return cld_shadows_over(&loader->sources[place]);
}

static cld_status commit_upload(struct request *request, struct publication *publication,
                                const cld_jar *jar, const char *replaces, cld_error *err)
{
    const struct target *target = &request->target;
    cld_loader_spec *loader;
    CLD_TRY(publication_start_from_base(publication, err));
    warn_of_new_loader(publication, target->loader);
    warn_of_old_base(publication, NULL, NULL);
    CLD_TRY(cld_description_loader(&loader, &publication->description, target->loader, err));
    if (cld_import_upload(&publication->import, loader, target->name, replaces, &request->upload,
                          jar, err) == CLD_OK)
        return commit_requested(request, publication, err);
    refuse_upload(request, target->name, err);
    return cld_failed(err->status);
}

static void publish_upload(struct request *request, struct publication *publication,
                           const cld_jar *jar, const char *replaces)
{
    const struct target *target = &request->target;
    cld_error err;
    cld_status status;
    change_begin(&publication->change);
    while (publication_attempt(publication, &status, &err))
        status = commit_upload(request, publication, jar, replaces, &err);
    if (status == CLD_OK) {
        json_t *report = publication_report(publication);
        const cld_loader *published = cld_snapshot_loader(publication->snapshot, target->loader);
        json_object_set_new(report, "shadowed_by", shadows_over(published, target->name));
        reply_changed(request, &publication->change, report);
    } else if (!request->response) {
        reply_error(request, &err);
    }
    publication_end(publication);
}

void put_source(struct request *request)
{
    const char *replaces = NULL, *digest = NULL;
    if (!request_argument(&replaces, request, "replaces") ||
        !request_argument(&digest, request, "sha256"))
        return;
    struct publication publication = {0};
    cld_jar *jar =
        upload_arrived_whole(request, digest) ? open_upload(request, request->target.name) : NULL;
    if (jar && prepare_change(&publication.change, request))
        publish_upload(request, &publication, jar, replaces);
    cld_jar_close(jar);
}
