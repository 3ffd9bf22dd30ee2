#include "server/config/bucket_url.h"

#include <string.h>

#include "loader/base/text.h"

enum {
    MAX_URL_BYTES = 512
};

/* No message repeats the URL: it may hold a secret. */
cld_status bucket_url_split(cld_list *out, const char *url, cld_error *err)
{
    const char *path = cld_starts_with(url, BUCKET_SCHEME) ? url + strlen(BUCKET_SCHEME) : "";
    if (!*path || *path == '/')
        return cld_fail(err, CLD_INVALID,
                        "write s3://BUCKET or s3://BUCKET/PREFIX; a service other than Amazon's "
                        "goes in AWS_ENDPOINT_URL");
    cld_list_add_split(out, path, "/");
    if (path[strspn(path, PLAIN_CHARACTERS "/")] || strlen(url) > MAX_URL_BYTES ||
        cld_list_contains(out, ".") || cld_list_contains(out, ".."))
        return cld_fail(err, CLD_INVALID,
                        "a bucket and its prefix take up to %d letters, digits and \"-._/\"; the "
                        "host and the credentials go in AWS_* variables",
                        MAX_URL_BYTES);
    return CLD_OK;
}

cld_status bucket_url_check(const char *url, cld_error *err)
{
    cld_list parts = {0};
    cld_status status = bucket_url_split(&parts, url, err);
    cld_list_clear(&parts);
    return status;
}
