/* Whose certificates the client believes. */
#ifndef CLIENT_TRUST_H
#define CLIENT_TRUST_H

#include <curl/curl.h>

/*
 * Makes the handle trust CLASSD_CA_FILE, and the system's authorities: those in SSL_CERT_FILE or
 * else the first bundle that exists, and those in SSL_CERT_DIR or else libcurl's own folder.
 */
void trust_configure(CURL *curl);

#endif
