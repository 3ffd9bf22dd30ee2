/* Looking after the store. */
#include <string.h>

#include "loader/diagnose/verify.h"
#include "server/core/collection.h"
#include "server/routes/writing.h"

void post_gc(struct request *request)
{
    struct change change;
    const char *dry_run = "false";
    if (!request_argument(&dry_run, request, "dry_run") || !prepare_change(&change, request, false))
        return;
    json_t *report = NULL;
    cld_error err;
    change_begin(&change);
    /* Any other value errs on the side that removes nothing. */
    if (collect_garbage(&report, &change, request->service->retention_days,
                        strcmp(dry_run, "false") != 0, &err) != CLD_OK)
        reply_error(request, &err);
    else
        reply_json(request, MHD_HTTP_OK, report);
    change_end(&change);
}

void post_verify(struct request *request)
{
    struct change change;
    if (!prepare_change(&change, request, false))
        return;
    /* It is slow, so it keeps changes waiting only to confirm a loss: a collection looks like one.
     */
    json_t *report = cld_verify(change.ns->store);
    if (!json_is_true(json_object_get(report, "ok"))) {
        json_decref(report);
        change_begin(&change);
        report = cld_verify(change.ns->store);
        change_end(&change);
    }
    json_object_set_new(report, "name", json_string(change.ns->name));
    reply_json(request, MHD_HTTP_OK, report);
}

void delete_namespace(struct request *request)
{
    struct change change;
    if (!prepare_change(&change, request, false))
        return;
    cld_error err;
    change_begin(&change);
    if (delete_whole_namespace(&change, &err) != CLD_OK)
        reply_error(request, &err);
    else
        reply_json(request, MHD_HTTP_OK, json_pack("{s:s}", "name", change.ns->name));
    change_end(&change);
}
