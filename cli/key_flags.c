#include "cli/key_flags.h"

#include "server/runtime/log.h"

/* An empty name is what a script gives when its own variable is unset, so it must not pass. */
cld_status read_public_keys(cld_keyring *ring, const cld_list *files, cld_error *err)
{
    for (size_t i = 0; i < files->count; i++) {
        if (!*files->items[i])
            return cld_fail(err, CLD_INVALID, "--trust needs a value");
        if (cld_keyring_add_file(ring, files->items[i], err) != CLD_OK)
            return cld_fail_in(err, "--trust");
    }
    return CLD_OK;
}

static cld_status read_private_key(struct signer *signer, const char *file, cld_error *err)
{
    if (!file)
        return signer->signs_any_archive
                   ? cld_fail(err, CLD_INVALID, "--sign-archives goes with --sign")
                   : CLD_OK;
    if (!*file)
        return cld_fail(err, CLD_INVALID, "--sign needs a value");
    if (cld_key_read_private(&signer->key, file, err) != CLD_OK)
        return cld_fail_in(err, "--sign");
    cld_keyring_add(&signer->trusted, signer->key);
    return CLD_OK;
}

cld_status key_flags_read(struct signer *out, const struct key_flags *flags, cld_error *err)
{
    *out = (struct signer){.insists = flags->trust.count > 0,
                           .signs_any_archive = flags->signs_archives};
    CLD_TRY(read_public_keys(&out->trusted, &flags->trust, err));
    return read_private_key(out, flags->sign, err);
}

void sign_release(json_t *signatures, const struct signer *signer, const struct release *release,
                  const char *ns)
{
    cld_list archives = {0};
    signer_sign(signatures, &archives, signer, release, ns);
    for (size_t i = 0; i < archives.count; i++)
        log_line("warning",
                 "the archive %s stays unsigned, as no trusted key has signed it; if you know "
                 "that it is yours, add --sign-archives",
                 archives.items[i]);
    cld_list_clear(&archives);
}
