/* The TLS certificate and key in force. Each connection keeps those that it began with. */
#ifndef SERVER_CONFIG_CERTIFICATE_H
#define SERVER_CONFIG_CERTIFICATE_H

#include <gnutls/gnutls.h>
#include <pthread.h>
#include <stdatomic.h>

#include "loader/base/error.h"

struct certificate {
    atomic_size_t references;
    gnutls_certificate_credentials_t credentials;
};

/* Thread-safe. */
struct certificate_holder {
    pthread_mutex_t lock; /* Guards current. */
    struct certificate *current;
};

/* Reads two PEM files. On failure the certificate in force stays. */
cld_status certificate_load(struct certificate_holder *holder, const char *certificate_file,
                            const char *key_file, cld_error *err);

/* NULL for a server without TLS. */
struct certificate *certificate_acquire(struct certificate_holder *holder);
void certificate_release(struct certificate **certificate);

#endif
