/* Start-up archives: attaching them, removing them, and saying which a snapshot has. */
#include "loader/base/memory.h"
#include "server/namespace/attached_archives.h"
#include "server/routes/writing.h"

void reply_archives(struct request *request)
{
    cld_archive_list archives;
    archives_of(&archives, request->ns, &request->snapshot->id);
    if (archives.count == 0)
        return;
    char *header = cld_archive_list_render(&archives);
    reply_header(request, CLD_ARCHIVES_HEADER, header);
    free(header);
}

json_t *archives_to_json(struct namespace *ns, const cld_digest *id)
{
    cld_archive_list archives;
    archives_of(&archives, ns, id);
    json_t *list = cld_archive_list_to_json(&archives);
    for (size_t i = 0; i < archives.count; i++)
        json_object_set_new(json_array_get(list, i), "signed_by",
                            signers_to_json(ns, id, archives.items[i].name));
    return list;
}

bool upload_is_archive(struct request *request)
{
    cld_error err;
    cld_status status = archive_check_file(request->upload.fd, request->upload.size, &err);
    if (status != CLD_OK)
        reply_problem(request,
                      status == CLD_TOO_LARGE ? MHD_HTTP_CONTENT_TOO_LARGE
                                              : MHD_HTTP_UNSUPPORTED_MEDIA_TYPE,
                      "%s", err.message);
    return status == CLD_OK;
}

static void report(struct request *request, const cld_digest *id, json_t *more)
{
    json_t *body = json_pack("{s:s, s:s, s:o}", "name", request->ns->name, "snapshot", id->hex,
                             "archives", archives_to_json(request->ns, id));
    json_object_update_new(body, more);
    reply_json(request, MHD_HTTP_OK, body);
}

void put_archive(struct request *request)
{
    const char *name = request->target.name, *digest = NULL;
    struct change change;
    cld_digest id;
    cld_error err;
    cld_status status = cld_check_archive_name(name, &err);
    if (status != CLD_OK) {
        reply_error(request, &err);
        return;
    }
    if (!read_snapshot_id(&id, request) || !request_argument(&digest, request, "digest") ||
        !upload_arrived_whole(request, digest) || !upload_is_archive(request) ||
        !prepare_change(&change, request))
        return;
    change_begin(&change);
    while (change_attempt(&change, &status, &err))
        status = change_attach_archive(&change, &id, name, &request->upload, &err);
    if (status == CLD_OK)
        report(request, &id, json_object());
    else
        reply_error(request, &err);
    change_end(&change);
}

void delete_archives(struct request *request)
{
    struct change change;
    cld_digest id;
    if (!read_snapshot_id(&id, request) || !prepare_change(&change, request))
        return;
    size_t removed = 0;
    cld_error err;
    cld_status status;
    change_begin(&change);
    while (change_attempt(&change, &status, &err))
        status = change_remove_archives(&removed, &change, &id, &err);
    if (status == CLD_OK)
        report(request, &id, json_pack("{s:I}", "removed", (json_int_t)removed));
    else
        reply_error(request, &err);
    change_end(&change);
}
