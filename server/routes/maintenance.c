/* Looking after the store. */
#include <string.h>

#include "server/namespace/collection.h"
#include "server/namespace/verification.h"
#include "server/routes/writing.h"

void post_gc(struct request *request)
{
    struct change change;
    const char *dry_run = "false";
    if (!request_argument(&dry_run, request, "dry_run") || !prepare_change(&change, request))
        return;
    json_t *report = NULL;
    cld_error err;
    /* Any other value errs on the side that removes nothing. */
    if (collect_garbage(&report, &change, request->service->retention_days,
                        strcmp(dry_run, "false") != 0, &err) != CLD_OK)
        reply_error(request, &err);
    else
        reply_json(request, MHD_HTTP_OK, report);
}

void post_verify(struct request *request)
{
    struct change change;
    if (!prepare_change(&change, request))
        return;
    json_t *report = NULL;
    cld_error err;
    if (verify_namespace(&report, change.ns, &err) != CLD_OK)
        reply_error(request, &err);
    else
        reply_json(request, MHD_HTTP_OK, report);
}

void delete_namespace(struct request *request)
{
    struct change change;
    if (!prepare_change(&change, request))
        return;
    cld_error err;
    if (delete_whole_namespace(&change, &err) != CLD_OK)
        reply_error(request, &err);
    else
        reply_json(request, MHD_HTTP_OK, json_pack("{s:s}", "name", change.ns->name));
}
