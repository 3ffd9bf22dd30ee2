/* Publishing by description: a whole hierarchy, an edit of one, or a promotion. */
#include <string.h>

#include "loader/base/memory.h"
#include "server/routes/slips.h"
#include "server/routes/writing.h"

typedef cld_status editor(struct publication *publication, struct request *request, cld_error *err);

/* `promotion` may be NULL. */
static void publish_with(struct request *request, editor *edit, const struct promotion *promotion)
{
    struct publication publication = {.promotion = promotion};
    if (!prepare_change(&publication.change, request))
        return;
    cld_error err;
    cld_status status;
    change_begin(&publication.change);
    while (publication_attempt(&publication, &status, &err))
        if ((status = edit(&publication, request, &err)) == CLD_OK)
            status = commit_requested(request, &publication, &err);
    if (status == CLD_OK)
        reply_changed(request, &publication.change, publication_report(&publication));
    else if (!request->response)
        reply_error(request, &err);
    publication_end(&publication);
}

static void publish(struct request *request, editor *edit)
{
    publish_with(request, edit, NULL);
}

/* A file that describes one loader is easily published in place of the whole hierarchy. */
static void warn_of_dropped_loaders(struct publication *publication, const cld_description *before)
{
    for (size_t i = CLD_APP + 1; i < before->loader_count; i++)
        if (!cld_description_find(&publication->description, before->loaders[i].name))
            cld_import_warn(&publication->import, &before->loaders[i],
                            "this removed the loader, since the new hierarchy lacks it; if that "
                            "was a slip, roll back");
}

static cld_status replace_with(struct publication *publication, const char *text, size_t size,
                               cld_error *err)
{
    cld_error this_publish_replaces_it;
    publication_start_from_base(publication, &this_publish_replaces_it);
    cld_description before = publication->description;
    publication->description = (cld_description){0};
    cld_status status = cld_description_parse(&publication->description, text, size, err);
    if (status == CLD_OK)
        warn_of_dropped_loaders(publication, &before);
    cld_description_clear(&before);
    return status;
}

static cld_status replace_all(struct publication *publication, struct request *request,
                              cld_error *err)
{
    return replace_with(publication, request->body.data, request->body.size, err);
}

void put_namespace(struct request *request)
{
    publish(request, replace_all);
}

static cld_status take_promoted(struct publication *publication, struct request *request,
                                cld_error *err)
{
    (void)request;
    cld_bytes *text = cld_json_canonical(publication->promotion->description);
    cld_status status = replace_with(publication, text->data, text->size, err);
    cld_bytes_release(&text);
    return status;
}

void post_promotion(struct request *request)
{
    static const char *const keys[] = {"snapshot", "description", "archives", "signatures", NULL};
    json_t *body = read_body(request, keys);
    struct promotion promotion;
    cld_error err;
    if (body && promotion_read(&promotion, body, &err) == CLD_OK)
        publish_with(request, take_promoted, &promotion);
    else if (body)
        reply_error(request, &err);
    json_decref(body);
}

static cld_status edit_loader(struct publication *publication, struct request *request,
                              cld_error *err)
{
    json_t *patch = NULL;
    CLD_TRY(publication_start_from_base(publication, err));
    CLD_TRY(cld_json_parse(&patch, request->body.data, request->body.size, "body", err));
    const char *name = request->target.loader;
    if (!json_object_get(patch, "parent"))
        warn_of_new_loader(publication, name);
    cld_status status = cld_description_patch(&publication->description, name, patch, err);
    if (status == CLD_OK)
        warn_of_old_base(publication, name, patch);
    json_decref(patch);
    return status;
}

void patch_loader(struct request *request)
{
    publish(request, edit_loader);
}

static cld_status find_loader(cld_loader_spec **out, struct publication *publication,
                              const char *name, cld_error *err)
{
    if (!*publication_base(publication).hex)
        return cld_failed(fail_no_namespace(publication->change.ns->name, err));
    CLD_TRY(publication_start_from_base(publication, err));
    *out = cld_description_find(&publication->description, name);
    return *out ? CLD_OK : cld_fail(err, CLD_NOT_FOUND, "no loader named %.80s", name);
}

/* A standard loader comes back, empty. */
static cld_status remove_loader(struct publication *publication, struct request *request,
                                cld_error *err)
{
    cld_loader_spec *loader;
    const char *name = request->target.loader;
    CLD_TRY(find_loader(&loader, publication, name, err));
    bool is_standard = loader - publication->description.loaders <= CLD_APP;
    cld_description_remove(&publication->description, loader);
    const cld_description *rest = &publication->description;
    for (size_t i = 0; i < rest->loader_count && !is_standard; i++)
        if (rest->loaders[i].parent && strcmp(rest->loaders[i].parent, name) == 0)
            return cld_fail(err, CLD_CONFLICT, "%s is the parent of %s; delete that one first",
                            name, rest->loaders[i].name);
    return CLD_OK;
}

void delete_loader(struct request *request)
{
    publish(request, remove_loader);
}

static cld_status remove_source(struct publication *publication, struct request *request,
                                cld_error *err)
{
    cld_loader_spec *loader;
    size_t place = 0;
    CLD_TRY(find_loader(&loader, publication, request->target.loader, err));
    CLD_TRY(cld_loader_spec_find_source(&place, loader, request->target.name, err));
    cld_loader_spec_replace_source(loader, place, &(cld_loader_spec){0});
    return CLD_OK;
}

void delete_source(struct request *request)
{
    publish(request, remove_source);
}
