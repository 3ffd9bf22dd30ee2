#include <string.h>

#include "cli/api_command.h"
#include "cli/key_flags.h"
#include "cli/local.h"
#include "client/transfer.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"
#include "server/runtime/log.h"

/* A zeroed one may be cleared. */
struct promotion {
    struct remote from, to;
    struct signer signer;
    const char *if_match;
    const char *message;
    struct release release;
};

static void choose_token(struct remote *remote, const char *variable)
{
    if (!remote->token)
        remote->token = cld_copy_trimmed(getenv(variable));
}

/*
 * A token in a URL is that side's. CLASSD_TOKEN goes to one server only: it may publish to the
 * target, so whoever runs the source must not learn it.
 */
static void choose_tokens(struct remote *from, struct remote *to)
{
    bool target_has_its_own = to->token != NULL;
    choose_token(to, "CLASSD_TOKEN");
    bool is_one_server = strcmp(from->server, to->server) == 0;
    if (!is_one_server || strcmp(from->ns, to->ns) != 0)
        choose_token(from, "CLASSD_FROM_TOKEN");
    if (!from->token && is_one_server)
        from->token = cld_copy_text(to->token);
    else if (target_has_its_own)
        choose_token(from, "CLASSD_TOKEN");
}

static cld_status open_side(struct remote *side, const char *url, cld_error *err)
{
    CLD_TRY(remote_parse(side, url, err));
    side->curl = cld_must(curl_easy_init());
    if (!side->ns || side->loader)
        return cld_fail(err, CLD_INVALID,
                        "a whole snapshot is promoted, so each URL ends at its namespace or pin, "
                        "like http://host:8083/ns/shop@next");
    return CLD_OK;
}

static cld_status open_sides(struct promotion *promotion, const cld_list *urls, cld_error *err)
{
    if (urls->count != 2)
        return cld_fail(err, CLD_INVALID, "give two URLs: from, and to");
    CLD_TRY(open_side(&promotion->from, urls->items[0], err));
    CLD_TRY(open_side(&promotion->to, urls->items[1], err));
    if (promotion->to.selector && !cld_pin_in(promotion->to.selector))
        return cld_fail(err, CLD_INVALID, "an id never moves, so the second URL takes only a pin");
    choose_tokens(&promotion->from, &promotion->to);
    return CLD_OK;
}

static cld_status fetch(struct promotion *promotion, cld_error *err)
{
    struct remote *from = &promotion->from;
    cld_status status = release_fetch(&promotion->release, from, err);
    if (status == CLD_OK && promotion->signer.insists)
        status = signer_check(&promotion->signer, &promotion->release, err);
    if (status == CLD_OK)
        return CLD_OK;
    if (from->last_status == 401 && !from->token)
        return cld_fail(
            err, CLD_IO,
            "the source, %s, answered 401; set CLASSD_FROM_TOKEN to a token that may read %s there",
            from->server, from->ns);
    return cld_fail_in(err, "the source");
}

/* A signature names its namespace, so it is of no use in another. */
static json_t *signatures_for_target(const struct promotion *promotion)
{
    const struct release *release = &promotion->release;
    const char *ns = promotion->to.ns;
    json_t *signatures = json_array();
    if (json_array_size(release->signatures) < release->signatures_made)
        log_line("warning", "the source has lost a signature; see its log, and sign again");
    if (strcmp(release->ns, ns) == 0)
        json_array_extend(signatures, release->signatures);
    else if (json_array_size(release->signatures) > 0 && !promotion->signer.key)
        log_line("warning", "its signatures are for %s, and do not count in %s; add --sign",
                 release->ns, ns);
    if (promotion->signer.key)
        sign_release(signatures, &promotion->signer, release, ns);
    return signatures;
}

static cld_status send_release(json_t **report, struct promotion *promotion, cld_store *store,
                               cld_error *err)
{
    struct release *release = &promotion->release;
    const struct remote *from = &promotion->from;
    json_t *body = json_pack("{s:s, s:o, s:o, s:o}", "snapshot", release->id.hex, "description",
                             cld_description_to_json(&release->description), "archives",
                             cld_archive_list_to_json(&release->archives), "signatures",
                             signatures_for_target(promotion));
    char *whence = cld_format("from %s/ns/%s%s%s", from->server, from->ns,
                              from->selector ? "@" : "", from->selector ? from->selector : "");
    struct call call = {.method = "POST",
                        .path = "/promote",
                        .if_match = promotion->if_match,
                        .message = promotion->message ? promotion->message : whence,
                        .body = body};
    struct remote source = remote_at(from, release->id.hex);
    struct supply supply = {.store = store, .source = &source};
    cld_blob_use *uses = cld_description_uses(&supply.count, &release->description);
    cld_blob_uses_add_archives(&uses, &supply.count, &release->archives);
    supply.uses = uses;
    cld_status status = transfer(report, &promotion->to, &call, &supply, err);
    free(uses);
    json_decref(call.problem);
    free(whence);
    json_decref(body);
    return status;
}

static void print_promoted(const json_t *report)
{
    print_arrival(report, "Promoted", " as the first current snapshot of ");
}

static int promote(struct promotion *promotion, bool as_json)
{
    struct local local = {0};
    json_t *report = NULL;
    cld_error err;
    int status = EXIT_FINE;
    if (local_open_store(&local, &err) != CLD_OK || fetch(promotion, &err) != CLD_OK ||
        send_release(&report, promotion, local.store, &err) != CLD_OK)
        status = command_failed(&err);
    else
        print_report(report, &local.warnings, as_json ? print_json : print_promoted);
    json_decref(report);
    local_close(&local);
    return status;
}

static int run(const struct command *command, int argc, char **argv)
{
    struct promotion promotion = {0};
    struct key_flags keys = {0};
    bool as_json = false;
    const struct command_option options[] = {
        RESIGN_OPTIONS(keys),
        IF_MATCH_OPTION(promotion.if_match),
        MESSAGE_OPTION(promotion.message),
        {"json", NULL, "report as JSON", .is_set = &as_json},
        {0},
    };
    cld_list urls = {0};
    command_parse(&urls, command, options, argc, argv);
    cld_error err;
    int status = key_flags_read(&promotion.signer, &keys, &err) == CLD_OK &&
                         open_sides(&promotion, &urls, &err) == CLD_OK
                     ? promote(&promotion, as_json)
                     : command_wrong_use(command, "%s", err.message);
    release_clear(&promotion.release);
    signer_clear(&promotion.signer);
    remote_close(&promotion.to);
    remote_close(&promotion.from);
    cld_list_clear(&keys.trust);
    cld_list_clear(&urls);
    return status;
}

const struct command promote_command = {
    "promote",
    "[OPTION]... FROM-URL TO-URL",
    "Move a snapshot on to another pin, namespace or server, and print its id.\n"
    "It keeps its id, start-up lists and archives, and only the files that the target lacks\n"
    "are sent. The target's token comes from CLASSD_TOKEN. If the source needs another,\n"
    "as another server does, that comes from CLASSD_FROM_TOKEN.",
    run,
};
