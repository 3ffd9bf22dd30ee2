#include "client/signer.h"

void signer_clear(struct signer *signer)
{
    cld_key_free(signer->key);
    cld_keyring_clear(&signer->trusted);
    *signer = (struct signer){0};
}

cld_status signer_check(const struct signer *signer, const struct release *release, cld_error *err)
{
    cld_statement statement = {.ns = release->ns, .snapshot = release->id};
    return cld_signatures_vouch(release->signatures, &statement, &signer->trusted, err);
}

/* An archive is code, and nothing in the snapshot's id says what it should hold. */
static bool may_sign(const struct signer *signer, const struct release *release,
                     cld_statement statement)
{
    cld_error ignored;
    statement.ns = release->ns;
    return signer->signs_any_archive || cld_signatures_vouch(release->signatures, &statement,
                                                             &signer->trusted, &ignored) == CLD_OK;
}

void signer_sign(json_t *signatures, cld_list *unsigned_archives, const struct signer *signer,
                 const struct release *release, const char *ns)
{
    cld_statement statement = {.ns = ns, .snapshot = release->id};
    json_array_append_new(signatures, cld_signature_make(signer->key, &statement));
    for (size_t i = 0; i < release->archives.count; i++) {
        statement.archive = release->archives.items[i].name;
        statement.archive_digest = release->archives.items[i].digest;
        if (may_sign(signer, release, statement))
            json_array_append_new(signatures, cld_signature_make(signer->key, &statement));
        else
            cld_list_add(unsigned_archives, statement.archive);
    }
}
