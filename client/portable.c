#include "client/portable.h"

#include <nss.h>
#include <openssl/crypto.h>
#include <unistd.h>

#include "loader/base/text.h"

static const char *folder;

void portable_enter(void)
{
    if (!environ[0] || !cld_starts_with(environ[0], PORTABLE_VARIABLE))
        return;
    folder = *environ++ + strlen(PORTABLE_VARIABLE);
    for (char **variable = environ; *variable; variable++)
        if (**variable == PORTABLE_MASK)
            ++*variable;

    /* The modules that nsswitch.conf and openssl.cnf name are built for the system's libraries. */
    __nss_configure_lookup("hosts", "files dns");
    __nss_configure_lookup("passwd", "files");
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
}

const char *portable_folder(void)
{
    return folder;
}
