/* Where a bucket is and how to sign for it, from its s3:// URL and the usual AWS_* variables. */
#ifndef SERVER_S3_ENDPOINT_H
#define SERVER_S3_ENDPOINT_H

#include "loader/base/error.h"

struct endpoint {
    char *name;   /* The s3:// URL, without a slash at the end. */
    char *root;   /* The bucket's http or https URL, with one. */
    char *prefix; /* Of every key. Empty, or with a slash at the end. */
    char *region;
    char *key_id;
    char *secret;
    char *session_token; /* May be NULL, as may the next. */
    char *ca_bundle;
};

/* The caller clears `out` in any case. */
cld_status endpoint_read(struct endpoint *out, const char *url, cld_error *err);
void endpoint_clear(struct endpoint *endpoint);

#endif
