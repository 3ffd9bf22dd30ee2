/* History, rollback and pins. */
#include "loader/base/memory.h"
#include "server/http/guard.h"
#include "server/namespace/refs.h"
#include "server/namespace/status.h"
#include "server/routes/writing.h"

enum need get_history(struct request *request)
{
    struct namespace *ns = request->ns;
    cld_error err;
    if (!shows_history(request, ns) && fail_no_namespace(ns->name, &err))
        reply_error(request, &err);
    else
        reply_json(request, MHD_HTTP_OK,
                   namespace_history(ns, guard_may_publish(request, ns->name)));
    return NEEDS_NOTHING;
}

/* The body is empty, or {"snapshot": ID or PIN}. The selector lasts as long as the request. */
static cld_status read_selector(const char **out, struct request *request, cld_error *err)
{
    static const char *const keys[] = {"snapshot", NULL};
    if (request->body.size == 0)
        return CLD_OK;
    json_t *body = NULL;
    const char *selector = NULL;
    CLD_TRY(cld_json_parse(&body, request->body.data, request->body.size, "body", err));
    cld_status status = cld_json_expect_keys(body, keys, err);
    if (status == CLD_OK)
        status = cld_json_read_text(&selector, body, "snapshot", err);
    if (selector) {
        cld_list_add(&request->arguments, selector);
        *out = request->arguments.items[request->arguments.count - 1];
    }
    json_decref(body);
    return status;
}

void post_rollback(struct request *request)
{
    struct change change;
    if (!prepare_change(&change, request))
        return;
    const char *selector = NULL;
    cld_digest id;
    cld_error err;
    change_begin(&change);
    cld_status status;
    while (change_attempt(&change, &status, &err))
        if ((status = read_selector(&selector, request, &err)) == CLD_OK)
            status = change_roll_back(&id, &change, selector, &err);
    if (status != CLD_OK)
        reply_error(request, &err);
    else
        reply_changed(request, &change, change_report(&change, &id));
    change_end(&change);
}

void put_pin(struct request *request)
{
    struct change change;
    if (!prepare_change(&change, request))
        return;
    const char *pin = request->target.name, *selector = NULL;
    cld_digest id, previous = {0};
    cld_error err;
    change_begin(&change);
    cld_status status;
    while (change_attempt(&change, &status, &err))
        if ((status = read_selector(&selector, request, &err)) == CLD_OK)
            status = change_pin(&id, &previous, &change, pin, selector, &err);
    if (status != CLD_OK)
        reply_error(request, &err);
    else
        reply_json(request, MHD_HTTP_OK,
                   json_pack("{s:s, s:s, s:s, s:s?}", "name", change.ns->name, "pin", pin,
                             "snapshot", id.hex, "previous", *previous.hex ? previous.hex : NULL));
    change_end(&change);
}

void delete_pin(struct request *request)
{
    struct change change;
    if (!prepare_change(&change, request))
        return;
    cld_digest previous;
    cld_error err;
    change_begin(&change);
    cld_status status;
    while (change_attempt(&change, &status, &err))
        status = change_unpin(&previous, &change, request->target.name, &err);
    if (status != CLD_OK)
        reply_error(request, &err);
    else
        reply_json(request, MHD_HTTP_OK,
                   json_pack("{s:s, s:s, s:s}", "name", change.ns->name, "pin",
                             request->target.name, "previous", previous.hex));
    change_end(&change);
}
