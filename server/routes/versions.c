/* History and its snapshots, rollback, pins and the canary. */
#include "loader/base/memory.h"
#include "server/http/guard.h"
#include "server/http/lookup.h"
#include "server/namespace/refs.h"
#include "server/namespace/status.h"
#include "server/routes/slips.h"
#include "server/routes/writing.h"

enum need get_history(struct request *request)
{
    struct namespace *ns = request->ns;
    const char *all = "false";
    size_t offset = 0, limit = SIZE_MAX;
    if (!request_argument(&all, request, "all") || !request_page(&offset, &limit, request))
        return NEEDS_NOTHING;
    struct history_scope scope = {.pin = cld_pin_in(request->target.selector),
                                  .is_whole = strcmp(all, "false") != 0,
                                  .with_withheld = guard_may_publish(request, ns->name),
                                  .offset = offset,
                                  .limit = limit};
    json_t *history = NULL;
    cld_error err;
    if ((shows_history(request, ns) ? namespace_history(&history, ns, &scope, &err)
                                    : fail_no_namespace(ns->name, &err)) == CLD_OK)
        reply_json(request, MHD_HTTP_OK, history);
    else
        reply_error(request, &err);
    return NEEDS_NOTHING;
}

enum need get_snapshot(struct request *request)
{
    struct namespace *ns = request->ns;
    cld_digest id;
    if (!read_snapshot_id(&id, request))
        return NEEDS_NOTHING;
    json_t *description = NULL;
    cld_error err;
    if ((shows_history(request, ns)
             ? namespace_describe(&description, ns, &id, guard_may_publish(request, ns->name), &err)
             : fail_no_namespace(ns->name, &err)) != CLD_OK)
        return lookup_failed(request, &err);
    reply_json(request, MHD_HTTP_OK,
               json_pack("{s:s, s:s, s:o, s:o, s:o}", "name", ns->name, "snapshot", id.hex,
                         "description", description, "signed_by", signers_to_json(ns, &id, NULL),
                         "archives", archives_to_json(ns, &id)));
    return NEEDS_NOTHING;
}

/*
 * The body is empty, or {"snapshot": ID or PIN}. The selector lasts as long as the request. Replies
 * and returns false if it is malformed.
 */
static bool read_selector(const char **out, struct request *request)
{
    static const char *const keys[] = {"snapshot", NULL};
    json_t *body = read_body(request, keys);
    const char *selector = NULL;
    cld_error err;
    if (body && cld_json_read_text(&selector, body, "snapshot", &err) != CLD_OK)
        reply_error(request, &err);
    if (selector) {
        cld_list_add(&request->arguments, selector);
        *out = request->arguments.items[request->arguments.count - 1];
    }
    json_decref(body);
    return !request->response;
}

/* Whoever starts by one of those refs still gets the version that was given up. */
static json_t *rollback_report(const struct change *change, const cld_digest *id,
                               const cld_digest *left)
{
    json_t *report = change_report(change, id);
    if (!*left->hex)
        return report;
    const cld_record *record = &change->next;
    cld_list pins = {0};
    cld_record_pins_at(&pins, record, left);
    cld_list_sort_unique(&pins);
    json_object_update_new(report,
                           json_pack("{s:b, s:s, s:o, s:b}", "changed", true, "left", left->hex,
                                     "still_pinned", cld_json_from_list(&pins), "still_current",
                                     cld_digest_equal(&record->current, left)));
    cld_list_clear(&pins);
    return report;
}

void post_rollback(struct request *request)
{
    struct change change;
    const char *selector = NULL;
    if (!read_selector(&selector, request) || !prepare_change(&change, request))
        return;
    cld_digest id, left = {0};
    cld_error err;
    change_begin(&change);
    cld_status status;
    while (change_attempt(&change, &status, &err))
        status = change_roll_back(&id, &left, &change, selector, &err);
    if (status != CLD_OK)
        reply_error(request, &err);
    else
        reply_changed(request, &change, rollback_report(&change, &id, &left));
    change_end(&change);
}

static json_t *pin_report(const struct change *change, const char *pin, const cld_digest *id,
                          const cld_digest *previous)
{
    json_t *warnings = json_array();
    if (!cld_digest_equal(id, previous))
        warn_of_move(warnings, change, pin, previous);
    return json_pack("{s:s, s:s, s:s?, s:o}", "pin", pin, "snapshot", id->hex, "previous",
                     *previous->hex ? previous->hex : NULL, "warnings", warnings);
}

void put_pin(struct request *request)
{
    struct change change;
    const char *pin = request->target.name, *selector = NULL;
    if (!read_selector(&selector, request) || !prepare_change(&change, request))
        return;
    cld_digest id, previous = {0};
    cld_error err;
    change_begin(&change);
    cld_status status;
    while (change_attempt(&change, &status, &err))
        status = change_pin(&id, &previous, &change, pin, selector, &err);
    if (status != CLD_OK)
        reply_error(request, &err);
    else
        reply_json(request, MHD_HTTP_OK,
                   change_outcome(&change, pin_report(&change, pin, &id, &previous)));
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
                   change_outcome(&change, json_pack("{s:s, s:s}", "pin", request->target.name,
                                                     "previous", previous.hex)));
    change_end(&change);
}

static json_t *canary_report(const struct change *change, const char *pin, unsigned percent)
{
    const cld_record *record = &change->next;
    cld_digest id = cld_record_ref(record, pin);
    json_t *warnings = json_array();
    if (percent > 0)
        warn_of_lost_signature(warnings, record, &id, &record->current);
    if (percent > 0 && cld_digest_equal(&id, &record->current))
        json_array_append_new(warnings, json_sprintf("@%s is at the current snapshot, so all get "
                                                     "the same until it moves",
                                                     pin));
    return json_pack("{s:s, s:s, s:s, s:i, s:i, s:o}", "pin", pin, "snapshot", id.hex, "current",
                     record->current.hex, "percent", (int)percent, "previous_percent",
                     (int)change->previous_canary.percent, "warnings", warnings);
}

static void set_canary(struct request *request, const char *pin, unsigned percent)
{
    struct change change;
    if (!prepare_change(&change, request))
        return;
    cld_error err;
    change_begin(&change);
    cld_status status;
    while (change_attempt(&change, &status, &err))
        status = change_canary(&change, pin, percent, &err);
    if (status != CLD_OK)
        reply_error(request, &err);
    else
        reply_json(request, MHD_HTTP_OK,
                   change_outcome(&change, canary_report(&change, pin, percent)));
    change_end(&change);
}

void put_canary(struct request *request)
{
    static const char *const keys[] = {"pin", "percent", NULL};
    json_t *body = read_body(request, keys);
    if (!body)
        return;
    const char *pin = cld_json_text_at(body, "pin");
    const json_t *share = json_object_get(body, "percent");
    json_int_t percent = json_is_integer(share) ? json_integer_value(share) : -1;
    if (!pin)
        reply_problem(request, MHD_HTTP_BAD_REQUEST, "give the name of a \"pin\"");
    else if (percent < 0 || percent > 100)
        reply_problem(request, MHD_HTTP_BAD_REQUEST, "\"percent\" is a whole number from 0 to 100");
    else
        set_canary(request, pin, (unsigned)percent);
    json_decref(body);
}
