/*
 * The attachment's name is the key's id, and for an archive then a dot and the archive's name. So
 * the record alone says who has signed what.
 */
#include "server/namespace/signatures.h"

#include "loader/base/memory.h"
#include "loader/signing/signature.h"
#include "server/namespace/attached_archives.h"
#include "server/runtime/log.h"

#define KIND "signature"

static bool is_signature(const cld_attachment *attachment)
{
    return strcmp(attachment->kind, KIND) == 0 && strlen(attachment->name) >= CLD_DIGEST_LENGTH;
}

/* "" for the snapshot's own. */
static const char *archive_signed(const cld_attachment *signature)
{
    const char *rest = signature->name + CLD_DIGEST_LENGTH;
    return *rest ? rest + 1 : rest;
}

bool is_archive_signature(const cld_attachment *attachment)
{
    return is_signature(attachment) && *archive_signed(attachment);
}

/*
 * Lends the signatures, in an array that the caller frees. One that is older than its archive was
 * made for the archive that this has replaced.
 */
static const cld_attachment **list_in_force(size_t *count, const cld_record *record,
                                            const cld_digest *id)
{
    const cld_attachment **newest_first;
    size_t total;
    cld_record_attachments(&newest_first, &total, record, id);
    cld_list newer_archives = {0};
    *count = 0;
    for (size_t i = 0; i < total; i++) {
        const cld_attachment *attachment = newest_first[i];
        if (is_archive(attachment))
            cld_list_add(&newer_archives, attachment->name);
        else if (is_signature(attachment) &&
                 !cld_list_contains(&newer_archives, archive_signed(attachment)))
            newest_first[(*count)++] = attachment;
    }
    cld_list_clear(&newer_archives);
    return newest_first;
}

void signers_of(cld_list *out, const cld_record *record, const cld_digest *id, const char *archive)
{
    size_t count;
    const cld_attachment **signatures = list_in_force(&count, record, id);
    for (size_t i = 0; i < count; i++)
        if (strcmp(archive_signed(signatures[i]), archive ? archive : "") == 0)
            cld_list_adopt(out, cld_must(strndup(signatures[i]->name, CLD_DIGEST_LENGTH)));
    free(signatures);
    cld_list_sort_unique(out);
}

static cld_status read_into(json_t *list, struct origin *origin, const cld_attachment *signature,
                            cld_error *err)
{
    cld_bytes *text = NULL;
    json_t *json = NULL;
    cld_status status = origin->kind->read(&text, origin, &signature->blob.digest, err);
    if (status == CLD_OK)
        status = cld_json_parse(&json, text->data, text->size, "signature", err);
    cld_bytes_release(&text);
    if (status == CLD_OK)
        json_array_append_new(list, json);
    return status;
}

cld_status signatures_of(json_t **out, struct namespace *ns, const cld_digest *id, cld_error *err)
{
    cld_record record = namespace_copy_record(ns);
    size_t count;
    const cld_attachment **signatures = list_in_force(&count, &record, id);
    json_t *list = json_array();
    cld_status status = CLD_OK;
    for (size_t i = 0; status == CLD_OK && i < count; i++) {
        status = read_into(list, ns->origin, signatures[i], err);
        if (status == CLD_OK || origin_may_recover(status))
            continue;
        /* It must take neither the others with it, nor the way to mend it. */
        log_line("error",
                 "%s: the signature of snapshot %.12s by key %.12s is damaged; sign again: %s",
                 ns->name, id->hex, signatures[i]->name, err->message);
        status = CLD_OK;
    }
    free(signatures);
    cld_record_clear(&record);
    if (status == CLD_OK)
        *out = json_incref(list);
    json_decref(list);
    return status;
}

cld_status signatures_check_count(const json_t *list, cld_error *err)
{
    enum {
        MAX_SIGNATURES = CLD_MAX_SIGNING_KEYS * (CLD_MAX_STARTUP_ARCHIVES + 1)
    };
    if (json_array_size(list) > MAX_SIGNATURES)
        return cld_fail(err, CLD_TOO_LARGE, "more signatures than the limit of %d", MAX_SIGNATURES);
    return CLD_OK;
}

cld_status change_check_signed(const struct change *change, const cld_digest *id,
                               const char *archive, cld_error *err)
{
    const cld_list *trusted = &change->next.trusted_keys;
    if (trusted->count == 0)
        return CLD_OK;
    cld_list signers = {0};
    signers_of(&signers, &change->next, id, archive);
    bool is_accepted = false;
    for (size_t i = 0; i < signers.count; i++)
        is_accepted |= cld_sorted_list_contains(trusted, signers.items[i]);
    if (!is_accepted)
        cld_fail(
            err, CLD_CONFLICT,
            "%s takes only what one of its trusted keys, such as %.12s, has signed, and %ssnapshot "
            "%.12s is %s; publish, promote or train with --sign, or use classd sign first",
            change->ns->name, trusted->items[0], archive ? "this archive of " : "", id->hex,
            signers.count ? "signed only by other keys" : "not signed");
    cld_list_clear(&signers);
    return is_accepted ? CLD_OK : cld_failed(CLD_CONFLICT);
}

static cld_status check_subject(const struct change *change, const cld_digest *id,
                                const cld_statement *said, cld_error *err)
{
    if (strcmp(said->ns, change->ns->name) != 0 || !cld_digest_equal(&said->snapshot, id))
        return cld_fail(err, CLD_INVALID, "the signature is for %s@%.12s, and not for %s@%.12s",
                        said->ns, said->snapshot.hex, change->ns->name, id->hex);
    if (!said->archive)
        return CLD_OK;
    cld_archive_list archives;
    archives_in(&archives, &change->next, id);
    const cld_listed_archive *archive = cld_archive_list_find(&archives, said->archive);
    if (!archive || !cld_digest_equal(&archive->digest, &said->archive_digest))
        return cld_fail(err, CLD_CONFLICT,
                        "snapshot %.12s has no archive %s with the SHA-256 %.12s", id->hex,
                        said->archive, said->archive_digest.hex);
    return CLD_OK;
}

/* Whether the attachment of that name is there, and can be read: signing again mends a loss. */
static bool is_stored(const struct change *change, const cld_digest *id, const char *name)
{
    size_t count;
    const cld_attachment **signatures = list_in_force(&count, &change->next, id);
    json_t *read = json_array();
    for (size_t i = 0; i < count; i++)
        if (strcmp(signatures[i]->name, name) == 0)
            read_into(read, change->ns->origin, signatures[i], &(cld_error){0});
    bool is_there = json_array_size(read) > 0;
    json_decref(read);
    free(signatures);
    return is_there;
}

static cld_status check_room(const struct change *change, const cld_statement *said,
                             const cld_digest *key_id, cld_error *err)
{
    cld_list signers = {0};
    signers_of(&signers, &change->next, &said->snapshot, said->archive);
    bool has_room =
        signers.count < CLD_MAX_SIGNING_KEYS || cld_sorted_list_contains(&signers, key_id->hex);
    cld_list_clear(&signers);
    return has_room ? CLD_OK
                    : cld_fail(err, CLD_TOO_LARGE, "%d keys have signed it, which is the limit",
                               CLD_MAX_SIGNING_KEYS);
}

/* It is written anew, so that nothing is served but what was checked. */
static cld_status store(struct change *change, const char *name, const cld_statement *said,
                        const json_t *signature, cld_error *err)
{
    json_t *plain = cld_signature_assemble(said, cld_json_text_at(signature, "key"),
                                           cld_json_text_at(signature, "signature"));
    cld_bytes *text = cld_json_canonical(plain);
    cld_attachment attachment = {.kind = KIND, .name = name};
    cld_status status = cld_store_add_bytes(&attachment.blob, change->ns->store, text, err);
    cld_bytes_release(&text);
    json_decref(plain);
    return status == CLD_OK ? change_attach(change, &said->snapshot, &attachment, err) : status;
}

cld_status change_add_signature(struct change *change, const cld_digest *id,
                                const json_t *signature, cld_error *err)
{
    cld_statement said;
    cld_digest key_id;
    CLD_TRY(cld_signature_check(&said, &key_id, signature, err));
    CLD_TRY(check_subject(change, id, &said, err));
    CLD_TRY(check_room(change, &said, &key_id, err));
    char name[CLD_DIGEST_LENGTH + CLD_MAX_ARCHIVE_NAME_LENGTH + 2];
    snprintf(name, sizeof name, "%s%s%s", key_id.hex, said.archive ? "." : "",
             said.archive ? said.archive : "");
    return is_stored(change, id, name) ? CLD_OK : store(change, name, &said, signature, err);
}

cld_status change_add_own_signature(struct change *change, const cld_digest *id,
                                    const cld_listed_archive *archive, cld_error *err)
{
    if (!change->signature)
        return CLD_OK;
    cld_statement statement = {.ns = change->ns->name, .snapshot = *id};
    if (archive) {
        statement.archive = archive->name;
        statement.archive_digest = archive->digest;
    }
    json_t *signature = cld_signature_assemble(&statement, change->key, change->signature);
    bool is_well_formed = cld_signature_check_form(signature, err) == CLD_OK;
    cld_status status = change_add_signature(change, id, signature, err);
    json_decref(signature);
    if (status != CLD_INVALID || archive || !is_well_formed)
        return status;
    /* The likely cause: the snapshot is made from a ref that has moved since it was signed. */
    cld_fail_as(err, CLD_STALE);
    return cld_fail_in(err, "this change makes snapshot %s", id->hex);
}

cld_status change_sign(struct change *change, const cld_digest *id, const json_t *signatures,
                       cld_error *err)
{
    CLD_TRY(signatures_check_count(signatures, err));
    CLD_TRY(change_check_served(change, id, err));
    for (size_t i = 0; i < json_array_size(signatures); i++)
        CLD_TRY(change_add_signature(change, id, json_array_get(signatures, i), err));
    if (!change_has_logged(change))
        return CLD_OK;
    CLD_TRY(change_commit_in_place(change, err));
    change_audit(change, "sign", "snapshot=%s signatures=%zu", id->hex,
                 json_array_size(signatures));
    return CLD_OK;
}

cld_status change_trust(struct change *change, const cld_list *key_ids, cld_error *err)
{
    CLD_TRY(change_check_undeleted(change, err));
    CLD_TRY(change_check_conditions(change, err));
    if (key_ids->count > 0 && change->next.configured)
        return cld_fail(err, CLD_CONFLICT,
                        "%s comes from the server's configuration, and a reload cannot sign",
                        change->ns->name);
    if (key_ids->count > CLD_MAX_SIGNING_KEYS)
        return cld_fail(err, CLD_TOO_LARGE, "more trusted keys than the limit of %d",
                        CLD_MAX_SIGNING_KEYS);
    bool is_the_same = key_ids->count == change->next.trusted_keys.count;
    for (size_t i = 0; i < key_ids->count; i++)
        is_the_same &= cld_sorted_list_contains(&change->next.trusted_keys, key_ids->items[i]);
    if (is_the_same)
        return CLD_OK;
    cld_list_clear(&change->next.trusted_keys);
    cld_list_add_all(&change->next.trusted_keys, key_ids);
    CLD_TRY(change_commit_in_place(change, err));
    cld_buffer keys = {0};
    for (size_t i = 0; i < key_ids->count; i++)
        cld_buffer_printf(&keys, "%s%.12s", i ? "," : "", key_ids->items[i]);
    change_audit(change, "trust", "keys=%s", keys.data ? keys.data : "-");
    cld_buffer_clear(&keys);
    return CLD_OK;
}
