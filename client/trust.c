/*
 * OpenSSL 3.0 takes some 40 ms to load a system's bundle, and libcurl has it do so for each
 * connection. So it is given only those authorities that the server's certificates name.
 */
#include "client/trust.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <pthread.h>
#include <unistd.h>

#include "client/portable.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

static const char *const usual_bundles[] = {
    "/etc/ssl/certs/ca-certificates.crt",                /* Debian, Ubuntu, Alpine, distroless */
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", /* Red Hat, Amazon, Oracle */
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem", /* SUSE */
    "/etc/ssl/cert.pem",
};

static char *bundle; /* Set once. NULL if the system has none. */

static void find_bundle(void)
{
    bundle = cld_copy_trimmed(getenv("SSL_CERT_FILE"));
    for (size_t i = 0; !bundle && i < CLD_COUNT_OF(usual_bundles); i++)
        if (access(usual_bundles[i], F_OK) == 0)
            bundle = cld_copy_text(usual_bundles[i]);
    if (!bundle && portable_folder())
        bundle = cld_format("%s/ca-certificates.crt", portable_folder());
}

/* Moves to the content of the DER element at `*at`, and gives its length. -1 if there is none. */
static long enter(const uint8_t **at, const uint8_t *end, int *tag_class)
{
    long length;
    int tag;
    return ASN1_get_object(at, &length, &tag, tag_class, end - *at) & 0x80 ? -1 : length;
}

/* Stops short of the key, which is the slow part. NULL if this is no certificate. */
static X509_NAME *subject_of(const uint8_t *at, const uint8_t *end)
{
    int tag_class;
    for (int depth = 0; depth < 2; depth++)
        if (enter(&at, end, &tag_class) < 0)
            return NULL;
    /* The serial number, algorithm, issuer and validity; before them perhaps a tagged version. */
    for (int passed = 0; passed < 4; passed += tag_class == V_ASN1_UNIVERSAL) {
        long length = enter(&at, end, &tag_class);
        if (length < 0)
            return NULL;
        at += length;
    }
    return d2i_X509_NAME(NULL, &at, end - at);
}

/* libcurl ends a chain at the first trusted certificate, so that one's own issuer is not needed. */
static bool is_named_in(STACK_OF(X509) * chain, const X509_NAME *name)
{
    for (int i = 0; i < sk_X509_num(chain); i++) {
        const X509 *certificate = sk_X509_value(chain, i);
        if (X509_NAME_cmp(X509_get_issuer_name(certificate), name) == 0 ||
            X509_NAME_cmp(X509_get_subject_name(certificate), name) == 0)
            return true;
    }
    return false;
}

static void add_if_named(X509_STORE_CTX *check, const uint8_t *der, long size)
{
    X509_NAME *subject = subject_of(der, der + size);
    if (subject && is_named_in(X509_STORE_CTX_get0_untrusted(check), subject)) {
        X509 *authority = d2i_X509_AUX(NULL, &der, size);
        if (authority)
            X509_STORE_add_cert(X509_STORE_CTX_get0_store(check), authority);
        X509_free(authority);
    }
    X509_NAME_free(subject);
}

static int verify(X509_STORE_CTX *check, void *unused)
{
    (void)unused;
    ERR_set_mark(); /* The end of the file counts as an error, which would fail the handshake. */
    BIO *file = BIO_new_file(bundle, "r");
    uint8_t *der;
    long size;
    while (file && PEM_bytes_read_bio(&der, &size, NULL, PEM_STRING_X509_TRUSTED, file, NULL, "")) {
        add_if_named(check, der, size);
        OPENSSL_free(der);
    }
    BIO_free(file);
    ERR_pop_to_mark();
    return X509_verify_cert(check);
}

static CURLcode prepare_connection(CURL *curl, void *context, void *unused)
{
    (void)curl, (void)unused;
    SSL_CTX_set_cert_verify_callback(context, verify, NULL);
    return CURLE_OK;
}

void trust_configure(CURL *curl)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_bundle);

    char *own = cld_copy_trimmed(getenv("CLASSD_CA_FILE"));
    char *folder = cld_copy_trimmed(getenv("SSL_CERT_DIR"));
    /* A libcurl on another TLS library refuses the option, and loads a whole file. */
    bool picks =
        bundle && curl_easy_setopt(curl, CURLOPT_SSL_CTX_FUNCTION, prepare_connection) == CURLE_OK;
    const char *whole = picks ? NULL : bundle;
    curl_easy_setopt(curl, CURLOPT_CAINFO, own ? own : whole);
    curl_easy_setopt(curl, CURLOPT_PROXY_CAINFO, own ? own : whole);
    if (folder) {
        curl_easy_setopt(curl, CURLOPT_CAPATH, folder);
        curl_easy_setopt(curl, CURLOPT_PROXY_CAPATH, folder);
    }
    free(folder);
    free(own);
}
