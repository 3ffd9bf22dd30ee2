#include "client/start/signatures.h"

#include "client/cache/checksum.h"
#include "client/fetch/signature_list.h"
#include "loader/base/memory.h"
#include "loader/signing/signature.h"

/* Namespaces that have the same snapshot share its tree. */
static char *path_in(const char *tree, const struct signatures *signatures)
{
    return cld_format("%s/signatures/%s", tree, signatures->ns);
}

/* NULL if it is absent or damaged. */
static json_t *read_kept(const char *tree, const struct signatures *signatures)
{
    char *path = path_in(tree, signatures);
    cld_bytes *text = read_checked_text(path);
    json_t *list = NULL;
    if (text)
        cld_json_parse(&list, text->data, text->size, path, &(cld_error){0});
    cld_bytes_release(&text);
    free(path);
    return list;
}

/* Consumes the list. One that does not vouch for the snapshot never displaces one that does. */
static cld_status adopt(struct signatures *signatures, json_t *list, cld_error *err)
{
    const cld_statement statement = {.ns = signatures->ns, .snapshot = signatures->snapshot};
    cld_status status = cld_signatures_vouch(list, &statement, signatures->trusted, err);
    json_decref(status == CLD_OK ? signatures->list : list);
    if (status == CLD_OK)
        signatures->list = list;
    return status;
}

cld_status signatures_recall(struct signatures *signatures, const cld_digest *snapshot,
                             const cld_list *trees, cld_error *err)
{
    if (!signatures->trusted->count ||
        (signatures->list && cld_digest_equal(&signatures->snapshot, snapshot)))
        return CLD_OK;
    signatures_clear(signatures);
    signatures->snapshot = *snapshot;
    cld_status status = cld_fail(err, CLD_CONFLICT, "the cache has no signature of it");
    for (size_t i = 0; status != CLD_OK && i < trees->count; i++) {
        json_t *kept = read_kept(trees->items[i], signatures);
        if (kept)
            status = adopt(signatures, kept, err);
    }
    return status;
}

static cld_status ask(struct signatures *signatures, struct hosts *hosts, bool is_optional,
                      cld_error *err)
{
    json_t *list = NULL;
    signatures->is_current = true;
    CLD_TRY(signature_list_fetch(&list, hosts, &signatures->snapshot, is_optional, err));
    bool is_new = !json_equal(list, signatures->list);
    CLD_TRY(adopt(signatures, list, err));
    signatures->is_unkept = is_new;
    return CLD_OK;
}

cld_status signatures_fetch(struct signatures *signatures, struct hosts *hosts, cld_error *err)
{
    return ask(signatures, hosts, false, err);
}

cld_status signatures_check_archive(struct signatures *signatures, const char *name,
                                    const cld_digest *digest, struct hosts *hosts, cld_error *err)
{
    if (!signatures->trusted->count)
        return CLD_OK;
    const cld_statement statement = {signatures->ns, signatures->snapshot, name, *digest};
    cld_status status =
        cld_signatures_vouch(signatures->list, &statement, signatures->trusted, err);
    if (status == CLD_OK || signatures->is_current || !hosts)
        return status;
    CLD_TRY(ask(signatures, hosts, true, err));
    return cld_signatures_vouch(signatures->list, &statement, signatures->trusted, err);
}

cld_status signatures_keep(const struct signatures *signatures, const char *tree, cld_error *err)
{
    if (!signatures->is_unkept)
        return CLD_OK;
    char *path = path_in(tree, signatures);
    cld_bytes *text = cld_json_canonical(signatures->list);
    cld_status status = put_checked_text(path, text->data, err);
    cld_bytes_release(&text);
    free(path);
    return status;
}

void signatures_clear(struct signatures *signatures)
{
    json_decref(signatures->list);
    *signatures = (struct signatures){.trusted = signatures->trusted, .ns = signatures->ns};
}
