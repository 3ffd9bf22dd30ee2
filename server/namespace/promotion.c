#include "server/namespace/promotion.h"

#include <unistd.h>

#include "loader/base/memory.h"
#include "server/namespace/attached_archives.h"
#include "server/namespace/signatures.h"

/* NULL for the snapshot's own. */
static const char *archive_signed(const json_t *signature)
{
    return cld_json_text_at(json_object_get(signature, "archive"), "name");
}

cld_status promotion_read(struct promotion *out, json_t *body, cld_error *err)
{
    *out = (struct promotion){.description = json_object_get(body, "description"),
                              .signatures = json_object_get(body, "signatures")};
    if (!cld_digest_parse(&out->id, cld_json_text_at(body, "snapshot")) ||
        !json_is_object(out->description))
        return cld_fail(err, CLD_INVALID,
                        "give the whole id as \"snapshot\", and its \"description\"; classd "
                        "promote does");
    if (out->signatures && !json_is_array(out->signatures))
        return cld_fail(err, CLD_INVALID, "\"signatures\" is a list");
    CLD_TRY(signatures_check_count(out->signatures, err));
    CLD_TRY(cld_archive_list_from_json(&out->archives, json_object_get(body, "archives"), err));
    for (size_t i = 0; i < json_array_size(out->signatures); i++) {
        const char *name = archive_signed(json_array_get(out->signatures, i));
        if (name && !cld_archive_list_find(&out->archives, name))
            return cld_fail(err, CLD_INVALID,
                            "a signature is of the archive %.100s, which is not listed", name);
    }
    return CLD_OK;
}

/* `archive` is NULL for the snapshot's own. */
static cld_status add_signatures(struct change *change, const struct promotion *promotion,
                                 const char *archive, cld_error *err)
{
    for (size_t i = 0; i < json_array_size(promotion->signatures); i++) {
        const json_t *signature = json_array_get(promotion->signatures, i);
        const char *name = archive_signed(signature);
        if (name && archive ? strcmp(name, archive) == 0 : name == archive)
            CLD_TRY(change_add_signature(change, &promotion->id, signature, err));
    }
    return CLD_OK;
}

/* Any blob of the namespace could be named. */
static cld_status check_archive(cld_store *store, const cld_listed_archive *archive, cld_error *err)
{
    int fd;
    CLD_TRY(cld_store_open_blob(&fd, store, &archive->digest, err));
    cld_status status = archive_check_file(fd, archive->size, err);
    close(fd);
    return status == CLD_OK ? CLD_OK : cld_fail_in(err, "%s", archive->name);
}

/* Why the archive, which `change` now has and `without` has not, must stay out; or NULL. */
static const char *objection_to(const char *archive, const struct change *change,
                                const cld_record *without, const cld_digest *id)
{
    if (change_check_signed(change, id, archive, &(cld_error){0}) != CLD_OK)
        return "none of the namespace's trusted keys has signed it";
    cld_list before = {0}, after = {0};
    signers_of(&before, without, id, archive);
    signers_of(&after, &change->next, id, archive);
    bool loses_signer = false;
    for (size_t i = 0; i < before.count; i++)
        loses_signer |= !cld_sorted_list_contains(&after, before.items[i]);
    cld_list_clear(&after);
    cld_list_clear(&before);
    return loses_signer ? "it lacks a signature of the target's own, which stays" : NULL;
}

static cld_status add_archive(cld_list *warnings, struct change *change,
                              const struct promotion *promotion, const cld_listed_archive *archive,
                              cld_error *err)
{
    CLD_TRY(check_archive(change->ns->store, archive, err));
    cld_record without = cld_record_copy(&change->next);
    cld_status status = change_add_archive(change, &promotion->id, archive, err);
    if (status == CLD_OK)
        status = add_signatures(change, promotion, archive->name, err);
    const char *objection = status == CLD_OK && change->next.log.count > without.log.count
                                ? objection_to(archive->name, change, &without, &promotion->id)
                                : NULL;
    if (objection) {
        cld_list_adopt(
            warnings, cld_format("the archive %s is left out, since %s", archive->name, objection));
        cld_record with = change->next;
        change->next = without;
        without = with;
    }
    cld_record_clear(&without);
    return status;
}

cld_status promotion_attach(cld_list *warnings, struct change *change,
                            const struct promotion *promotion, cld_error *err)
{
    CLD_TRY(add_signatures(change, promotion, NULL, err));
    for (size_t i = promotion->archives.count; i-- > 0;)
        CLD_TRY(add_archive(warnings, change, promotion, &promotion->archives.items[i], err));
    return CLD_OK;
}
