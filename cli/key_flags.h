/* The options that name keys. */
#ifndef CLI_KEY_FLAGS_H
#define CLI_KEY_FLAGS_H

#include "client/signer.h"

/* Starts zeroed. Its owner clears `trust`. */
struct key_flags {
    const char *sign;
    cld_list trust;
    bool signs_archives;
};

/* clang-format off */
#define SIGN_OPTION(flags) \
    {"sign", "KEY", "sign with the private key in this file", .value = &(flags).sign}

/* For a command that signs what it finds on a server. */
#define RESIGN_OPTIONS(flags) \
    SIGN_OPTION(flags), \
    {"sign-archives", NULL, "also sign archives that no trusted key has signed", .is_set = &(flags).signs_archives}, \
    {"trust", "FILE", "only if a public key in it has signed the snapshot; may be repeated", .values = &(flags).trust}
/* clang-format on */

cld_status read_public_keys(cld_keyring *ring, const cld_list *files, cld_error *err);

/* The caller clears the signer in any case. */
cld_status key_flags_read(struct signer *out, const struct key_flags *flags, cld_error *err);

/* As signer_sign, with a warning for each archive that it leaves out. */
void sign_release(json_t *signatures, const struct signer *signer, const struct release *release,
                  const char *ns);

#endif
