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

static cld_status add_archive(cld_list *warnings, struct change *change,
                              const struct promotion *promotion, const cld_listed_archive *archive,
                              cld_error *err)
{
    CLD_TRY(check_archive(change->ns->store, archive, err));
    cld_record without = cld_record_copy(&change->next);
    cld_status status = change_add_archive(change, &promotion->id, archive, err);
    if (status == CLD_OK)
        status = add_signatures(change, promotion, archive->name, err);
    if (status == CLD_OK && change->next.log.count > without.log.count &&
        change_check_signed(change, &promotion->id, archive->name, err) != CLD_OK) {
        cld_list_adopt(warnings,
                       cld_format("the archive %s is left out, since none of %s's trusted "
                                  "keys has signed it",
                                  archive->name, change->ns->name));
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
