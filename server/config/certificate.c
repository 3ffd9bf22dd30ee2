#include "server/config/certificate.h"

#include "loader/base/file.h"
#include "loader/base/memory.h"

static gnutls_datum_t datum_of(cld_bytes *bytes)
{
    return (gnutls_datum_t){(unsigned char *)bytes->data, (unsigned)bytes->size};
}

static cld_status read_pair(struct certificate *certificate, const char *certificate_file,
                            const char *key_file, cld_error *err)
{
    cld_bytes *chain = NULL, *key = NULL;
    cld_status status = cld_file_read_text(&chain, certificate_file, err);
    if (status == CLD_OK)
        status = cld_file_read_text(&key, key_file, err);
    if (status == CLD_OK) {
        gnutls_datum_t chain_datum = datum_of(chain), key_datum = datum_of(key);
        int result = gnutls_certificate_set_x509_key_mem(certificate->credentials, &chain_datum,
                                                         &key_datum, GNUTLS_X509_FMT_PEM);
        if (result < 0)
            status = cld_fail(err, CLD_INVALID,
                              "cannot use %s with %s: %s Both must be PEM, and the key the "
                              "certificate's own, without a password",
                              certificate_file, key_file, gnutls_strerror(result));
    }
    cld_bytes_release(&chain);
    cld_bytes_release(&key);
    return status;
}

cld_status certificate_load(struct certificate_holder *holder, const char *certificate_file,
                            const char *key_file, cld_error *err)
{
    struct certificate *certificate = cld_alloc(sizeof *certificate);
    atomic_init(&certificate->references, 1);
    if (gnutls_certificate_allocate_credentials(&certificate->credentials) != GNUTLS_E_SUCCESS)
        abort();
    cld_status status = read_pair(certificate, certificate_file, key_file, err);
    if (status == CLD_OK) {
        pthread_mutex_lock(&holder->lock);
        struct certificate *previous = holder->current;
        holder->current = certificate;
        pthread_mutex_unlock(&holder->lock);
        certificate = previous;
    }
    certificate_release(&certificate);
    return status;
}

struct certificate *certificate_acquire(struct certificate_holder *holder)
{
    pthread_mutex_lock(&holder->lock);
    struct certificate *certificate = holder->current;
    if (certificate)
        certificate->references++;
    pthread_mutex_unlock(&holder->lock);
    return certificate;
}

void certificate_release(struct certificate **certificate)
{
    if (*certificate && --(*certificate)->references == 0) {
        gnutls_certificate_free_credentials((*certificate)->credentials);
        free(*certificate);
    }
    *certificate = NULL;
}
