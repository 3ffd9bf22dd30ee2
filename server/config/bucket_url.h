/* The s3:// URL that names a store. */
#ifndef SERVER_CONFIG_BUCKET_URL_H
#define SERVER_CONFIG_BUCKET_URL_H

#include "loader/base/error.h"
#include "loader/base/list.h"

#define BUCKET_SCHEME "s3://"

/* These need no escaping in a URL, so no two parties can disagree on what is signed. */
#define HOST_LABEL_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789-"
#define PLAIN_CHARACTERS HOST_LABEL_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ._"

/* Adds the bucket, and then the segments of the prefix. The caller clears `out` in any case. */
cld_status bucket_url_split(cld_list *out, const char *url, cld_error *err);
cld_status bucket_url_check(const char *url, cld_error *err);

#endif
